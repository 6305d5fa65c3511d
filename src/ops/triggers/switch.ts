import { abridge, plural, unique } from "../../core/collections.ts";
import { invalid } from "../../core/errors.ts";
import { id, list } from "../../core/params.ts";
import { pin } from "../../domain/change.ts";
import { TEMPLATE } from "../../domain/codes.ts";
import { probe, requireAll, requireWritable } from "../../zabbix/probes.ts";
import { defineWrite, type Write } from "../define.ts";
import { statusFor, switching, VERBS, verbFor } from "../switches.ts";

const WATCHED = ["triggerid", "description", "expression", "priority", "status"] as const;

export const triggerSwitches: Write[] = VERBS.map((verb) =>
  defineWrite({
    name: `triggers.${verb}`,
    summary: `${verbFor(statusFor(verb))} hosts' triggers`,
    scope: "configuration",
    input: { id: list("Trigger ids, from triggers list", id("")) },
    positional: ["id"],
    examples: { "By id": { id: ["23145"] } },
    async plan(input, { zabbix }) {
      const [triggerids, after] = [unique(input.id), statusFor(verb)];
      const [found, titles] = await Promise.all([
        zabbix.get("trigger", {
          output: [...WATCHED, "value"],
          selectHosts: ["name", "status"],
          triggerids,
        }),
        zabbix.get("trigger", {
          output: ["triggerid", "description"],
          triggerids,
          expandDescription: true,
        }),
      ]);
      const triggers = requireAll("trigger", "triggerid", triggerids, found, "triggers.list");
      const inherited = triggers.find(({ hosts }) =>
        hosts.some(({ status }) => status === TEMPLATE),
      );
      if (inherited) {
        throw invalid(
          `trigger ${inherited.triggerid} belongs to template '${inherited.hosts[0]?.name}', and would change on every host linked to it`,
          (suggest) => `take a host's own copy from ${suggest("triggers.list")}`,
        );
      }
      const titleOf = new Map(titles.map(({ triggerid, description }) => [triggerid, description]));
      const switches = triggers.map(({ triggerid, hosts, status }) => {
        const name = `${titleOf.get(triggerid)} (${abridge(hosts.map((host) => host.name))})`;
        return { target: { kind: "trigger", id: triggerid, name }, before: status, after };
      });
      const watch = probe("the trigger", "trigger", { output: WATCHED, triggerids });
      const change = switching("trigger", switches, watch);
      await requireWritable(zabbix, "trigger", "triggerid", change.targets);
      const firing = triggers.filter(
        ({ value, status }) => value === "1" && status !== after,
      ).length;
      return {
        ...change,
        summary: `${verbFor(after)} ${switches.length > 1 ? plural(switches.length, "trigger") : `trigger ${change.targets[0]?.name}`}`,
        notes: [
          verb === "disable" &&
            firing > 0 &&
            `This hides ${plural(firing, "open problem")}, and stops the alerts for ${firing > 1 ? "them" : "it"}.`,
        ],
        preconditions: [pin(watch, triggers)],
      };
    },
  }),
);
