/** A telling input for every operation on the small estate, except `undo`, which needs an applied plan. */
export async function smallInputs(lab) {
  const first = async (method, params) => (await lab.rpc(method, params))[0];
  const { eventid: event, objectid: trigger } = await first("problem.get", { search: { name: "Replication lag" } });
  const { maintenanceid } = await first("maintenance.get", {});
  const { mediatypeid } = await first("mediatype.get", { filter: { name: "Pager" } });
  const rule = await first("discoveryrule.get", { hostids: await lab.hostId("Zabbix server"), sortfield: "name" });
  // A window that has ended gives the same answer each time.
  const to = String(Math.floor(Date.now() / 1000) - 60);
  return {
    triage: {},
    timeline: { host: "web10", last: "6h", to },
    report: { kind: "availability", group: "Web servers", last: "1d", to },
    resolve: { text: "Problem: Replication lag is over 5 minutes\nHost: Orders replica" },
    unreachable: {},
    "metrics.top": { search: "/data: Space" },
    "problems.list": {},
    "problems.get": { event },
    "host.list": { search: "web" },
    "host.get": { host: "pos-tallinn-1" },
    "host.status": { host: "staging1" },
    "host.investigate": { host: "pos-tallinn-1" },
    "metrics.latest": { host: "backup1" },
    "metrics.history": { host: "web1", search: "CPU", last: "2d", to },
    "triggers.list": { host: "web2" },
    "maintenance.list": { host: "staging1" },
    "alert.why": { event },
    "alert.coverage": { group: "Databases", at: to },
    "mediatypes.list": { search: "Pager" },
    "discoveryrules.list": { host: "Zabbix server" },
    "api.call": { method: "hostgroup.get", params: { output: ["name"] } },
    "maintenance.create": { hosts: ["web*"], for: "2h", start_at: "2035-01-01T00:00:00Z" },
    "maintenance.extend": { id: maintenanceid, by: "1h" },
    "maintenance.expire": { id: maintenanceid },
    "maintenance.delete": { id: maintenanceid },
    "events.acknowledge": { event: [event], message: "Looking into it" },
    "triggers.enable": { id: trigger },
    "triggers.disable": { id: trigger },
    "mediatypes.enable": { mediatypeid },
    "mediatypes.disable": { mediatypeid },
    "discoveryrules.set_lost_resources": { host: "Zabbix server", name: rule.name, lifetime: "90d" },
    "thresholds.set": { host: "web1", macro: "{$CPU.UTIL.MAX}", value: "95" },
    "items.recheck": { host: "web1" },
  };
}
