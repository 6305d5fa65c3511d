// A backtest as a chart: the item's values, the thresholds, and both sets of problems.
import { blanksIn, PICTURE_POINTS, type Plot } from "../../../chart/plot.ts";
import { itemName } from "../../../domain/item-names.ts";
import { showMacros } from "../../../domain/macros.ts";
import { bucket, summarise } from "../../../domain/series.ts";
import { lengthOf } from "../../../domain/time.ts";
import { formatUnits } from "../../../domain/values.ts";
import { constantOf } from "../model/bind.ts";
import { comparisonsIn, keepsItemScale } from "../model/conditions.ts";
import { holdsNumbers, type StoredHistory, samplesOf } from "../model/history.ts";
import type { Problem } from "../model/problems.ts";
import type { Item } from "../model/trigger.ts";
import { attempt, CannotReplay } from "../model/values.ts";
import { isMasked, type Variant } from "../model/variant.ts";
import type { Findings } from "../queries/evidence.ts";
import type { Outcome, Trial } from "./trial.ts";

export interface Drawing {
  plot: Plot & { title: string };
  summary: ReturnType<typeof summarise>;
}

/** The constant limits that a variant sets on items' values, those with a direction first. */
function limitsOf(variant: Variant | CannotReplay | undefined): { item: Item; value: number }[] {
  if (!variant || variant instanceof CannotReplay) return [];
  return comparisonsIn(variant.rule.problem)
    .sort((a, b) => Math.abs(b.direction) - Math.abs(a.direction))
    .flatMap(({ measure, limit }) => {
      if (!keepsItemScale(measure)) return [];
      if (!("text" in limit) || isMasked(limit.text, variant.macros)) return [];
      const value = attempt(() => constantOf(limit, variant));
      return typeof value === "number" ? { item: variant.itemOf(measure.item), value } : [];
    });
}

function levelsOf({ tried, standing }: Trial, item: Item): Plot["levels"] {
  const [next, now] = [tried, standing].map(
    (variant) => limitsOf(variant).find((limit) => limit.item.itemid === item.itemid)?.value,
  );
  const level = (word: string, value: number | undefined) =>
    value === undefined ? [] : [{ value, label: `${word} ${formatUnits(value, item.units)}` }];
  if (now === undefined || now === next) return level("threshold", next);
  return [...level("now", now), ...level("tried", next)];
}

/** Undefined if the trigger has no numeric item. */
export function drawingOf(trial: Trial, findings: Findings, outcome: Outcome): Drawing | undefined {
  const { tried } = trial;
  if (tried instanceof CannotReplay) return undefined;
  const historyOf = ({ itemid }: Item): StoredHistory | undefined => findings.histories.get(itemid);
  const item = [...limitsOf(tried).map((limit) => limit.item), ...tried.items].find((candidate) => {
    const history = historyOf(candidate);
    return history && holdsNumbers(history);
  });
  if (!item) return undefined;
  const { window, recorded, replayed } = outcome;
  const samples = samplesOf(historyOf(item) as StoredHistory, window);
  if (samples.length === 0) return undefined;
  const strip = (word: string, problems: Problem[] | undefined) => {
    if (!problems) return [];
    const spans = problems.map(({ from, to = window.to }) => ({ from, to }));
    return [{ label: `${word} ${problems.length}`, spans }];
  };
  const plot = {
    title: showMacros(itemName(item), tried.macros),
    window,
    units: item.units,
    points: bucket(samples, window, PICTURE_POINTS),
    gaps: blanksIn(samples, new Set(), lengthOf(window) / PICTURE_POINTS),
    levels: levelsOf(trial, item),
    strips: [
      ...strip("recorded", recorded),
      ...strip("replayed", replayed instanceof CannotReplay ? undefined : replayed.problems),
    ],
  };
  return { plot, summary: summarise(samples) };
}
