import { LARGE, type Lab } from "../lab/index.ts";
import type { Input } from "./clients.ts";

type Row = Record<string, string>;

/** An input for every operation on the large estates. Each turn asks about another host, which only a list has named before. */
export async function largeInputs(lab: Lab, turn: number): Promise<Record<string, Input>> {
  const first = async (method: string, params: object): Promise<Row> =>
    (await lab.rpc<Row[]>(method, { ...params, limit: 1 }))[0] ?? {};
  const host = `node-${String(4 + (turn % (LARGE.fullHosts - 3))).padStart(5, "0")}`;
  const { eventid: event, objectid: trigger, name } = await first("problem.get", { hostids: await lab.hostId(host) });
  const { maintenanceid: id } = await first("maintenance.get", {});
  const { mediatypeid } = await first("mediatype.get", { filter: { name: "Pager" } });
  const rule = await first("discoveryrule.get", { hostids: await lab.hostId(LARGE.stockHost), sortfield: "name" });
  return {
    triage: {},
    timeline: { group: LARGE.group, last: "24h" },
    report: { kind: "availability", last: "7d" },
    resolve: { text: `Problem: ${name}\nHost: ${host}` },
    unreachable: {},
    "metrics.top": { search: LARGE.diskItem.key },
    "problems.list": {},
    "problems.get": { event },
    "host.list": {},
    "host.get": { host },
    "host.status": { host },
    "host.investigate": { host },
    "metrics.latest": { host },
    "metrics.history": { host, search: LARGE.diskItem.key, last: "7d" },
    "triggers.list": {},
    "maintenance.list": { host },
    "alert.why": { event },
    "alert.coverage": {},
    "mediatypes.list": {},
    "discoveryrules.list": { host: LARGE.stockHost },
    "api.call": { method: "item.get", params: { output: "extend", host } },
    "maintenance.create": { hosts: [`${LARGE.hostFragment}*`], for: "2h" },
    "maintenance.extend": { id, by: "1h" },
    "maintenance.expire": { id },
    "maintenance.delete": { id },
    "events.acknowledge": { event: [event], message: "Looking into it" },
    "triggers.enable": { id: trigger },
    "triggers.disable": { id: trigger },
    "mediatypes.enable": { mediatypeid },
    "mediatypes.disable": { mediatypeid },
    "discoveryrules.set_lost_resources": { host: LARGE.stockHost, name: rule.name, lifetime: "90d" },
    "thresholds.set": { host: LARGE.stockHost, macro: "{$CPU.UTIL.CRIT}", value: "95" },
    "items.recheck": { host: LARGE.stockHost, search: "agent.ping" },
  };
}

/** Heavier uses of the same operations. */
export const LARGE_VARIANTS: [title: string, operation: string, input: Input][] = [
  ["problems list, 500 rows", "problems.list", { limit: 500 }],
  ["metrics top by max, 7 d", "metrics.top", { search: LARGE.diskItem.key, by: "max", last: "7d" }],
  ["metrics top by time-to-full", "metrics.top", { search: LARGE.diskItem.key, by: "time-to-full" }],
  ["report noise, 7 d", "report", { kind: "noise", last: "7d" }],
];
