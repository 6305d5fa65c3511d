// Reads no more of an estate's triggers than the rules can tell apart.
import { unique, uniqueBy } from "../../../core/collections.ts";
import type { Tag } from "../../../domain/tags.ts";
import { inChunks } from "../../../zabbix/bulk.ts";
import type { Context } from "../../../zabbix/context.ts";
import type { Scope } from "../../../zabbix/lookups.ts";
import { TYPE } from "../model/conditions.ts";
import type { Ancestry } from "../model/firing.ts";
import {
  NO_ANCESTRY,
  ROWS_PER_REQUEST,
  readTriggerAncestry,
  TRIGGER_ORIGIN,
  type TriggerOrigin,
  testsAncestry,
} from "./ancestry.ts";
import {
  readInheritedTags,
  readItemTags,
  readTemplateTags,
  TAGS,
  tagFilterFor,
} from "./item-tags.ts";
import { type Outline, valuesOf } from "./rules.ts";
import { countTriggers, type TriggerCounts } from "./trigger-counts.ts";

/** Up to this many are simply listed. */
export const FEW_TRIGGERS = 1000;
/** The oldest triggers are the templates', and the database is slow to pass over them. */
const NEWEST_FIRST = { sortfield: "triggerid", sortorder: "DESC" };

export interface Selection {
  scope: Scope;
  minSeverity?: number;
}

type TriggerRow = TriggerOrigin &
  Record<"triggerid" | "description" | "event_name" | "priority", string> & {
    hosts: { hostid: string }[];
    tags?: Tag[];
  };

/** With every tag that does not come from a host. */
export type Trigger = TriggerRow & { tags: Tag[]; ancestry: Ancestry; mayHaveMoreTags: boolean };

interface Borrowed {
  ofItems: Map<string, Tag[]>;
  ofTemplates: Map<string, Tag[]>;
  /** Whether a template adds a tag that is tested, or might without this token seeing it. */
  mayInherit: boolean;
}

/** Unlike `monitored`, `active` keeps the triggers that a disabled item stops. */
export const matching = ({ scope, minSeverity }: Selection): object => ({
  ...scope,
  active: true,
  min_severity: minSeverity,
});

async function readTriggerids(
  { zabbix }: Context,
  selection: Selection,
  more: object = {},
): Promise<string[]> {
  const query = { output: ["triggerid"], ...matching(selection), ...more } as const;
  const rows = await zabbix.get("trigger", query, {
    lane: selection.scope.hostids ? undefined : "triggers",
  });
  return rows.map(({ triggerid }) => triggerid);
}

/** Counting within a scope would not notice a trigger that also has a host outside it. */
const mustList = ({ scope }: Selection): boolean => Boolean(scope.hostids ?? scope.groupids);

/** The ids of all that must be listed anyway, or else of enough to tell whether they are few. */
export const readFirstIds = (context: Context, selection: Selection): Promise<string[]> =>
  readTriggerids(
    context,
    selection,
    mustList(selection) ? {} : { ...NEWEST_FIRST, limit: FEW_TRIGGERS + 1 },
  );

async function readBorrowedTags(
  context: Context,
  scope: Scope,
  { tagTests }: Outline,
): Promise<Borrowed> {
  const [ofItems, ofTemplates, seesAll] = await Promise.all([
    readItemTags(context, scope, tagTests),
    readTemplateTags(context, tagTests),
    context.zabbix.seesEverything(),
  ]);
  return {
    ofItems,
    ofTemplates,
    mayInherit: ofTemplates.size > 0 || (tagTests.length > 0 && !seesAll),
  };
}

async function readEach(
  context: Context,
  triggerids: string[],
  { selection, outline, borrowing }: Reading,
  areUnchecked: boolean,
): Promise<Trigger[]> {
  const testsTags = outline.tagTests.length > 0;
  const query = {
    output: ["triggerid", "description", "event_name", "priority", "templateid"],
    selectHosts: ["hostid"],
    // Selecting is costly, and only ids that came by way of items or faults need it again.
    ...(areUnchecked && matching(selection)),
    ...(testsTags && TAGS),
    ...((testsTags || testsAncestry(outline.actions)) && TRIGGER_ORIGIN),
  };
  const [rows, { ofItems, ofTemplates, mayInherit }] = await Promise.all([
    inChunks(context, "triggers", triggerids, ROWS_PER_REQUEST, (part, lane) =>
      context.zabbix.list<TriggerRow>("trigger", { ...query, triggerids: part }, { lane }),
    ),
    borrowing,
  ]);
  const needsAncestry = mayInherit || testsAncestry(outline.actions);
  const ancestryOf = needsAncestry ? await readTriggerAncestry(context, rows) : () => NO_ANCESTRY;
  const inheritedOf = await readInheritedTags(
    context,
    mayInherit ? rows : [],
    ancestryOf,
    ofTemplates,
  );
  return rows.map((row) => {
    const { tags: inherited, mayHaveMoreTags } = inheritedOf(row);
    const tags = [...(row.tags ?? []), ...(ofItems.get(row.triggerid) ?? []), ...inherited];
    return { ...row, tags, mayHaveMoreTags, ancestry: ancestryOf(row) };
  });
}

interface Listing {
  triggers: Trigger[];
  counts: TriggerCounts;
}

interface Reading {
  selection: Selection;
  outline: Outline;
  borrowing: Promise<Borrowed>;
}

function canCount({ actions, windows, tagTests }: Outline): boolean {
  if (testsAncestry(actions) || valuesOf(actions, TYPE.name).length > 0) return false;
  if (windows.some((window) => window.triggers?.length || window.event_names?.length)) return false;
  return tagFilterFor(tagTests) !== undefined;
}

/**
 * Counts all, and lists those that differ from the rest: by a tested tag, or as `singular` ones.
 */
async function countAndList(
  context: Context,
  reading: Reading,
  hostids: string[],
  singular: Promise<string[]>[],
): Promise<Listing | undefined> {
  const { selection, outline, borrowing } = reading;
  const { tagTests } = outline;
  const read = (ids: string[]) => readEach(context, unique(ids), reading, true);
  const readTagged = async (): Promise<Trigger[] | undefined> => {
    const [tagged, { ofItems, mayInherit }] = await Promise.all([
      tagTests.length > 0 ? readTriggerids(context, selection, tagFilterFor(tagTests)) : [],
      borrowing,
    ]);
    return mayInherit ? undefined : read([...tagged, ...ofItems.keys()]);
  };
  const [{ counts, uncounted }, tagged, ...others] = await Promise.all([
    countTriggers(context, matching(selection), hostids, selection.minSeverity),
    readTagged(),
    ...singular.map((ids) => ids.then(read)),
  ]);
  if (!tagged) return undefined;
  const differing = uniqueBy([tagged, ...others].flat(), "triggerid");
  if (uncounted.length === 0) return { counts, triggers: differing };
  const known = new Set(differing.map(({ triggerid }) => triggerid));
  const ofLevels = await readTriggerids(context, selection, { filter: { priority: uncounted } });
  const rest = ofLevels.filter((id) => !known.has(id));
  return { counts, triggers: [...differing, ...(await readEach(context, rest, reading, false))] };
}

/**
 * `first` come from `readFirstIds`. Those in `singular` are always read by
 * themselves. The counts include the triggers that are.
 */
export async function readTriggers(
  context: Context,
  selection: Selection,
  outline: Outline,
  known: { first: string[]; hostids: string[]; singular: Promise<string[]>[] },
): Promise<Listing> {
  const reading = {
    selection,
    outline,
    borrowing: readBorrowedTags(context, selection.scope, outline),
  };
  const listed = async (triggerids: string[]): Promise<Listing> => ({
    counts: new Map(),
    triggers: await readEach(context, triggerids, reading, false),
  });
  const read = async (): Promise<Listing> => {
    if (mustList(selection) || known.first.length <= FEW_TRIGGERS) return listed(known.first);
    const counted =
      canCount(outline) && (await countAndList(context, reading, known.hostids, known.singular));
    return counted || listed(await readTriggerids(context, selection));
  };
  const [result] = await Promise.all([read(), reading.borrowing]);
  return result;
}
