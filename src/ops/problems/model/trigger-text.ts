// Fills in the macros of a trigger's link and description, as the web UI does.
import { type MacroLookup, macrosIn, showMacros } from "../../../domain/macros.ts";
import { suggestsSecret } from "../../../domain/masking/secrets.ts";
import { maskUrl } from "../../../domain/masking/text.ts";

export type HostInterface = Record<"hostid" | "type" | "useip" | "ip" | "dns" | "port", string>;

/** What one function of the expression reads. `{HOST.NAME2}` is about the second. */
export interface Operand {
  host?: { hostid: string; host: string; name: string };
  valueWhenFired?: string;
  lastValue?: string;
}

export interface TriggerFacts {
  triggerid: string;
  eventid: string;
  operands: Operand[];
  /** The hosts' default interfaces. */
  interfaces: HostInterface[];
  macros: MacroLookup;
}

/** Interface types in the order in which Zabbix takes a host's address: agent, SNMP, JMX, IPMI. */
const PREFERRED_TYPES = ["1", "2", "4", "3"];
const USES_IP = "1";
const BUILT_IN = /\{((?:HOST|ITEM|EVENT|TRIGGER)\.[A-Z]+)([1-9]?)\}/g;

function builtInValues({ host, valueWhenFired, lastValue }: Operand, facts: TriggerFacts) {
  const own = facts.interfaces.filter(({ hostid }) => hostid === host?.hostid);
  const [main] = PREFERRED_TYPES.flatMap((type) => own.filter((one) => one.type === type));
  const values: Record<string, string | undefined> = {
    "TRIGGER.ID": facts.triggerid,
    "EVENT.ID": facts.eventid,
    "HOST.ID": host?.hostid,
    "HOST.HOST": host?.host,
    "HOST.NAME": host?.name,
    "HOST.IP": main?.ip,
    "HOST.DNS": main?.dns,
    "HOST.CONN": main?.useip === USES_IP ? main.ip : main?.dns,
    "HOST.PORT": main?.port,
    "ITEM.VALUE": valueWhenFired,
    "ITEM.LASTVALUE": lastValue,
  };
  return values;
}

/** A macro stays where its value is unknown, or may be a secret. */
export function filledText(text: string, facts: TriggerFacts): string {
  // A value is data, so it is filled in last: a macro's name inside it must stay as it is.
  return showMacros(text, facts.macros).replace(BUILT_IN, (macro, name, position) => {
    const operand = facts.operands[Number(position || 1) - 1] ?? {};
    const value = builtInValues(operand, facts)[name];
    if (value === undefined) return macro;
    return name.startsWith("HOST.") ? showMacros(value, facts.macros) : value;
  });
}

/**
 * A link often begins with a macro for its site, such as `{$WIKI.URL}/runbooks/disk`. One that holds
 * more stays, since a webhook's path is its secret.
 */
export function withSite(link: string, macros: MacroLookup): string {
  const [macro] = macrosIn(link);
  if (!macro || !link.startsWith(macro) || suggestsSecret(macro)) return link;
  const site = macros(macro)?.value;
  return site && maskUrl(site) === site ? site + link.slice(macro.length) : link;
}
