import { abridge, indexBy, plural, unique } from "../../core/collections.ts";
import { flag, group, id, optional, text, whole, window } from "../../core/params.ts";
import { itemName } from "../../domain/item-names.ts";
import { formatDuration, lengthOf, rfc3339, zabbixSeconds } from "../../domain/time.ts";
import { isNumeric } from "../../domain/values.ts";
import type { Context } from "../../zabbix/context.ts";
import { defineRead } from "../define.ts";
import { configurationRows } from "./changed/configuration.ts";
import { byRank, type NumericChanges, numericChanges } from "./changed/numbers.ts";
import { plotOf, shownSpan } from "./changed/plots.ts";
import { rowOf, storiesOf } from "./changed/rows.ts";
import { DEFAULT_LAST, itemsIn, type Periods, periodsOf, scopeOf } from "./changed/scope.ts";
import { textChanges } from "./changed/texts.ts";
import { type ShownRow, viewChanges } from "./changed/view.ts";
import { hostFields, hostsOf } from "./hosts.ts";

const DEFAULT_ROWS = 10;
/** Configuration changes come last, and keep up to this share of the rows for themselves. */
const CONFIGURATION_SHARE = 0.3;

function explain(
  context: Context,
  { routine, compared }: NumericChanges,
  counts: { numeric: number; found: number },
  { baseline }: Periods,
): void {
  const before = `the ${formatDuration(lengthOf(baseline) + 1)} before`;
  if (compared === 0 && counts.numeric > 0)
    context.incomplete(
      `No numeric item has values enough, in the window and ${before}, to compare.`,
    );
  else if (compared < counts.numeric)
    context.warn(`Too few values to compare: ${plural(counts.numeric - compared, "item")}.`);
  if (compared > 0 && counts.found === 0)
    context.warn(`Nothing stands out among ${plural(compared, "item")}, against ${before}.`);
  const usual = unique(storiesOf(routine).map(({ lead }) => itemName(lead.item)));
  if (usual.length > 0)
    context.warn(`Left out, as they do the same at this time on most days: ${abridge(usual, 5)}.`);
}

export const metricsChanged = defineRead({
  name: "metrics.changed",
  tool: "zabbix_metrics_changed",
  summary: "Rank what changed around an event, or on hosts in a window",
  details: "Shows what moved and since when, not the cause.",
  input: {
    event: optional(id("Sets the window and the hosts")),
    host: optional(text("Host or pattern")),
    group,
    search: optional(text("Words of an item name or key")),
    ...window(DEFAULT_LAST),
    baseline: optional(text("Length before the window (default 4h, or 4 windows)")),
    limit: optional(whole(`Rows to return (default ${DEFAULT_ROWS})`, 1, 500)),
    chart: flag("Add a PNG"),
  },
  image: "chart",
  examples: {
    "Around a problem": { event: "4711" },
    "A group, in the last quarter of an hour": { group: "Databases", last: "15m" },
  },
  async run(input, context) {
    // A bad window is refused before Zabbix is asked anything.
    if (input.event === undefined) periodsOf(input, context);
    const { scope, eventClock } = await scopeOf(context, input);
    const periods = periodsOf(input, context, eventClock);

    async function readChanges() {
      const all = await itemsIn(context, scope, input.search);
      const items = all.filter(({ history }) => zabbixSeconds(history) !== 0);
      const numeric = items.filter(isNumeric);
      const [numbers, texts, hosts] = await Promise.all([
        numericChanges(context, numeric, periods),
        context.optional("the text items", textChanges(context, items, periods)),
        hostsOf(context, items),
      ]);
      const findings = [...numbers.findings, ...(texts ?? [])].sort(byRank);
      explain(context, numbers, { numeric: numeric.length, found: findings.length }, periods);
      return { stories: storiesOf(findings), hosts };
    }
    const [{ stories, hosts }, configured] = await Promise.all([
      readChanges(),
      context.optional(
        "the configuration changes",
        configurationRows(context, scope, periods.window),
      ),
    ]);

    const limit = input.limit ?? DEFAULT_ROWS;
    const kept = Math.min(configured?.length ?? 0, Math.floor(limit * CONFIGURATION_SHARE));
    const shown = stories.slice(0, limit - kept);
    const rows = shown.map((story) => rowOf(context, story, hosts.get(story.lead.item.hostid)));
    const byName = indexBy([...hosts.values()], "name");
    const reconfigured = (configured ?? []).map((row) => {
      const host = byName.get(row.host ?? "");
      return { ...row, ...(host && hostFields(host)) };
    });
    const data: ShownRow[] = [...rows, ...reconfigured].slice(0, limit);
    const total = stories.length + (configured?.length ?? 0);

    const span = shownSpan(periods);
    const withPlots = (): ShownRow[] =>
      data.map((row, index) => ({ ...row, plot: shown[index] && plotOf(shown[index].lead, span) }));
    const picture = input.chart ? await import("./changed/picture.ts") : undefined;
    return {
      image: await picture?.drawChanges(context, withPlots(), span),
      data,
      page: { total, limit, keys: data.map(() => []), more: total > data.length },
      window: { from: rfc3339(periods.window.from), to: rfc3339(periods.window.to) },
      forView: withPlots,
    };
  },
  view: viewChanges,
});
