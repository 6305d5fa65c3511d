import { pin } from "../../domain/change.ts";
import { probe, requireWritable } from "../../zabbix/probes.ts";
import { exactHosts, hostTarget } from "../../zabbix/write-targets.ts";
import { defineWrite, type Write } from "../define.ts";
import { statusFor, switching, VERBS, verbFor } from "../switches.ts";
import { hosts } from "./edit/params.ts";
import { hostsText } from "./edit/steps.ts";

const WATCHED = ["hostid", "status"] as const;
const SUMMARIES = {
  enable: "Start monitoring hosts again",
  disable: "Stop monitoring hosts, and keep their history",
};

export const hostSwitches: Write[] = VERBS.map((verb) =>
  defineWrite({
    name: `host.${verb}`,
    summary: SUMMARIES[verb],
    scope: "configuration",
    input: { hosts },
    positional: ["hosts"],
    examples: { "By name": { hosts: [verb === "enable" ? "legacy1" : "web1"] } },
    async plan(input, { zabbix }) {
      const after = statusFor(verb);
      const found = await exactHosts(zabbix, input.hosts);
      const query = { output: WATCHED, hostids: found.map(({ hostid }) => hostid) };
      const [rows] = await Promise.all([
        zabbix.get("host", query),
        requireWritable(zabbix, "host", "hostid", found.map(hostTarget)),
      ]);
      const statuses = new Map(rows.map(({ hostid, status }) => [hostid, status]));
      const switches = found.map((host) => ({
        target: hostTarget(host),
        before: statuses.get(host.hostid) ?? after,
        after,
      }));
      const watch = probe("a host", "host", query);
      return {
        ...switching("host", switches, watch),
        summary: `${verbFor(after)} ${hostsText(found.map(({ name }) => name))}`,
        preconditions: [pin(watch, rows)],
      };
    },
  }),
);
