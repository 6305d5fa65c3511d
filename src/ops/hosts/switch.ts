import { pin } from "../../domain/change.ts";
import { foresee } from "../../gate/assess.ts";
import { HOST_NAMES } from "../../zabbix/lookups.ts";
import { foreseeRights, probe, requireWritable } from "../../zabbix/probes.ts";
import { hostTarget } from "../../zabbix/write-targets.ts";
import { defineWrite, type Write } from "../define.ts";
import { statusFor, switching, switchingAll, VERBS, verbFor } from "../switches.ts";
import { selection } from "./edit/params.ts";
import { selectedHostIds } from "./edit/selection.ts";
import { hostsText } from "./edit/steps.ts";

const SUMMARIES = {
  enable: "Start monitoring hosts again",
  disable: "Stop monitoring hosts, and keep their history",
};

export const hostSwitches: Write[] = VERBS.map((verb) =>
  defineWrite({
    name: `host.${verb}`,
    summary: SUMMARIES[verb],
    scope: "configuration",
    input: selection,
    positional: ["hosts"],
    examples: { "By name": { hosts: [verb === "enable" ? "legacy1" : "web1"] } },
    async plan(input, context) {
      const { zabbix } = context;
      const after = statusFor(verb);
      const hostids = await selectedHostIds(zabbix, input);
      foresee(context, [switchingAll("host", hostids, after)]);
      foreseeRights(zabbix, "host", "hostid", hostids);
      const hosts = await zabbix.get("host", {
        output: [...HOST_NAMES, "status"],
        hostids,
        sortfield: "host",
      });
      await requireWritable(zabbix, "host", "hostid", hosts.map(hostTarget));

      const switches = hosts.map((host) => ({
        target: hostTarget(host),
        before: host.status,
        after,
      }));
      const watch = probe("a host", "host", { output: ["hostid", "status"], hostids });
      return {
        ...switching("host", switches, watch),
        summary: `${verbFor(after)} ${hostsText(hosts.map(({ name }) => name))}`,
        preconditions: [pin(watch, hosts)],
      };
    },
  }),
);
