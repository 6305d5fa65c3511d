import { Failure, invalid } from "../../core/errors.ts";
import { paginate } from "../../core/paging.ts";
import { choice, flag, group, optional, paging, text, window } from "../../core/params.ts";
import { MINUTE } from "../../domain/calendar.ts";
import { rfc3339 } from "../../domain/time.ts";
import { isNumeric } from "../../domain/values.ts";
import type { Context } from "../../zabbix/context.ts";
import { showItem } from "../../zabbix/items.ts";
import { defineRead } from "../define.ts";
import { boundedWindow } from "../scope.ts";
import { warnOfLimitedSight } from "../sight.ts";
import { hostFields, hostsOf } from "./hosts.ts";
import { capacityOf } from "./model/capacity.ts";
import { chooseMetric, type Item, matchingItems } from "./one-metric.ts";
import { withinBounds } from "./top/bounds.ts";
import { RANKINGS, tidy } from "./top/rankings.ts";
import { warnOfUnranked } from "./top/verdicts.ts";
import { viewTop } from "./top/view.ts";

async function chooseItems(
  context: Context,
  input: { search: string; host?: string; group?: string; units?: string },
  by: keyof typeof RANKINGS,
): Promise<Item[]> {
  const { search, host = "*", units } = input;
  const found = await matchingItems(context, input, { remembers: by === "last" });
  const numeric = found.filter(({ item }) => isNumeric(item));
  if (numeric.length === 0) {
    throw new Failure("NOT_FOUND", `no numeric item matches '${search}'`, {
      suggestion: (suggest) => `${suggest("metrics.history", { host, search })} shows text`,
    });
  }
  const suits = by === "time-to-full" ? capacityOf : undefined;
  return chooseMetric(context, numeric, { search, units, takesUnits: true, verb: "Ranked", suits });
}

export const metricsTop = defineRead({
  name: "metrics.top",
  tool: "zabbix_metrics_top",
  summary: "Rank one metric across hosts, or forecast when it is full",
  input: {
    search: text("Words of an item name or key"),
    host: optional(text("Host or pattern")),
    group,
    by: optional(choice("Default last", Object.keys(RANKINGS) as (keyof typeof RANKINGS)[])),
    ...window(""),
    last: optional(text("Window (1h; time-to-full 4d)")),
    above: optional(text("Such as 90 or 2G")),
    below: optional(text("For time-to-full also 7d")),
    ascending: flag("Lowest first"),
    units: optional(text("If the items' differ")),
    ...paging,
  },
  positional: ["search"],
  examples: {
    "The busiest CPUs today": { search: "CPU utilization", by: "avg", last: "24h", limit: 10 },
    "Disks that fill within a month": {
      search: "disk space",
      by: "time-to-full",
      below: "30d",
    },
  },
  async run(input, context) {
    const by = input.by ?? "last";
    const isForecast = by === "time-to-full";
    const span = boundedWindow(input, RANKINGS[by].defaultLast, context);
    if ((by === "last" || isForecast) && span.to < context.now - MINUTE) {
      throw invalid(
        `by ${by} is about the present, and this window has ended`,
        "give by avg, max or change",
      );
    }
    const usesDefaultWindow = (input.last ?? input.from ?? input.period) === undefined;
    const items = await chooseItems(context, input, by);
    const isWithinBounds = withinBounds(input, (items[0] as Item).units, isForecast);
    const [verdicts, hosts] = await Promise.all([
      RANKINGS[by].rank(context, items, span, usesDefaultWindow),
      hostsOf(context, items),
      warnOfLimitedSight(context),
    ]);
    warnOfUnranked(context, verdicts);

    const ranked = verdicts
      .filter((verdict) => "figures" in verdict)
      .filter(({ figures }) => isWithinBounds(figures));
    // The soonest to fill always comes first, and that is also the ascending order.
    const { rows, page } = paginate(ranked, input, ({ item, figures }) => [
      figures.seconds_to_full ?? (input.ascending ? figures.value : -figures.value),
      Number(item.itemid),
    ]);
    const data = rows.map(({ item, figures }) => ({
      ...hostFields(hosts.get(item.hostid)),
      ...showItem(context, item),
      ...figures,
      value: by === "last" || by === "max" ? figures.value : tidy(figures.value),
      units: item.units || undefined,
    }));
    return { data, page, window: { from: rfc3339(span.from), to: rfc3339(span.to) } };
  },
  view: viewTop,
});
