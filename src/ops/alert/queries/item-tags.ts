// An event also gets the tags of its trigger's items, and of the templates that those come from.
// Items far outnumber all else, so only the tags that some rule tests are read.
import type { Tag } from "../../../domain/tags.ts";
import { ANY_TAG } from "../../../domain/tags.ts";
import { allRows, inChunks } from "../../../zabbix/bulk.ts";
import type { Context } from "../../../zabbix/context.ts";
import type { Scope } from "../../../zabbix/lookups.ts";
import { isSearch, TYPE } from "../model/conditions.ts";
import type { Ancestry, EventFacts } from "../model/firing.ts";
import type { Condition } from "../model/rules.ts";
import { ROWS_PER_REQUEST, readAncestry } from "./ancestry.ts";

export const TAGS = { selectTags: ["tag", "value"] } as const;
const FILTER = { contains: 0, equals: 1, exists: 4 };

type Used = { triggers: { triggerid: string }[] };
type InheritedTags = Required<Pick<EventFacts, "tags" | "mayHaveMoreTags">>;

/** Selects at least the rows whose tags bear on the tests. Zabbix cannot search in tags' names. */
export function tagFilterFor(tests: Condition[]): object | undefined {
  if (tests.some((test) => test.conditiontype === TYPE.tag && isSearch(test))) return undefined;
  const tags = tests.flatMap((test) => {
    const { conditiontype, value, value2: tag } = test;
    if (conditiontype === TYPE.tag) return { tag: value, operator: FILTER.exists };
    return [
      { tag, value, operator: isSearch(test) ? FILTER.contains : FILTER.equals },
      // A macro may become any text.
      { tag, value: "{", operator: FILTER.contains },
    ];
  });
  return { tags, evaltype: ANY_TAG };
}

/** By trigger id. */
export async function readItemTags(
  context: Context,
  scope: Scope,
  tests: Condition[],
): Promise<Map<string, Tag[]>> {
  const byTrigger = new Map<string, Tag[]>();
  if (tests.length === 0) return byTrigger;
  const where = {
    ...scope,
    ...tagFilterFor(tests),
    with_triggers: true,
    templated: false,
    webitems: true,
  };
  const query = { output: ["itemid"], selectTriggers: ["triggerid"], ...TAGS } as const;
  const items = await allRows(context, "item", where, query, "tagged items");
  for (const { triggers, tags } of items as ((typeof items)[number] & Used)[]) {
    for (const { triggerid } of triggers)
      byTrigger.getOrInsertComputed(triggerid, () => []).push(...tags);
  }
  return byTrigger;
}

/** By template id. */
export async function readTemplateTags(
  { zabbix }: Context,
  tests: Condition[],
): Promise<Map<string, Tag[]>> {
  if (tests.length === 0) return new Map();
  const query = { output: ["templateid"], ...TAGS, ...tagFilterFor(tests) } as const;
  const templates = await zabbix.get("template", query);
  return new Map(templates.map(({ templateid, tags }) => [templateid, tags]));
}

type ItemRow = Used & { templateid: string; itemDiscovery?: { parent_itemid?: string } };

/** Copies of one template's trigger get the same tags from templates, so one is read for all. */
export async function readInheritedTags<Trigger extends { triggerid: string }>(
  context: Context,
  triggers: Trigger[],
  ancestryOf: (trigger: Trigger) => Ancestry,
  templateTags: Map<string, Tag[]>,
): Promise<(trigger: Trigger) => InheritedTags> {
  const originOf = (trigger: Trigger): string => ancestryOf(trigger).ids[0] ?? trigger.triggerid;
  const samples = new Map(triggers.map((trigger) => [originOf(trigger), trigger.triggerid]));
  const query = {
    output: ["templateid"],
    webitems: true,
    selectItemDiscovery: ["parent_itemid"],
    selectTriggers: ["triggerid"],
  };
  const rows = await inChunks(
    context,
    "items",
    [...samples.values()],
    ROWS_PER_REQUEST,
    (triggerids, lane) => context.zabbix.list<ItemRow>("item", { ...query, triggerids }, { lane }),
  );
  const items = rows.map((row) => ({ ...row, prototypeid: row.itemDiscovery?.parent_itemid }));
  const itemAncestryOf = await readAncestry(context, "item", items);

  const bySample = new Map<string | undefined, InheritedTags>();
  const none = (): InheritedTags => ({ tags: [], mayHaveMoreTags: false });
  for (const item of items) {
    const { templateids, complete } = itemAncestryOf(item);
    for (const { triggerid } of item.triggers) {
      const inherited = bySample.getOrInsertComputed(triggerid, none);
      inherited.tags.push(...templateids.flatMap((id) => templateTags.get(id) ?? []));
      inherited.mayHaveMoreTags ||= !complete;
    }
  }
  return (trigger) => bySample.get(samples.get(originOf(trigger))) ?? none();
}
