import { drawPng } from "../../../chart/png.ts";
import type { Panel } from "../../../chart/svg.ts";
import { LINE_COLOURS } from "../../../chart/svg-parts.ts";
import { uniqueBy } from "../../../core/collections.ts";
import type { Window } from "../../../domain/time.ts";
import type { Context } from "../../../zabbix/context.ts";
import { type ProblemPeriod, problemPeriods } from "../../../zabbix/outages.ts";
import { type Chart, chartsOf, middleOfHour } from "./charts.ts";
import type { Subject } from "./subjects.ts";

type ProblemsOf = (itemid: string) => ProblemPeriod[];

/** The problems of each item's triggers. */
async function problemsByItem(
  context: Context,
  itemids: string[],
  window: Window,
): Promise<ProblemsOf> {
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

function summaryOf({ measured, window }: Subject): Panel["summary"] {
  const { min, avg, max, peak_at = "", peak_in_hour } = measured.summary;
  if (min === null || avg === null || max === null) return undefined;
  const clock = Date.parse(peak_at) / 1000;
  const peakAt = peak_in_hour ? middleOfHour(clock, window) : clock;
  return { min, avg, max, peakAt, isPeakExact: !peak_in_hour };
}

function panelOf({ title, plot, subjects }: Chart, problemsOf: ProblemsOf | null): Panel {
  const problems = subjects.flatMap(({ item }) => problemsOf?.(item.itemid) ?? []);
  return {
    ...plot,
    title,
    summary: subjects.length === 1 ? summaryOf(subjects[0] as Subject) : undefined,
    problems: uniqueBy(problems, "eventid").map((one) => ({
      ...one,
      to: one.to ?? plot.window.to,
    })),
  };
}

export async function drawHistory(
  context: Context,
  title: string,
  subjects: Subject[],
  window: Window,
): Promise<Uint8Array> {
  const itemids = subjects.map(({ item }) => item.itemid);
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
    panels: chartsOf(subjects, LINE_COLOURS.length).map((chart) => panelOf(chart, problemsOf)),
  });
}
