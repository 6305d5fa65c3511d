// What triage needs to know of triggers. Zabbix's `select…` options cost far more than the rows,
// so each is asked for only where it is needed.
import { indexBy } from "../../core/collections.ts";
import { ENABLED, FIRING, NOT_INHERITED } from "../../domain/codes.ts";
import { allRows, rowsById, UNHURRIED } from "../../zabbix/bulk.ts";
import { completeRows } from "../../zabbix/client/reader.ts";
import type { Query, Row } from "../../zabbix/client/rows.ts";
import type { Context } from "../../zabbix/context.ts";
import type { Scope } from "../../zabbix/lookups.ts";
import type { OpenProblems, Problem } from "../../zabbix/problems.ts";
import { walkLinks } from "../../zabbix/walk.ts";
import type { TriggerFacts } from "./model/incidents.ts";

const selectHosts = ["hostid", "name"] as const;
const STATE = { output: ["triggerid", "description", "value", "status"], selectHosts } as const;
const WITH_DEPENDENCIES = { ...STATE, selectDependencies: ["triggerid"] } as const;
const ANCESTOR = { output: ["triggerid", "templateid"] } as const;
const PARENTAGE = { ...ANCESTOR, selectTriggerDiscovery: ["parent_triggerid"] } as const;

type Trigger = Row<typeof STATE>;
type Dependent = Row<typeof WITH_DEPENDENCIES>;
type Ancestor = Row<typeof ANCESTOR> & { hosts?: Trigger["hosts"] };
type Child = Ancestor & { triggerDiscovery?: { parent_triggerid?: string } };
type Origin = Pick<TriggerFacts, "origin" | "originOwner">;

const templateOf = ({ templateid }: Ancestor): string[] =>
  templateid === NOT_INHERITED ? [] : [templateid];
const prototypeOf = ({ triggerDiscovery }: Child): string[] =>
  [triggerDiscovery?.parent_triggerid ?? []].flat();
const dependedOn = ({ dependencies }: Dependent): string[] =>
  dependencies.map(({ triggerid }) => triggerid);
const triggerIds = (problems: Problem[]): string[] => problems.map(({ objectid }) => objectid);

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

/** What each of some triggers was made from. */
async function originsOf(context: Context, triggers: Child[]) {
  const [inherited, prototypes] = await Promise.all([
    ancestry(context, "trigger", triggers.flatMap(templateOf)),
    ancestry(context, "triggerprototype", triggers.flatMap(prototypeOf)),
  ]);
  const ancestors = new Map([...inherited, ...prototypes]);
  // A template that the token may not read ends the chain, and its trigger's id still tells what is
  // shared.
  function topmost(id: string): string {
    const [parent] = templateOf(ancestors.get(id) ?? { triggerid: id, templateid: NOT_INHERITED });
    return parent === undefined ? id : topmost(parent);
  }
  return triggers.map((trigger): Origin & { triggerid: string } => {
    const [parent] = [...prototypeOf(trigger), ...templateOf(trigger)];
    const origin = parent && topmost(parent);
    const originOwner = origin && ancestors.get(origin)?.hosts?.[0]?.name;
    return { triggerid: trigger.triggerid, origin, originOwner };
  });
}

async function dependencyChains(context: Context, start: string[]) {
  const known = new Map<string, Dependent>();
  const read = (ids: string[]) => rowsById(context, "trigger", ids, WITH_DEPENDENCIES);
  await walkLinks(start, { key: "triggerid", known, read, next: dependedOn });
  return known;
}

/**
 * The triggers of the open problems, with all that the hidden ones depend on and all that any were
 * made from.
 */
export async function triggerFacts(
  context: Context,
  scope: Scope,
  problems: Promise<OpenProblems>,
): Promise<Map<string, TriggerFacts>> {
  /** The firing triggers are a guess at the problems', which can be read at the same time. */
  async function ofShown<const Q extends Query, Fact extends { triggerid: string }>(
    query: Q,
    derive: (rows: Row<Q>[]) => Promise<Fact[]> | Fact[],
    lane?: string,
  ): Promise<Map<string, Fact>> {
    const firing = { ...scope, filter: { value: FIRING } };
    const [guessed, { shown }] = await Promise.all([
      allRows(context, "trigger", firing, query, lane).then(derive),
      problems,
    ]);
    return completeRows("triggerid", triggerIds(shown), guessed, (ids) =>
      rowsById(context, "trigger", ids, query).then(derive),
    );
  }
  // Hosts are slow to read, and the climb to the templates can be made meanwhile.
  const [triggers, origins, chains] = await Promise.all([
    ofShown(STATE, (rows) => rows, UNHURRIED),
    ofShown(PARENTAGE, (rows) => originsOf(context, rows)),
    problems.then(({ dependent }) => dependencyChains(context, triggerIds(dependent))),
  ]);

  function factsOf(trigger: Trigger): TriggerFacts {
    // In the web UI, a disabled trigger hides nothing, and passes no dependency on.
    const isEnabled = trigger.status === ENABLED;
    const chain = chains.get(trigger.triggerid);
    const { origin, originOwner } = origins.get(trigger.triggerid) ?? {};
    return {
      name: trigger.description,
      hosts: trigger.hosts,
      firing: isEnabled && trigger.value === FIRING,
      dependsOn: isEnabled && chain ? dependedOn(chain) : [],
      origin,
      originOwner,
    };
  }
  const all = indexBy<Trigger, "triggerid">(
    [...chains.values(), ...triggers.values()],
    "triggerid",
  );
  return new Map([...all].map(([triggerid, trigger]) => [triggerid, factsOf(trigger)]));
}
