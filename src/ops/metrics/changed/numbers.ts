// The changes among numeric items.
import { indexBy, plural } from "../../../core/collections.ts";
import { compareKeys } from "../../../core/paging.ts";
import type { Point, Sample } from "../../../domain/series.ts";
import type { Window } from "../../../domain/time.ts";
import type { Mapping } from "../../../domain/values.ts";
import { inChunks } from "../../../zabbix/bulk.ts";
import type { Context } from "../../../zabbix/context.ts";
import { likelyValues } from "../../../zabbix/series.ts";
import { itemsPerRequest } from "../many-values.ts";
import { type Change, canJudge, changeOf, holdValues, rankOf } from "../model/change.ts";
import { earlierDays, isRoutine } from "../model/routine.ts";
import { candidatesAmong } from "./candidates.ts";
import { valuesBefore } from "./earlier-values.ts";
import type { Item, Periods } from "./scope.ts";
import { readHours, readHoursAhead, readPoints } from "./values.ts";

const MOST_CHECKED_FOR_ROUTINE = 300;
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

/** Undefined for an item with too few values to say. */
type Judgement = NumericFinding | "unchanged" | undefined;

async function judge(
  context: Context,
  items: Item[],
  { baseline, window }: Periods,
  lane?: string,
): Promise<Judgement[]> {
  const span = { from: baseline.from, to: window.to };
  const query = {
    output: ["itemid"],
    itemids: items.map(({ itemid }) => itemid),
    webitems: true,
    selectPreprocessing: ["type"],
    selectValueMap: ["mappings"],
  } as const;
  const [values, details] = await Promise.all([
    readPoints(context, items, span, { lane }),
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
  const needsEarlier = (points: Point[]): boolean =>
    (points.at(-1)?.clock ?? 0) >= window.from &&
    (points[0] as Point).clock > (baseline.from + baseline.to) / 2;
  const unanchored = described.filter(
    ({ measurable, points }) => measurable.discardsUnchanged && needsEarlier(points),
  );
  const earlier = await valuesBefore(
    context,
    unanchored.map(({ item }) => item),
    baseline.from,
    lane,
  );

  return described.map(({ item, mappings, measurable, points: stored }) => {
    const anchor = earlier.get(item.itemid);
    const points = anchor
      ? [{ clock: baseline.from, value: Number(anchor.value) }, ...stored]
      : stored;
    const change = changeOf(measurable, points, baseline, window);
    if (change) {
      const drawn = measurable.discardsUnchanged ? holdValues(points, span, window) : points;
      return { item, change, points: drawn, mappings };
    }
    const isSteady = measurable.discardsUnchanged && stored.length === 0;
    return isSteady || canJudge(measurable, points, window) ? "unchanged" : undefined;
  });
}

async function routineAmong(
  context: Context,
  findings: NumericFinding[],
  days: Window[],
  ahead?: Map<string, Sample[]>,
): Promise<Set<Finding>> {
  const suspects = findings
    .filter(({ change }) => !["silent", "restarted"].includes(change.kind))
    .slice(0, MOST_CHECKED_FOR_ROUTINE);
  const items = suspects.map(({ item }) => item);
  const hours = await context.optional(
    "the earlier days, to tell what is routine",
    readHours(context, items, days, ahead),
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
  const { candidates, calm } = await candidatesAmong(context, items, periods);
  const size = itemsPerRequest(
    candidates.length,
    likelyValues({ from: periods.baseline.from, to: periods.window.to }),
  );
  const days = earlierDays(periods.window);
  const [judged, ahead] = await Promise.all([
    inChunks(context, "history", candidates, size, (chunk, lane = "history") =>
      judge(context, chunk, periods, lane),
    ),
    readHoursAhead(context, candidates, days),
  ]);
  const found = judged.filter((one) => typeof one === "object").sort(byRank);
  if (found.length > candidates.length / 2 && candidates.length < items.length) {
    context.warn(
      `So much moved that only the likeliest ${plural(candidates.length, "item")} were read in full.`,
    );
  }
  const routine = await routineAmong(context, found, days, ahead);
  return {
    findings: found.filter((finding) => !routine.has(finding)),
    routine: [...routine],
    compared: calm + judged.filter((one) => one !== undefined).length,
  };
}
