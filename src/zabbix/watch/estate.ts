// The model of watching for any number of hosts. It reads only what Zabbix itself has marked as
// broken or disabled, so it does not find an item that is merely silent.
import { unique, uniqueBy } from "../../core/collections.ts";
import { DEPENDENT_ITEM, DISABLED, ENABLED } from "../../domain/codes.ts";
import { type Break, soundHost } from "../../domain/watch/facts.ts";
import { NOT_SUPPORTED } from "../../domain/watch/item-types.ts";
import { blamesItems, Watch } from "../../domain/watch/watch.ts";
import { allRows, inChunks, rowsById, UNHURRIED } from "../bulk.ts";
import type { Row } from "../client/rows.ts";
import type { Context } from "../context.ts";
import type { Scope } from "../lookups.ts";
import {
  ITEM_QUERY,
  type ItemRow,
  readRules,
  UNNAMED_TRIGGER_QUERY,
  watchedItems,
  watchedTriggers,
  withMasters,
} from "./facts.ts";
import { troubledHosts } from "./hosts.ts";
import { stoppedServer } from "./server.ts";
import { failedScenarios } from "./web.ts";

const IDS_PER_CALL = 5000;
const LANE = "marked";
const selectHosts = ["hostid", "name"] as const;
const selectTriggers = ["triggerid", "status"] as const;
const ITEMS = { ...ITEM_QUERY, selectHosts, selectTriggers } as const;
const TRIGGERS = { ...UNNAMED_TRIGGER_QUERY, selectHosts, selectItems: ITEM_QUERY.output } as const;
const NAMES = { output: ["triggerid", "description"], expandDescription: true } as const;
const BROKEN = { monitored: true, filter: { state: NOT_SUPPORTED } };
/** A rule that could not create something stays supported. Every error holds a space. */
const FAILING_RULES = { monitored: true, search: { error: " " } };

interface Used {
  itemid: string;
  triggers?: { triggerid: string; status: string }[];
}

type Item = Row<typeof ITEMS> & Used;
type Trigger = Row<typeof TRIGGERS>;

const enabledTriggers = (items: Used[]): string[] =>
  items.flatMap(({ triggers = [] }) =>
    triggers.filter(({ status }) => status === ENABLED).map(({ triggerid }) => triggerid),
  );

/** The enabled items that depend on disabled ones, and those masters. */
async function orphansOf(context: Context, disabled: Used[]): Promise<Item[]> {
  const orphans = await inChunks(
    context,
    "dependent items",
    disabled,
    IDS_PER_CALL,
    (part, lane) => {
      const filter = { master_itemid: part.map(({ itemid }) => itemid) };
      return context.zabbix.get("item", { ...ITEMS, monitored: true, filter }, { lane });
    },
  );
  const masterids = unique(orphans.map(({ master_itemid }) => master_itemid));
  return [...orphans, ...(await rowsById(context, "item", masterids, ITEMS))];
}

interface Marked {
  unsupported: Item[];
  disabled: Used[];
  unknown: Trigger[];
}

async function allMarked(context: Context, scope: Scope): Promise<Marked> {
  const off = { ...scope, templated: false, filter: { status: DISABLED } };
  const [unsupported, disabled, unknown] = await Promise.all([
    allRows(context, "item", { ...scope, ...BROKEN }, ITEMS, LANE),
    allRows(context, "item", off, { output: ["itemid"], selectTriggers }, LANE),
    allRows(context, "trigger", { ...scope, ...BROKEN }, TRIGGERS, LANE),
  ]);
  return { unsupported, disabled, unknown };
}

/** The most severe unknown triggers, and any unsupported items. */
async function someMarked({ zabbix }: Context, scope: Scope, limit: number): Promise<Marked> {
  const where = { ...scope, ...BROKEN, limit };
  const worstFirst = { sortfield: ["priority", "triggerid"], sortorder: "DESC" };
  const options = { lane: LANE };
  const [unsupported, unknown] = await Promise.all([
    zabbix.get("item", { ...ITEMS, ...where }, options),
    zabbix.get("trigger", { ...TRIGGERS, ...where, ...worstFirst }, options),
  ]);
  return { unsupported, disabled: [], unknown };
}

/** A break names the trigger only where it is unknown and no item of its own is to blame. */
function mayBeNamed({ description, state, error, items }: Trigger): boolean {
  if (state !== NOT_SUPPORTED || !description.includes("{")) return false;
  return !blamesItems(error) || !items.some((item) => item.state === NOT_SUPPORTED);
}

async function judgeTriggers(context: Context, rows: Trigger[]) {
  const items = rows.flatMap((trigger) => trigger.items);
  const ids = rows.filter(mayBeNamed).map(({ triggerid }) => triggerid);
  const [judged, expanded] = await Promise.all([
    watchedTriggers(context, rows, items),
    rowsById(context, "trigger", ids, NAMES),
  ]);
  const names = new Map(expanded.map(({ triggerid, description }) => [triggerid, description]));
  const facts = judged.map((fact) => ({ ...fact, name: names.get(fact.triggerid) ?? fact.name }));
  return { rows, items, facts };
}

/** Zabbix calls a trigger unknown only once it has tried it, so the marked items' are read too. */
async function withAffected(context: Context, { unsupported, disabled, unknown }: Marked) {
  const known = new Set(unknown.map(({ triggerid }) => triggerid));
  const triggersOf = (items: Used[]): Promise<Trigger[]> => {
    const ids = unique(enabledTriggers(items)).filter((id) => !known.has(id));
    return rowsById(context, "trigger", ids, { ...TRIGGERS, active: true });
  };
  const judged = (rows: Trigger[]) => judgeTriggers(context, rows);
  const orphans = orphansOf(context, disabled);
  const [orphaned, ...parts] = await Promise.all([
    orphans,
    judged(unknown),
    triggersOf([...unsupported, ...disabled]).then(judged),
    orphans.then(triggersOf).then(judged),
  ]);
  const marked = [...unsupported, ...orphaned];
  return {
    hosts: [...marked, ...parts.flatMap(({ rows }) => rows)].flatMap(({ hosts }) => hosts),
    items: uniqueBy([...parts.flatMap(({ items }) => items), ...marked], "itemid"),
    triggers: parts.flatMap(({ facts }) => facts),
  };
}

/** By trigger id, why each cannot fire, as though the server and every host were well. */
export async function readTriggerFaults(
  context: Context,
  triggerids: string[],
): Promise<Map<string, Break>> {
  const rows = await rowsById(context, "trigger", triggerids, TRIGGERS);
  const [{ facts }, items] = await Promise.all([
    judgeTriggers(context, rows),
    withMasters(
      context,
      ITEM_QUERY,
      rows.flatMap((trigger) => trigger.items),
    ),
  ]);
  const model = {
    hosts: rows.flatMap(({ hosts }) => hosts).map(soundHost),
    items: watchedItems(context, { items, rules: [], scenarios: [] }),
    triggers: facts,
    scenarios: [],
  };
  return new Watch(model, context.now).brokenTriggers();
}

/**
 * An item or a trigger that the result does not hold has no fault of its own. With `sample`, it
 * reads only that many unknown triggers and unsupported items, and no disabled item.
 */
export async function readEstateWatch(
  context: Context,
  scope: Scope,
  { sample }: { sample?: number } = {},
): Promise<Watch> {
  const marking = sample ? someMarked(context, scope, sample) : allMarked(context, scope);
  const [server, troubled, { hosts, items, triggers }, rules, scenarios] = await Promise.all([
    stoppedServer(context),
    troubledHosts(context, scope),
    marking.then((marked) => withAffected(context, marked)),
    readRules(context, { ...scope, ...FAILING_RULES, limit: sample }, UNHURRIED),
    failedScenarios(context, scope),
  ]);
  const named = [...hosts, ...[...rules, ...scenarios].flatMap((row) => row.hosts)];
  const facts = {
    server,
    hosts: [...named.map(soundHost), ...troubled.map(({ watched }) => watched)],
    items: watchedItems(context, { items, rules, scenarios }),
    triggers,
    scenarios,
  };
  return new Watch(facts, context.now);
}

/** The model for discovery rules that are read beside it, within `scope`. */
export async function watchRules(
  context: Context,
  scope: Scope,
  reading: Promise<ItemRow[]>,
): Promise<Watch> {
  const [rules, server, troubled] = await Promise.all([
    reading,
    stoppedServer(context),
    context.optional("which hosts are unreachable", troubledHosts(context, scope)),
  ]);
  const hosts = troubled?.map(({ watched }) => watched) ?? [];
  // A dependent rule is cut off with its master, and has no error then.
  const cutOff = new Set(hosts.map(({ hostid }) => hostid));
  const masterids = rules
    .filter(({ type, hostid }) => type === DEPENDENT_ITEM && cutOff.has(hostid))
    .map(({ master_itemid }) => master_itemid);
  const masters = await rowsById(context, "item", unique(masterids), ITEM_QUERY);
  const items = watchedItems(context, { items: masters, rules, scenarios: [] });
  return new Watch({ server, hosts, items, triggers: [], scenarios: [] }, context.now);
}
