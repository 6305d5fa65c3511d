// The changes among numeric items. Trends narrow a large field, and history decides.
import { indexBy, plural } from "../../../core/collections.ts";
import { compareKeys } from "../../../core/paging.ts";
import { HOUR, MINUTE } from "../../../domain/calendar.ts";
import { type Point, sampleOf } from "../../../domain/series.ts";
import { lengthOf, type Window } from "../../../domain/time.ts";
import type { Mapping } from "../../../domain/values.ts";
import { inChunks } from "../../../zabbix/bulk.ts";
import type { Context } from "../../../zabbix/context.ts";
import { hourOf } from "../../../zabbix/series.ts";
import { type Change, canJudge, changeOf, rankOf } from "../model/change.ts";
import { earlierDays, isRoutine } from "../model/routine.ts";
import { promiseOf, type Stretch } from "../model/screen.ts";
import type { Item, Periods } from "./scope.ts";
import { valuesBefore } from "./texts.ts";
import { itemsPerRequest, likelyValues, readHours, readPoints, readTrendHours } from "./values.ts";

/** History is read for as many items as make this many values, but for no fewer than these. */
const AFFORDABLE_VALUES = 120_000;
const FEWEST_CANDIDATES = 50;
const MOST_CHECKED_FOR_ROUTINE = 300;
/** Zabbix writes an hour's trend when the first value of the next arrives. */
const TREND_DELAY = 5 * MINUTE;
/** The preprocessing steps that discard unchanged values, without a heartbeat and with one. */
const DISCARDING_STEPS = ["19", "20"];

export interface Finding {
  item: Item;
  change: Change<number | string>;
  /** The values of the baseline and the window; none for text. */
  points: Point[];
  mappings: Mapping[];
}

interface NumericFinding extends Finding {
  change: Change;
}

export const byRank = (a: Finding, b: Finding): number =>
  compareKeys(rankOf(a.change), rankOf(b.change));

const asStretch = (point: Point): Stretch => ({ ...sampleOf(point), seconds: 0 });

/** Each item's promise, from its trends and from the history that has none yet. */
async function screen(
  context: Context,
  items: Item[],
  { baseline, window }: Periods,
  lane?: string,
): Promise<{ item: Item; promise: number }[]> {
  const untrendedFrom = Math.max(window.from, hourOf(context.now - TREND_DELAY));
  const recentSpan = { from: untrendedFrom, to: window.to };
  const trendSpan = { from: hourOf(baseline.from), to: Math.min(window.to, untrendedFrom - 1) };
  const [trends, recent] = await Promise.all([
    readTrendHours(context, items, [trendSpan], lane),
    readPoints(context, untrendedFrom <= window.to ? items : [], recentSpan, lane),
  ]);
  const isBefore = ({ clock }: { clock: number }): boolean => clock + HOUR <= window.from;
  const untrended = items.filter(({ itemid }) => !trends.get(itemid)?.some(isBefore));
  const lead = { from: window.from - Math.min(lengthOf(window), HOUR), to: trendSpan.to };
  const earlier = await readPoints(context, untrended, lead, lane);

  return items.map((item) => {
    const hours = (trends.get(item.itemid) ?? []).map((hour) => ({ ...hour, seconds: HOUR }));
    const points = [earlier, recent].flatMap((part) => part.get(item.itemid) ?? []).map(asStretch);
    const all = earlier.has(item.itemid) ? points : [...hours, ...points];
    const { before = [], during = [] } = Object.groupBy(all, ({ clock, seconds }) =>
      clock + Math.max(1, seconds) <= window.from ? "before" : "during",
    );
    return { item, promise: promiseOf(item, before, during, window) };
  });
}

async function candidatesAmong(context: Context, items: Item[], periods: Periods): Promise<Item[]> {
  const { baseline, window } = periods;
  const span = { from: baseline.from, to: window.to };
  const most = Math.max(FEWEST_CANDIDATES, Math.floor(AFFORDABLE_VALUES / likelyValues(span)));
  if (items.length <= most) return items;
  const rowsEach = lengthOf(span) / HOUR + Math.min(likelyValues(window), HOUR / MINUTE) + 2;
  const screened = await inChunks(
    context,
    "trends",
    items,
    itemsPerRequest(rowsEach),
    (chunk, lane) => screen(context, chunk, periods, lane),
  );
  return screened
    .filter(({ promise }) => promise > 0)
    .sort((a, b) => b.promise - a.promise)
    .slice(0, most)
    .map(({ item }) => item);
}

/** Undefined for an item with too few values to say. */
type Judgement = NumericFinding | "unchanged" | undefined;

async function judge(
  context: Context,
  items: Item[],
  { baseline, window }: Periods,
  lane?: string,
): Promise<Judgement[]> {
  const query = {
    output: ["itemid"],
    itemids: items.map(({ itemid }) => itemid),
    webitems: true,
    selectPreprocessing: ["type"],
    selectValueMap: ["mappings"],
  } as const;
  const [values, details] = await Promise.all([
    readPoints(context, items, { from: baseline.from, to: window.to }, lane),
    context.zabbix.get("item", query, { lane }),
  ]);
  const detailsById = indexBy(details, "itemid");
  const described = items.map((item) => {
    const { preprocessing = [], valuemap } = detailsById.get(item.itemid) ?? {};
    const mappings = valuemap?.mappings ?? [];
    const discardsUnchanged = preprocessing.some(({ type }) => DISCARDING_STEPS.includes(type));
    const hasStates = mappings.length > 0 && item.units === "";
    const measurable = { ...item, discardsUnchanged, hasStates };
    return { item, mappings, measurable, points: values.get(item.itemid) ?? [] };
  });

  // An item that discards unchanged values may have last stored one long before the baseline.
  const unanchored = described.filter(
    ({ measurable, points }) =>
      measurable.discardsUnchanged && (points.at(-1)?.clock ?? 0) >= window.from,
  );
  const earlier = await valuesBefore(
    context,
    unanchored.map(({ item }) => item),
    baseline.from,
  );

  return described.map(({ item, mappings, measurable, points: stored }) => {
    const anchor = earlier.get(item.itemid);
    const points = anchor
      ? [{ clock: baseline.from, value: Number(anchor.value) }, ...stored]
      : stored;
    const change = changeOf(measurable, points, baseline, window);
    if (change) return { item, change, points, mappings };
    const isSteady = measurable.discardsUnchanged && stored.length === 0;
    return isSteady || canJudge(measurable, points, window) ? "unchanged" : undefined;
  });
}

async function routineAmong(
  context: Context,
  findings: NumericFinding[],
  window: Window,
): Promise<Set<Finding>> {
  const suspects = findings
    .filter(({ change }) => !["silent", "restarted"].includes(change.kind))
    .slice(0, MOST_CHECKED_FOR_ROUTINE);
  const items = suspects.map(({ item }) => item);
  const hours = await context.optional(
    "the earlier days, to tell what is routine",
    readHours(context, items, earlierDays(window)),
  );
  return new Set(
    suspects.filter(({ item, change }) => isRoutine(change, hours?.get(item.itemid) ?? [])),
  );
}

export interface NumericChanges {
  /** The most changed first. */
  findings: Finding[];
  routine: Finding[];
  /** How many items had values enough to be compared. */
  compared: number;
}

export async function numericChanges(
  context: Context,
  items: Item[],
  periods: Periods,
): Promise<NumericChanges> {
  const candidates = await candidatesAmong(context, items, periods);
  const size = itemsPerRequest(
    likelyValues({ from: periods.baseline.from, to: periods.window.to }),
  );
  const judged = await inChunks(context, "history", candidates, size, (chunk, lane) =>
    judge(context, chunk, periods, lane),
  );
  const found = judged.filter((one) => typeof one === "object").sort(byRank);
  if (found.length > candidates.length / 2 && candidates.length < items.length) {
    context.warn(
      `So much moved that only the likeliest ${plural(candidates.length, "item")} were read in full.`,
    );
  }
  const routine = await routineAmong(context, found, periods.window);
  return {
    findings: found.filter((finding) => !routine.has(finding)),
    routine: [...routine],
    compared: items.length - judged.filter((one) => one === undefined).length,
  };
}
