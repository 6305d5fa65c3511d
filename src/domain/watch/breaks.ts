// Each way in which watching breaks: what to say of it, and the fix.
import { keyFamily } from "../item-names.ts";
import { formatDuration } from "../time.ts";
import type {
  BadMacro,
  Break,
  FailedScenario,
  InterfaceFault,
  ProxyFault,
  Quote,
  WatchedHost,
  WatchedItem,
  WatchedTrigger,
} from "./facts.ts";
import { ACTIVE_AGENT, itemTypeName } from "./item-types.ts";

const quoteOf = (kind: Quote["kind"], id: string, error: string | undefined): Quote | undefined =>
  error ? { kind, id, error } : undefined;

const forHowLong = (since: number | undefined, now: number): string =>
  since ? ` for ${formatDuration(Math.max(0, now - since))}` : "";

/** An error without what differs from host to host: quoted text, addresses and numbers. */
const errorShape = (error = ""): string =>
  error.replace(/"[^"]*"|\[[^\s]*\]|\(\/[^)]*\)|\S*[\d/]\S*/g, "_");

export const hostDisabled = ({ name }: WatchedHost): Break => ({
  link: "host",
  code: "host_disabled",
  finding: `${name} is disabled: nothing is collected and no trigger can fire`,
  fix: "Enable the host.",
  cause: "host disabled",
});

export const hostPaused = ({ name, pausedBy }: WatchedHost): Break => ({
  link: "maintenance",
  code: "maintenance_no_data",
  finding: `${name} is in maintenance "${pausedBy}", which stops data collection`,
  fix: "End the maintenance, or let it collect data.",
  cause: `maintenance ${pausedBy}`,
});

/** Short enough for a table's cell. */
export function proxyTrouble({ state, name, version }: ProxyFault): string {
  const release = version ? `runs ${version}, which` : "runs a version that";
  return {
    silent: `proxy ${name} is not reporting`,
    never_connected: `proxy ${name} has never connected`,
    unsupported: `proxy ${name} ${release} the server does not support`,
    outdated: `proxy ${name} ${release} is older than the server, and gets no configuration`,
    empty_group: `proxy group ${name} has no proxies`,
  }[state];
}

export const PROXY_FIXES: Record<ProxyFault["state"], string> = {
  silent: "Start the proxy, or mend its connection to the server; its log says which.",
  never_connected: "Start the proxy, and check its Server and Hostname settings.",
  unsupported: "Bring the proxy to the server's major version.",
  outdated: "Upgrade the proxy to the server's major version.",
  empty_group: "Add a proxy to the group, or move its hosts elsewhere.",
};

export function proxyBroken(fault: ProxyFault, now: number): Break {
  const since = fault.state === "silent" ? fault.lastSeen : undefined;
  const lastHeard = since ? `; it was last heard ${formatDuration(now - since)} ago` : "";
  return {
    link: "proxy",
    code: "no_data",
    finding: `${proxyTrouble(fault).replace(/^p/, "P")}${lastHeard}`,
    fix: PROXY_FIXES[fault.state],
    since,
    cause: `proxy ${fault.name}`,
  };
}

const INTERFACE_FIXES: Record<string, string> = {
  agent: "Start the agent, and check the address, the firewall and the agent's Server setting.",
  active_agent: "Start the agent, and check its ServerActive and Hostname settings.",
  snmp: "Check that the device is up, and its address, SNMP credentials and access list.",
};

export const interfaceFix = (via: string): string =>
  INTERFACE_FIXES[via] ?? "Check that the service is up, and its address and credentials.";

export function interfaceDown(host: WatchedHost, fault: InterfaceFault, now: number): Break {
  const { via, address, error, since } = fault;
  const route = via.includes("agent") ? via.replace("_", " ") : `${via.toUpperCase()} interface`;
  const place = address ? ` at ${address}` : "";
  const lasting = since ? `,${forHowLong(since, now)} now` : "";
  return {
    link: "interface",
    code: "no_data",
    finding: `Zabbix cannot reach ${host.name} through its ${route}${place}${lasting}`,
    fix: interfaceFix(via),
    quote: quoteOf("interface", host.hostid, error),
    since,
    cause: `interface ${via} ${errorShape(error)}`,
  };
}

export function scenarioFailed(scenario: FailedScenario): Break {
  const { httptestid, name, stepNumber, step, error } = scenario;
  const place = `step ${stepNumber}${step ? `, "${step}"` : ""}`;
  return {
    link: "web_scenario",
    code: "no_data",
    finding: `Web scenario "${name}" fails at ${place}`,
    fix: "Mend the site, or the step's address and requirements. Until then no later step runs.",
    quote: quoteOf("httptest", httptestid, error),
    cause: `scenario ${name} ${stepNumber} ${errorShape(error)}`,
  };
}

/** `isMaster` when the break is told of an item that takes its values from this one. */
function naming(item: WatchedItem, isMaster: boolean): { link: Break["link"]; title: string } {
  if (item.isRule) return { link: "discovery_rule", title: `Discovery rule "${item.name}"` };
  if (isMaster) return { link: "master_item", title: `Master item "${item.name}"` };
  return { link: "item", title: `Item "${item.name}"` };
}

export function itemDisabled(item: WatchedItem, isMaster: boolean): Break {
  const { link, title } = naming(item, isMaster);
  return {
    link,
    code: "item_disabled",
    finding: `${title} is disabled`,
    fix: "Enable it, or disable what relies on it.",
    cause: `disabled ${keyFamily({ key_: item.key })}`,
  };
}

const UNSUPPORTED_FIXES: [RegExp, string][] = [
  [
    /unsupported item key|unknown metric/i,
    "Correct the key, or give the agent its user parameter.",
  ],
  [/not suitable for value type/i, "Correct the type of information, or the value's source."],
  [/preprocessing failed/i, "Correct the preprocessing step, or the value that it is given."],
  [/no such (object|instance)/i, "Correct the OID, or disable it if the device has none such."],
  [/no ".*" processes started/i, "Start those processes in the configuration file, or disable it."],
  [/connect|timed? ?out/i, "Check that the service is up, and the address and port in its macros."],
  [/invalid update interval/i, "Correct the update interval, or the macro in it."],
];

export function itemUnsupported(item: WatchedItem, isMaster: boolean): Break {
  const { link, title } = naming(item, isMaster);
  const { error } = item;
  const [, fix] = UNSUPPORTED_FIXES.find(([pattern]) => pattern.test(error ?? "")) ?? [];
  const state = item.unsupported ? "is not supported" : "cannot create all that it finds";
  return {
    link,
    code: "item_unsupported",
    finding: `${title} ${state}`,
    fix: fix ?? "Mend what the error names; Zabbix tries again at the next check.",
    quote: quoteOf(item.isRule ? "discoveryrule" : "item", item.itemid, error),
    cause: `unsupported ${keyFamily({ key_: item.key })} ${errorShape(error)}`,
  };
}

/** `type` is that of the item that collects its values. */
export function itemSilent(item: WatchedItem, isMaster: boolean, type: string, now: number): Break {
  const { link, title } = naming(item, isMaster);
  const since = item.lastValueAt || undefined;
  const state = since
    ? `has been silent${forHowLong(since, now)}`
    : "is overdue, with no recent value";
  return {
    link,
    code: "no_data",
    finding: `${title} (${itemTypeName(type)}) ${state}`,
    fix:
      type === ACTIVE_AGENT
        ? "Check that the agent runs, and its ServerActive and Hostname settings."
        : "Test the item in Zabbix, and look at Zabbix's queue.",
    since,
    cause: `silent ${type}`,
  };
}

export const noValuesYet: Break = {
  link: "item",
  code: "no_data",
  finding: "The host has no values yet; if it was just added, wait for the first checks",
  fix: "If none come within a few minutes, check its agent or address, and test an item in Zabbix.",
  cause: "no values yet",
};

export const historyOff = (item: WatchedItem): Break => ({
  link: "item",
  code: "history_off",
  finding: `Item "${item.name}" keeps no history, so no trigger can use it`,
  fix: "Give the item a history period.",
  cause: `history ${keyFamily({ key_: item.key })}`,
});

export const triggerDisabled = ({ name }: WatchedTrigger): Break => ({
  link: "trigger",
  code: "trigger_disabled",
  finding: `Trigger "${name}" is disabled`,
  fix: "Enable the trigger.",
  cause: "trigger disabled",
});

export function macroBad(
  { triggerid, name, error }: WatchedTrigger,
  { macro, origin }: BadMacro,
): Break {
  const fault = origin ? `is not a number (${origin} macro)` : "is not defined";
  return {
    link: "trigger",
    code: "bad_macro",
    finding: `Trigger "${name}" cannot be evaluated, as ${macro} ${fault}`,
    fix: origin
      ? `Set ${macro} to a plain number, such as 90, 5m or 10G.`
      : `Define ${macro} on the host, on a template or globally.`,
    quote: quoteOf("trigger", triggerid, error),
    cause: `macro ${macro.replace(/:.*/s, "}")} ${origin === undefined}`,
  };
}

export const triggerUnknown = ({ triggerid, name, error }: WatchedTrigger): Break => ({
  link: "trigger",
  code: "unexplained",
  finding: `Trigger "${name}" cannot be evaluated`,
  fix: "Mend what the error names; Zabbix tries again with the next value.",
  quote: quoteOf("trigger", triggerid, error),
  cause: `unknown ${errorShape(error)}`,
});

export const triggerWaiting = ({ triggerid, name, error }: WatchedTrigger): Break => ({
  link: "trigger",
  code: "no_data",
  finding: `Trigger "${name}" is unknown until its items have more values`,
  fix: "Wait for the values, or check whatever should send them.",
  quote: quoteOf("trigger", triggerid, error),
  cause: "waiting",
});

export const noItems: Break = {
  link: "item",
  code: "no_item",
  finding: "No enabled items, so nothing is measured",
  fix: "Link a template, or disable the host.",
  cause: "no items",
};

export const noTriggers: Break = {
  link: "trigger",
  code: "no_trigger",
  finding: "No enabled triggers, so no problem can be raised",
  fix: "Link a template, or add or enable a trigger.",
  cause: "no triggers",
};
