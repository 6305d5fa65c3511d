// Makes a 7.0 lab pass for 7.2, 7.4 or 8.0, by their documentation and source.
// It is stricter than the real ones: it refuses what they only ignore, or log as deprecated.
import type { ProxyHooks, ProxyRequest, RpcCall, RpcError, RpcReply } from "./proxy.ts";
import { type Loose, rowsOf, Zabbix8 } from "./zabbix-8.ts";

export type NewerVersion = "7.2.0" | "7.4.0" | "8.0.0";

/** The member that 7.4's `selectDiscoveryData` replaces, by method. */
const DISCOVERY_DATA: Record<string, string> = {
  "host.get": "hostDiscovery",
  "item.get": "itemDiscovery",
  "trigger.get": "triggerDiscovery",
  "graph.get": "graphDiscovery",
};

const selectOf = (member: string) => `select${member.charAt(0).toUpperCase()}${member.slice(1)}`;

const WITHDRAWN_PARAMETERS: [since: string, methods: RegExp, parameters: string[]][] = [
  ["7.2", /^(host|template|maintenance|(trigger|graph)(prototype)?)\.get$/, ["selectGroups"]],
  ["7.2", /^event\.get$/, ["select_acknowledges", "select_alerts"]],
  ["7.2", /^maintenance\.(create|update)$/, ["hostids", "groupids"]],
  ["7.2", /^usergroup\.get$/, ["selectRights"]],
  ["7.2", /^usergroup\.(create|update)$/, ["rights", "userids"]],
  ["7.2", /^hostgroup\.get$/, ["monitored_hosts", "real_hosts", "templated_hosts"]],
  ["7.2", /^hostgroup\.get$/, ["with_hosts_and_templates", "selectTemplates"]],
  ["7.4", /^(host|item|trigger|graph)\.get$/, Object.values(DISCOVERY_DATA).map(selectOf)],
  ["7.4", /^(host|template)\.get$/, ["selectDiscoveries"]],
  ["7.4", /^hostgroup\.get$/, ["selectGroupDiscoveries"]],
];

const WITHDRAWN_METHODS: [since: string, methods: RegExp][] = [
  ["7.2", /^discoveryrule\.copy$/],
  ["8.0", /\.(massupdate|replacehostinterfaces)$/],
];

type Refusal = { error: RpcError };

const refusal = (code: number, message: string, data: string): Refusal => ({
  error: { code, message, data },
});

const unexpected = (name: string) => `Invalid parameter "/": unexpected parameter "${name}".`;

function refusalBy(version: string, call: RpcCall, request: ProxyRequest): Refusal | undefined {
  const method = call.method.toLowerCase();
  if ("auth" in call) return refusal(-32600, "Invalid request.", unexpected("auth"));
  if (method === "apiinfo.version" && request.headers.authorization) {
    const data = 'The "apiinfo.version" method must be called without authorization header.';
    return refusal(-32602, "Invalid params.", data);
  }
  if (WITHDRAWN_METHODS.some(([since, methods]) => version >= since && methods.test(method))) {
    return refusal(-32601, "Method not found.", `Incorrect method "${call.method}".`);
  }
  const withdrawn = WITHDRAWN_PARAMETERS.flatMap(([since, methods, parameters]) =>
    version >= since && methods.test(method) ? parameters : [],
  );
  const given = [call.params ?? {}].flat().flatMap(Object.keys);
  const name = given.find((parameter) => withdrawn.includes(parameter));
  return name ? refusal(-32602, "Invalid params.", unexpected(name)) : undefined;
}

/** The members that a call selects under their 7.4 names, each with its name in 7.0. */
function renamedMembers({ method, params }: RpcCall): [newer: string, older: string][] {
  const members: [string, string | undefined][] = [
    ["discoveryData", method === "hostgroup.get" ? "groupDiscoveries" : DISCOVERY_DATA[method]],
    ["discoveryRules", /^(host|template)\.get$/.test(method) ? "discoveries" : undefined],
  ];
  return members.flatMap(([newer, older]) =>
    older && params?.[selectOf(newer)] ? [[newer, older]] : [],
  );
}

function rename(record: Loose, from: string, to: string): void {
  record[to] = record[from];
  delete record[from];
}

export interface NewerHooks extends ProxyHooks {
  /** What only 8.0 holds; a test fills it. */
  zabbix8: Zabbix8;
}

export function newerHooks(version: NewerVersion): NewerHooks {
  const renamed = new WeakMap<RpcCall, [string, string][]>();
  const zabbix8 = new Zabbix8();
  const is8 = version >= "8";
  return {
    zabbix8,
    onCall(call, request) {
      const refused = refusalBy(version, call, request);
      if (refused || version < "7.4") return refused;
      if (call.method === "discoveryruleprototype.get") {
        return { result: call.params.countOutput ? "0" : [] };
      }
      const members = renamedMembers(call);
      renamed.set(call, members);
      for (const [newer, older] of members) {
        rename(call.params, selectOf(newer), selectOf(older));
      }
      return is8 ? zabbix8.onCall(call) : undefined;
    },
    onReply(reply: RpcReply, call) {
      if (!reply.result) return;
      if (call.method === "apiinfo.version") reply.result = version;
      for (const [newer, older] of renamed.get(call) ?? []) {
        for (const row of rowsOf(reply.result)) rename(row, older, newer);
      }
      if (is8) zabbix8.onReply(reply, call);
    },
  };
}
