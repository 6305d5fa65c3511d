import { PICTURE_POINTS } from "../../chart/plot.ts";
import { abridge, unique } from "../../core/collections.ts";
import { invalid } from "../../core/errors.ts";
import { flag, group, optional, text, whole, window } from "../../core/params.ts";
import { MINUTE, wallText } from "../../domain/calendar.ts";
import { parseLast, resolveWindow } from "../../domain/instants.ts";
import { itemName } from "../../domain/item-names.ts";
import type { MacroLookup } from "../../domain/macros.ts";
import type { Window } from "../../domain/time.ts";
import { isNumeric } from "../../domain/values.ts";
import { scheduleZone } from "../../zabbix/clock.ts";
import type { Context } from "../../zabbix/context.ts";
import { type FoundItem, showItem } from "../../zabbix/items.ts";
import { loadMacros } from "../../zabbix/macros.ts";
import { defineRead } from "../define.ts";
import { hostTitle } from "../views.ts";
import { chooseItems, type HostItem, namesSeveralHosts } from "./history/items.ts";
import { periodOf, type Request } from "./history/measure.ts";
import { comparedOf, readSubject, type Subject } from "./history/subjects.ts";
import { type History, viewHistory, withPlots } from "./history/view.ts";
import { hostFields, visibleName } from "./hosts.ts";

const DEFAULT_LAST = "1h";
const DEFAULT_POINTS = 30;
/** By default many series share this many points, so that the answer needs no cutting. */
const POINTS_IN_ALL = 240;
const MAX_POINTS = 500;
const SERIES_PER_REQUEST = 5;

/** The web UI's graph of the numeric items, or else its list of the first item's values. */
function historyLink(
  context: Context,
  items: FoundItem[],
  { from, to }: Window,
  endsNow: boolean,
): string {
  const numeric = items.filter(isNumeric);
  const shown = numeric.length > 0 ? numeric : items.slice(0, 1);
  // The page refuses a shorter period, and reads dates in its own zone, probably the server's.
  const length = Math.max(MINUTE, to - from);
  const zone = scheduleZone(context);
  return context.link("history.php", {
    action: ["showvalues", "showgraph"][numeric.length] ?? "batchgraph",
    ...Object.fromEntries(shown.map(({ itemid }, index) => [`itemids[${index}]`, itemid])),
    from: endsNow ? `now-${Math.ceil(length / MINUTE)}m` : wallText(to - length, zone),
    to: endsNow ? "now" : wallText(to, zone),
  });
}

function readSubjects(
  context: Context,
  chosen: HostItem[],
  asked: Pick<Request, "window" | "contains"> & { limit?: number; chart?: boolean },
  shift?: number,
): Promise<Subject[]> {
  const windows = shift ? 2 : 1;
  const among = chosen.length * windows;
  const limit = asked.limit ?? Math.min(DEFAULT_POINTS, Math.floor(POINTS_IN_ALL / among));
  const request: Request = {
    ...asked,
    limit,
    among,
    points: Math.max(limit, asked.chart ? PICTURE_POINTS : 0),
    onLongRead: (values) => context.progress(`Reading a history of ${values} values`),
  };
  const reads = chosen.map((one, index) => {
    const batch = Math.floor((index * windows) / SERIES_PER_REQUEST);
    const lane = batch === 0 ? undefined : `items ${batch}`;
    return readSubject(context, one, { ...request, lane }, shift);
  });
  return Promise.all(reads);
}

function warnOf(context: Context, subjects: Subject[], titles: string[]): void {
  for (const [index, { cautions, earlier }] of subjects.entries()) {
    const title = titles[index];
    for (const caution of cautions) context.warn(`${title}: ${caution}.`);
    for (const caution of earlier?.cautions ?? []) context.warn(`${title}, earlier: ${caution}.`);
  }
  const warnWhere = (sentence: string, holds: (subject: Subject) => unknown): void => {
    const names = titles.filter((_, index) => holds(subjects[index] as Subject));
    if (names.length > 0) context.warn(`${sentence}: ${abridge(names)}.`);
  };
  warnWhere("Values cover only part of the window for", ({ fallsShort }) => fallsShort);
  warnWhere(
    "Values cover only part of the earlier window, or none, for",
    ({ earlier }) => earlier?.fallsShort || earlier?.measured.summary.count === 0,
  );
}

/** Before 7.0, Zabbix leaves the macros in an item's name to its reader. */
async function nameMacros(context: Context, chosen: HostItem[]): Promise<MacroLookup | undefined> {
  const hostids = unique(chosen.map(({ host }) => host.hostid));
  if (hostids.length > 1) return undefined;
  const names = chosen.map(({ item }) => itemName(item));
  const macros = loadMacros(context.zabbix, hostids, names);
  return (await context.optional("the macros in item names", macros)) ?? undefined;
}

export const metricsHistory = defineRead({
  name: "metrics.history",
  tool: "zabbix_metrics_history",
  summary: "Metrics or logs over time, for a host or across hosts",
  details: "The summary covers the whole window; points keep spikes.",
  input: {
    host: optional(text("Host, or a pattern for one metric on several")),
    search: optional(text("Words of an item name or key")),
    group,
    ...window(DEFAULT_LAST),
    compare: optional(text("Also the window this much earlier, such as 7d")),
    contains: optional(text("Only log or text values with this")),
    items: optional(whole("Most items (default 5, or 10 across hosts)", 1, 20)),
    limit: optional(whole(`Points for each item (default ${DEFAULT_POINTS})`, 1, MAX_POINTS)),
    chart: flag("Add a PNG"),
  },
  positional: ["host", "search"],
  image: "chart",
  examples: {
    "CPU over the last day": { host: "web1", search: "CPU", last: "24h" },
    "A picture, with problems shaded": { host: "web1", search: "CPU", last: "7d", chart: true },
    "Several hosts on one chart": { host: "web*", search: "CPU", last: "24h" },
    "Today against a week ago": { host: "web1", search: "CPU", period: "today", compare: "7d" },
    "Search a log": { host: "db1", search: "log", contains: "deadlock", last: "7d" },
  },
  async run(input, context) {
    // A bad window is refused before Zabbix is asked anything, its time included.
    const { from } = resolveWindow(input, DEFAULT_LAST, context.now, context.zone);
    const shift = input.compare === undefined ? undefined : parseLast(input.compare);
    if (shift && shift > from) throw invalid("compare reaches back before 1970", "use 7d, say");
    const chosen = await chooseItems(context, input);
    const span = resolveWindow(input, DEFAULT_LAST, context.now, context.zone);
    const { limit, chart, contains } = input;
    const [macros, subjects] = await Promise.all([
      nameMacros(context, chosen),
      readSubjects(context, chosen, { window: span, limit, chart, contains }, shift),
    ]);

    const sole = namesSeveralHosts(input) ? undefined : chosen[0]?.host;
    const series = subjects.map((subject) => ({
      ...(!sole && hostFields(subject.host)),
      ...showItem(context, subject.item, macros),
      units: subject.item.units || undefined,
      ...subject.measured,
      last_before: subject.before,
      compared: comparedOf(subject),
    }));
    const titles = series.map((row) => (sole ? row.name : `${visibleName(row)}: ${row.name}`));
    warnOf(context, subjects, titles);
    const items = chosen.map(({ item }) => item);
    const url = historyLink(context, items, span, !input.from && !input.to && !input.period);
    const data: History = {
      ...(sole && hostFields(sole)),
      ...periodOf(span),
      contains,
      series,
      url,
    };
    const answer = { data, forView: () => withPlots(data, subjects) };
    if (!chart) return answer;

    const numeric = subjects.filter(({ item }) => isNumeric(item));
    if (numeric.length === 0) {
      context.warn("There is no chart, because no numeric item matches.");
      return answer;
    }
    const { drawHistory } = await import("./history/picture.ts");
    const title = sole ? hostTitle(sole) : (input.group ?? input.host ?? "");
    return { ...answer, image: await drawHistory(context, title, numeric, span) };
  },
  view: viewHistory,
});
