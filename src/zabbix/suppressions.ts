// What suppresses a problem: a maintenance, a person or, from 8.0, an event processing rule.
import { unique } from "../core/collections.ts";
import type { Context } from "./context.ts";

/** Zabbix 7.0 refuses a query that names the fields of 8.0, so all are asked for. */
export const SUPPRESSIONS = { selectSuppressionData: "extend" } as const;

/** Who is behind a suppression or an update. A release lacks the ids that it has no use for. */
export interface Origin {
  maintenanceid?: string;
  userid?: string;
  cep_ruleid?: string;
}

export interface Suppression extends Origin {
  /** 0 is for as long as the problem lasts. */
  suppress_until?: string;
}

export const isSet = <Id>(id: Id | undefined): id is Id => id !== undefined && String(id) !== "0";

export const isByHand = ({ maintenanceid, cep_ruleid }: Origin): boolean =>
  !isSet(maintenanceid) && !isSet(cep_ruleid);

/** Reads nothing unless a rule is among the origins. */
export async function ruleNamer(
  { zabbix }: Context,
  origins: Origin[],
): Promise<(ruleid: string) => string> {
  const cep_ruleids = unique(origins.map(({ cep_ruleid }) => cep_ruleid).filter(isSet));
  const query = { output: ["cep_ruleid", "name"], cep_ruleids } as const;
  // Only some roles may read the rules, and the id then serves.
  const rules = cep_ruleids.length > 0 ? await zabbix.get("ceprule", query).catch(() => []) : [];
  const names = new Map(rules.map(({ cep_ruleid, name }) => [cep_ruleid, `'${name}'`]));
  return (ruleid) => `event processing rule ${names.get(ruleid) ?? ruleid}`;
}

export function suppressionName(
  { maintenanceid, cep_ruleid, userid }: Origin,
  nameWindow: (cause: { maintenanceid: string }) => string,
  nameRule: (ruleid: string) => string,
): string {
  if (isSet(maintenanceid)) return nameWindow({ maintenanceid });
  if (isSet(cep_ruleid)) return nameRule(cep_ruleid);
  return isSet(userid) ? "manual suppression" : "an event processing rule, or a deleted user";
}
