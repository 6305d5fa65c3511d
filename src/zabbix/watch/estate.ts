// The model of watching for any number of hosts. It reads only what Zabbix itself has marked as
// broken or disabled, so it does not find an item that is merely silent.
import { unique, uniqueBy } from "../../core/collections.ts";
import { DISABLED, ENABLED } from "../../domain/codes.ts";
import type { WatchedHost } from "../../domain/watch/facts.ts";
import { NOT_SUPPORTED } from "../../domain/watch/item-types.ts";
import { Watch } from "../../domain/watch/watch.ts";
import { allRows, inChunks, rowsById } from "../bulk.ts";
import type { Row } from "../client/rows.ts";
import type { Context } from "../context.ts";
import type { Scope } from "../lookups.ts";
import { ITEM_QUERY, readRules, TRIGGER_QUERY, watchedItems, watchedTriggers } from "./facts.ts";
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

/** Zabbix calls a trigger unknown only once it has tried it, so its items are asked about too. */
async function brokenRows(context: Context, scope: Scope) {
  const off = { ...scope, templated: false, filter: { status: DISABLED } };
  const [unsupported, disabled, unknown] = await Promise.all([
    allRows(context, "item", { ...scope, ...BROKEN }, ITEMS, "unsupported items"),
    allRows(context, "item", off, { output: ["itemid"], selectTriggers }, "disabled items"),
    allRows(context, "trigger", { ...scope, ...BROKEN }, TRIGGERS, "unknown triggers"),
  ]);
  const known = new Set(unknown.map(({ triggerid }) => triggerid));
  const triggersOf = (items: Used[]): Promise<Trigger[]> => {
    const ids = unique(enabledTriggers(items)).filter((id) => !known.has(id));
    return rowsById(context, "trigger", ids, { ...TRIGGERS, active: true });
  };
  const judged = async (triggers: Trigger[]) => ({
    rows: triggers,
    facts: await watchedTriggers(
      context,
      triggers,
      triggers.flatMap(({ items }) => items),
    ),
  });
  const orphans = orphansOf(context, disabled);
  const [orphaned, ...parts] = await Promise.all([
    orphans,
    judged(unknown),
    triggersOf([...unsupported, ...disabled]).then(judged),
    orphans.then(triggersOf).then(judged),
  ]);
  return {
    items: [...unsupported, ...orphaned],
    triggers: parts.flatMap(({ rows }) => rows),
    judgedTriggers: parts.flatMap(({ facts }) => facts),
  };
}

/** An item or a trigger that the result does not hold has no fault of its own. */
export async function readEstateWatch(context: Context, scope: Scope): Promise<Watch> {
  const [server, troubled, { items, triggers, judgedTriggers }, rules, scenarios] =
    await Promise.all([
      stoppedServer(context),
      troubledHosts(context, scope),
      brokenRows(context, scope),
      // A rule that could not create something stays supported. Every error holds a space.
      readRules(context, { ...scope, monitored: true, search: { error: " " } }),
      failedScenarios(context, scope),
    ]);
  const untroubled = [...items, ...triggers, ...rules, ...scenarios]
    .flatMap(({ hosts }) => hosts)
    .map(({ hostid, name }): WatchedHost => ({ hostid, name, enabled: true, interfaces: [] }));
  const allItems = uniqueBy([...triggers.flatMap((trigger) => trigger.items), ...items], "itemid");
  const facts = {
    server,
    hosts: [...untroubled, ...troubled.map(({ watched }) => watched)],
    items: watchedItems(context, { items: allItems, rules, scenarios }),
    triggers: judgedTriggers,
    scenarios,
  };
  return new Watch(facts, context.now);
}
