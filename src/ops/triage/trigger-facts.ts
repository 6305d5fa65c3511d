// What triage needs to know of triggers. Zabbix's `select…` options cost far more than the rows,
// so each is asked for only where it is needed.
import { indexBy } from "../../core/collections.ts";
import { ENABLED } from "../../domain/codes.ts";
import { allRows, rowsById } from "../../zabbix/bulk.ts";
import { completeRows } from "../../zabbix/client/reader.ts";
import type { Row } from "../../zabbix/client/rows.ts";
import type { Context } from "../../zabbix/context.ts";
import type { Scope } from "../../zabbix/lookups.ts";
import type { Problem } from "../../zabbix/problems.ts";
import { walkLinks } from "../../zabbix/walk.ts";
import type { TriggerFacts } from "./model/incidents.ts";

const FIRING = "1";
const NO_PARENT = "0";
const FIELDS = ["triggerid", "description", "templateid", "value", "status"] as const;
const selectHosts = ["hostid", "name"] as const;
const QUERY = {
  output: FIELDS,
  selectHosts,
  selectTriggerDiscovery: ["parent_triggerid"],
} as const;
const WITH_DEPENDENCIES = {
  output: FIELDS,
  selectHosts,
  selectDependencies: ["triggerid"],
} as const;
const ANCESTOR = { output: ["triggerid", "templateid"] } as const;

type Trigger = Row<typeof QUERY> & { triggerDiscovery?: { parent_triggerid?: string } };
type Dependent = Row<typeof WITH_DEPENDENCIES>;
type Ancestor = Row<typeof ANCESTOR> & { hosts?: Trigger["hosts"] };

const templateOf = ({ templateid }: Ancestor): string[] =>
  templateid === NO_PARENT ? [] : [templateid];
const prototypeOf = ({ triggerDiscovery }: Trigger): string[] =>
  [triggerDiscovery?.parent_triggerid ?? []].flat();
const dependedOn = ({ dependencies }: Dependent): string[] =>
  dependencies.map(({ triggerid }) => triggerid);

/** A guess at the triggers of the open problems, which can be read at the same time as those. */
export const firingTriggers = (context: Context, scope: Scope): Promise<Trigger[]> =>
  allRows(context, "trigger", { ...scope, filter: { value: FIRING } }, QUERY, "firing triggers");

/**
 * The triggers or prototypes from `start` up to their templates. Only the topmost have their owner.
 */
async function ancestry(context: Context, object: "trigger" | "triggerprototype", start: string[]) {
  const known = new Map<string, Ancestor>();
  const read = async (ids: string[]): Promise<Ancestor[]> => {
    const levels = await Promise.all([
      rowsById(context, object, ids, { ...ANCESTOR, inherited: true }),
      rowsById(context, object, ids, { ...ANCESTOR, inherited: false, selectHosts }),
    ]);
    return levels.flat();
  };
  await walkLinks(start, { key: "triggerid", known, read, next: templateOf });
  return known;
}

async function dependencyChains(context: Context, start: string[]) {
  const known = new Map<string, Dependent>();
  const read = (ids: string[]) => rowsById(context, "trigger", ids, WITH_DEPENDENCIES);
  await walkLinks(start, { key: "triggerid", known, read, next: dependedOn });
  return known;
}

const triggerIds = (problems: Problem[]): string[] => problems.map(({ objectid }) => objectid);

/**
 * The triggers of some problems, with all that the hidden ones depend on and all that any were made
 * from.
 */
export async function triggerFacts(
  context: Context,
  { shown, dependent }: { shown: Problem[]; dependent: Problem[] },
  atHand: Trigger[],
): Promise<Map<string, TriggerFacts>> {
  const triggers = await completeRows<"triggerid", Trigger>(
    "triggerid",
    triggerIds(shown),
    atHand,
    (ids) => rowsById(context, "trigger", ids, QUERY),
  );
  const listed = triggerIds(shown).flatMap((id) => triggers.get(id) ?? []);
  const [chains, inherited, prototypes] = await Promise.all([
    dependencyChains(context, triggerIds(dependent)),
    ancestry(context, "trigger", listed.flatMap(templateOf)),
    ancestry(context, "triggerprototype", listed.flatMap(prototypeOf)),
  ]);
  const ancestors = new Map([...inherited, ...prototypes]);

  // A template that the token may not read ends the chain, and its trigger's id still tells what is
  // shared.
  function topmost(id: string): string {
    const [parent] = templateOf(ancestors.get(id) ?? { triggerid: id, templateid: NO_PARENT });
    return parent === undefined ? id : topmost(parent);
  }

  function factsOf(trigger: Trigger): TriggerFacts {
    const [parent] = [...prototypeOf(trigger), ...templateOf(trigger)];
    const origin = parent && topmost(parent);
    // In the web UI, a disabled trigger hides nothing, and passes no dependency on.
    const isEnabled = trigger.status === ENABLED;
    const chain = chains.get(trigger.triggerid);
    return {
      name: trigger.description,
      hosts: trigger.hosts,
      firing: isEnabled && trigger.value === FIRING,
      dependsOn: isEnabled && chain ? dependedOn(chain) : [],
      origin,
      originOwner: origin && ancestors.get(origin)?.hosts?.[0]?.name,
    };
  }
  const all = indexBy<Trigger, "triggerid">(
    [...chains.values(), ...triggers.values()],
    "triggerid",
  );
  return new Map([...all].map(([triggerid, trigger]) => [triggerid, factsOf(trigger)]));
}
