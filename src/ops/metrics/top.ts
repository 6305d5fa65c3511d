import { indexBy, plural, unique } from "../../core/collections.ts";
import { Failure, invalid } from "../../core/errors.ts";
import { paginate } from "../../core/paging.ts";
import { choice, flag, group, optional, paging, text } from "../../core/params.ts";
import { parseDuration, rfc3339 } from "../../domain/time.ts";
import { formatUnits, isNumeric } from "../../domain/values.ts";
import { rowsById } from "../../zabbix/bulk.ts";
import { showItem } from "../../zabbix/items.ts";
import { HOST_NAMES } from "../../zabbix/lookups.ts";
import { defineRead } from "../define.ts";
import { boundedWindow } from "../scope.ts";
import { duration, warnOfLimitedSight } from "../wording.ts";
import { hostFields, visibleName } from "./hosts.ts";
import { capacityOf } from "./model/capacity.ts";
import { chooseMetric, type Item, matchingItems } from "./one-metric.ts";
import { ageCell } from "./stamps.ts";
import { type Figures, RANKINGS, tidy, warnOfUnranked } from "./top/rankings.ts";

/** A bound on the value, with Zabbix's suffixes; or, as a duration, on the time that a forecast leaves. */
function parseBound(
  bound: string,
  units: string,
  isForecast: boolean,
): (figures: Figures) => number {
  if (/[smhdw]$/.test(bound) && (isForecast || units === "s" || units === "uptime")) {
    const seconds = /^[\d.]+ ?ms$/.test(bound)
      ? Number.parseFloat(bound) / 1000
      : parseDuration(bound);
    return ({ value, seconds_to_full = value }) => seconds_to_full - seconds;
  }
  const [, amount, prefix] =
    /^(-?\d+(?:\.\d+)?(?:e[-+]?\d+)?) ?(?:([KMGT])B?|%)?$/.exec(bound) ?? [];
  if (amount === undefined)
    throw invalid(
      `'${bound}' is not a number`,
      "write a bound such as 90 or 1.5G; a time such as 7d suits a forecast",
    );
  const limit =
    Number(amount) *
    (/^(B|Bps)$/.test(units) ? 1024 : 1000) ** (prefix ? "KMGT".indexOf(prefix) + 1 : 0);
  return ({ value }) => value - limit;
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
      search: "vfs.fs.*pused]",
      by: "time-to-full",
      below: "30d",
    },
  },
  async run(input, context) {
    const by = input.by ?? "last";
    const isForecast = by === "time-to-full";
    const span = boundedWindow(input, RANKINGS[by].defaultLast, context);
    const matches = await matchingItems(context, input);
    const numeric = matches.filter(({ item }) => isNumeric(item));
    if (numeric.length === 0) {
      throw new Failure("NOT_FOUND", `no numeric item matches '${input.search}'`, {
        suggestion: (suggest) =>
          `${suggest("metrics.history", { host: input.host ?? "*", search: input.search })} shows text`,
      });
    }
    const suits = isForecast ? capacityOf : undefined;
    const items = chooseMetric(context, numeric, {
      ...input,
      verb: "Ranked",
      takesUnits: true,
      suits,
    });
    const { units } = items[0] as Item;
    const [overAbove, overBelow] = [input.above, input.below].map((bound) =>
      bound === undefined ? undefined : parseBound(bound, units, isForecast),
    );
    const [verdicts] = await Promise.all([
      RANKINGS[by].rank(context, items, span, input.last === undefined),
      warnOfLimitedSight(context),
    ]);
    warnOfUnranked(context, verdicts);

    const ranked = verdicts
      .filter((verdict) => "figures" in verdict)
      .filter(({ figures }) => (overAbove?.(figures) ?? 1) > 0 && (overBelow?.(figures) ?? -1) < 0);
    // The soonest to fill always comes first, and that is also the ascending order.
    const { rows, page } = paginate(ranked, input, ({ item, figures }) => [
      figures.seconds_to_full ?? (input.ascending ? figures.value : -figures.value),
      Number(item.itemid),
    ]);
    const hostids = unique(rows.map(({ item }) => item.hostid));
    const hosts = indexBy(
      await rowsById(context, "host", hostids, { output: HOST_NAMES }),
      "hostid",
    );
    const hostOf = ({ hostid }: Item) => {
      const host = hosts.get(hostid);
      return host ? hostFields(host) : { host: null };
    };
    const data = rows.map(({ item, figures }) => ({
      ...hostOf(item),
      ...showItem(context, item),
      ...figures,
      value: by === "last" || by === "max" ? figures.value : tidy(figures.value),
      units: item.units || undefined,
    }));
    return { data, page, window: { from: rfc3339(span.from), to: rfc3339(span.to) } };
  },
  view(rows, ui) {
    const show = (value: number | undefined, units = ""): string =>
      value === undefined ? "" : formatUnits(value, units);
    const signed = (value: number | undefined, units?: string): string =>
      (value && value > 0 ? "+" : "") + show(value, units);
    const fitText = ({ quality, r2, basis, cleanups }: NonNullable<Figures["fit"]>): string =>
      [
        `${quality} (R² ${r2})`,
        basis !== "window" && basis,
        cleanups && plural(cleanups, "clean-up"),
      ]
        .filter(Boolean)
        .join(", ");
    return [
      ui.table(rows, {
        Host: visibleName,
        Item: (row) => row.name,
        Value: (row) => row.current === undefined && ui.paint("bold", show(row.value, row.units)),
        Age: (row) => row.timestamp && ui.paint("dim", ageCell(ui, row.timestamp, row)),
        "Data from": (row) => row.data_from && ui.time(row.data_from),
        Change: (row) =>
          row.current !== undefined && ui.paint("bold", signed(row.value, row.units)),
        Before: (row) => show(row.previous, row.units),
        Now: (row) => show(row.current, row.units),
        Relative: (row) => signed(row.change_percent, "%"),
        "Full in": ({ seconds_to_full: seconds }) =>
          seconds === 0 ? ui.paint("red", "now") : duration(seconds),
        "Per day": (row) => signed(row.per_day, row.units),
        Fit: (row) => row.fit && ui.paint("dim", fitText(row.fit)),
      }) || "No items to rank.",
    ];
  },
});
