import { PICTURE_POINTS } from "../../chart/plot.ts";
import { drawPng } from "../../chart/png.ts";
import type { Panel } from "../../chart/svg.ts";
import { HOUR } from "../../domain/calendar.ts";
import { bucket } from "../../domain/series.ts";
import type { Window } from "../../domain/time.ts";
import type { Context } from "../../zabbix/context.ts";
import { type ProblemPeriod, problemPeriods } from "../../zabbix/outages.ts";
import type { Measurement } from "./history-measure.ts";

export interface Subject extends Measurement {
  itemid: string;
  name: string;
  units: string;
}

/** The problems of each item's triggers. */
async function problemsByItem(
  context: Context,
  itemids: string[],
  window: Window,
): Promise<(itemid: string) => ProblemPeriod[]> {
  const triggers = await context.zabbix.get("trigger", {
    output: ["triggerid"],
    itemids,
    selectItems: ["itemid"],
  });
  const objectids = triggers.map(({ triggerid }) => triggerid);
  const periods = objectids.length > 0 ? await problemPeriods(context, { objectids }, window) : [];
  const byTrigger = Map.groupBy(periods, ({ objectid }) => objectid);
  return (itemid) =>
    triggers
      .filter(({ items }) => items.some((item) => item.itemid === itemid))
      .flatMap(({ triggerid }) => byTrigger.get(triggerid) ?? []);
}

function panelOf(
  { name, units, measured, detail }: Subject,
  window: Window,
  problems: ProblemPeriod[],
): Panel {
  const { min, avg, max, peak_at = "", peak_in_hour } = measured.summary;
  // A trend stands for a whole hour, and so is drawn at its middle.
  const middle = (clock: number): number => Math.min(window.to, clock + HOUR / 2);
  const samples = detail?.series.samples.map((sample) =>
    detail.series.trendHours.has(sample.clock)
      ? { ...sample, clock: middle(sample.clock) }
      : sample,
  );
  const peakAt = Date.parse(peak_at) / 1000;
  const peak = { peakAt: peak_in_hour ? middle(peakAt) : peakAt, isPeakExact: !peak_in_hour };
  return {
    title: name,
    window,
    units,
    points: bucket(samples ?? [], window, PICTURE_POINTS),
    gaps: detail?.gaps ?? [],
    summary: min === null || avg === null || max === null ? undefined : { min, avg, max, ...peak },
    problems: problems.map((problem) => ({ ...problem, to: problem.to ?? window.to })),
  };
}

export async function drawHistory(
  context: Context,
  title: string,
  subjects: Subject[],
  window: Window,
): Promise<Uint8Array> {
  const itemids = subjects.map(({ itemid }) => itemid);
  const problemsOf = await context.optional(
    "the problems for the chart",
    problemsByItem(context, itemids, window),
  );
  const limited = (await context.zabbix.seesEverything())
    ? undefined
    : "Only problems that this token may see are shaded.";
  return drawPng({
    title,
    window,
    zone: context.zone,
    note: problemsOf ? limited : "Problems could not be read, so none are shaded.",
    panels: subjects.map((subject) => panelOf(subject, window, problemsOf?.(subject.itemid) ?? [])),
  });
}
