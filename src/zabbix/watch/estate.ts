// The model of watching for any number of hosts. It reads only what Zabbix itself has marked as
// broken or disabled, so it does not find an item that is merely silent.
import { unique, uniqueBy } from "../../core/collections.ts";
import { DEPENDENT_ITEM, DISABLED, ENABLED } from "../../domain/codes.ts";
import { soundHost } from "../../domain/watch/facts.ts";
import { NOT_SUPPORTED } from "../../domain/watch/item-types.ts";
import { Watch } from "../../domain/watch/watch.ts";
import { allRows, inChunks, rowsById } from "../bulk.ts";
import type { Row } from "../client/rows.ts";
import type { Context } from "../context.ts";
import type { Scope } from "../lookups.ts";
import {
  ITEM_QUERY,
  type ItemRow,
  readRules,
  TRIGGER_QUERY,
  watchedItems,
  watchedTriggers,
} from "./facts.ts";
import { troubledHosts } from "./hosts.ts";
import { stoppedServer } from "./server.ts";
import { failedScenarios } from "./web.ts";

const IDS_PER_CALL = 5000;
const selectHosts = ["hostid", "name"] as const;
const selectTriggers = ["triggerid", "status"] as const;
const ITEMS = { ...ITEM_QUERY, selectHosts, selectTriggers } as const;
const TRIGGERS = { ...TRIGGER_QUERY, selectHosts, selectItems: ITEM_QUERY.output } as const;
const BROKEN = { monitored: true, filter: { state: NOT_SUPPORTED } };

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
    allRows(context, "item", { ...scope, ...BROKEN }, ITEMS, "unsupported items"),
    allRows(context, "item", off, { output: ["itemid"], selectTriggers }, "disabled items"),
    allRows(context, "trigger", { ...scope, ...BROKEN }, TRIGGERS, "unknown triggers"),
  ]);
  return { unsupported, disabled, unknown };
}

/** The most severe unknown triggers, and any unsupported items. */
async function someMarked({ zabbix }: Context, scope: Scope, limit: number): Promise<Marked> {
  const where = { ...scope, ...BROKEN, limit };
  const worstFirst = { sortfield: ["priority", "triggerid"], sortorder: "DESC" };
  const options = { lane: "broken" };
  const [unsupported, unknown] = await Promise.all([
    zabbix.get("item", { ...ITEMS, ...where }, options),
    zabbix.get("trigger", { ...TRIGGERS, ...where, ...worstFirst }, options),
  ]);
  return { unsupported, disabled: [], unknown };
}

/** Zabbix calls a trigger unknown only once it has tried it, so the marked items' are read too. */
async function withAffected(context: Context, { unsupported, disabled, unknown }: Marked) {
  const known = new Set(unknown.map(({ triggerid }) => triggerid));
  const triggersOf = (items: Used[]): Promise<Trigger[]> => {
    const ids = unique(enabledTriggers(items)).filter((id) => !known.has(id));
    return rowsById(context, "trigger", ids, { ...TRIGGERS, active: true });
  };
  const judged = async (rows: Trigger[]) => {
    const items = rows.flatMap((trigger) => trigger.items);
    return { rows, items, facts: await watchedTriggers(context, rows, items) };
  };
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

/** The model of items and triggers alone, as though the server and every host were well. */
export async function readTriggerFaults(context: Context, scope: Scope): Promise<Watch> {
  const { hosts, items, triggers } = await withAffected(context, await allMarked(context, scope));
  const judged = watchedItems(context, { items, rules: [], scenarios: [] });
  return new Watch(
    { hosts: hosts.map(soundHost), items: judged, triggers, scenarios: [] },
    context.now,
  );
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
    // A rule that could not create something stays supported. Every error holds a space.
    readRules(context, { ...scope, monitored: true, search: { error: " " }, limit: sample }),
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
