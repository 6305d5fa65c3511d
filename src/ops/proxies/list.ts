import { paginate } from "../../core/paging.ts";
import { group, host, optional, paging, text } from "../../core/params.ts";
import { plainName, searchMatcher } from "../../domain/names.ts";
import { timeIfSet } from "../../domain/time.ts";
import { COLLECTOR_FIELDS, readProxyGroups } from "../../zabbix/collectors.ts";
import { findScope } from "../../zabbix/lookups.ts";
import { type ProxyState, readProxies } from "../../zabbix/reachability.ts";
import { defineRead } from "../define.ts";
import { warnOfHidden } from "../sight.ts";

const GROUP_STATES = ["unknown", "offline", "recovering", "online", "degrading"];

interface ProxyRow {
  kind: "proxy" | "proxy_group";
  proxyid?: string;
  proxy_groupid?: string;
  name: string;
  state: string;
  hosts: number;
  last_seen?: string;
  version?: string;
  compatibility?: string;
  proxy_group?: string;
  proxies?: number;
}

function stateOf({ isDown, lastSeen }: ProxyState): string {
  if (!lastSeen) return "never_connected";
  return isDown ? "offline" : "online";
}

export const proxiesList = defineRead({
  name: "proxies.list",
  summary: "Proxies and proxy groups, those in trouble first",
  details: "With host or group, only those that collect these hosts.",
  input: { search: optional(text("Part of the name")), host: optional(host), group, ...paging },
  positional: ["search"],
  examples: { All: {}, "Those of a group's hosts": { group: "EU" } },
  async run(input, context) {
    const { zabbix } = context;
    const [proxies, groups, hosts] = await Promise.all([
      readProxies(context),
      readProxyGroups(zabbix),
      findScope(context, input).then((scope) =>
        zabbix.get("host", { output: COLLECTOR_FIELDS, ...scope }),
      ),
      warnOfHidden(context, "proxies and hosts"),
    ]);
    const ofGroup = Map.groupBy(hosts, (one) => one.proxy_groupid);
    const ofProxy = Map.groupBy(hosts, (one) =>
      Number(one.proxyid) ? one.proxyid : one.assigned_proxyid,
    );
    const proxyRows = proxies.map(
      (proxy): ProxyRow => ({
        kind: "proxy",
        proxyid: proxy.proxyid,
        name: proxy.name,
        state: stateOf(proxy),
        hosts: ofProxy.get(proxy.proxyid)?.length ?? 0,
        last_seen: timeIfSet(proxy.lastSeen),
        version: proxy.version,
        compatibility: proxy.compatibility === "current" ? undefined : proxy.compatibility,
        proxy_group: groups.find((one) => one.proxy_groupid === proxy.proxy_groupid)?.name,
      }),
    );
    const groupRows = groups.map(
      ({ proxy_groupid, name, state }): ProxyRow => ({
        kind: "proxy_group",
        proxy_groupid,
        name,
        state: GROUP_STATES[Number(state)] ?? "unknown",
        hosts: ofGroup.get(proxy_groupid)?.length ?? 0,
        proxies: proxies.filter((proxy) => proxy.proxy_groupid === proxy_groupid).length,
      }),
    );

    const isScoped = input.host !== undefined || input.group !== undefined;
    const matches = searchMatcher(input.search);
    const wanted = [...proxyRows, ...groupRows].filter(
      (row) => matches(row.name, row.proxy_group ?? row.name) && (!isScoped || row.hosts > 0),
    );
    const { rows, page } = paginate(wanted, input, (row) => [
      row.state === "online" && !row.compatibility ? 1 : 0,
      plainName(row.name),
      `${row.kind} ${row.name}`,
    ]);
    return { data: rows, page };
  },
  view: (rows, ui) => [
    ui.table(rows, {
      Id: (row) => ui.paint("dim", row.proxyid ?? row.proxy_groupid ?? ""),
      Proxy: (row) => (row.kind === "proxy" ? row.name : `${row.name} (group of ${row.proxies})`),
      State: (row) =>
        ui.paint(row.state === "online" ? "green" : "red", row.state.replace("_", " ")),
      "Last seen": (row) => row.last_seen && `${ui.age(row.last_seen)} ago`,
      Hosts: (row) => row.hosts,
      Version: (row) =>
        row.compatibility ? ui.paint("red", `${row.version} ${row.compatibility}`) : row.version,
      Group: (row) => row.proxy_group,
    }) || "No proxies match.",
  ],
});
