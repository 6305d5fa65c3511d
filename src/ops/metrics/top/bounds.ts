import { invalid } from "../../../core/errors.ts";
import { parseDuration } from "../../../domain/time.ts";
import type { Figures } from "./verdicts.ts";

const QUANTITY = /^(-?\d+(?:\.\d+)?(?:e[-+]?\d+)?) ?(?:([KMGT])B?|%)?$/;
const MILLISECONDS = /^[\d.]+ ?ms$/;
const PREFIXES = ["", "K", "M", "G", "T"];

/**
 * How far some figures are over a bound: on the value, with Zabbix's suffixes, or as a duration on
 * the time that a forecast leaves.
 */
function excessOver(bound: string, units: string, isForecast: boolean): (of: Figures) => number {
  if (/[smhdw]$/.test(bound) && (isForecast || units === "s" || units === "uptime")) {
    const seconds = MILLISECONDS.test(bound)
      ? Number.parseFloat(bound) / 1000
      : parseDuration(bound);
    return ({ value, seconds_to_full = value }) => seconds_to_full - seconds;
  }
  const [, amount, prefix = ""] = QUANTITY.exec(bound) ?? [];
  if (amount === undefined) {
    throw invalid(
      `'${bound}' is not a number`,
      "write a bound such as 90 or 1.5G; a time such as 7d suits a forecast",
    );
  }
  const base = units === "B" || units === "Bps" ? 1024 : 1000;
  const limit = Number(amount) * base ** PREFIXES.indexOf(prefix);
  return ({ value }) => value - limit;
}

export function withinBounds(
  { above, below }: { above?: string; below?: string },
  units: string,
  isForecast: boolean,
): (figures: Figures) => boolean {
  const overFloor = above === undefined ? () => 1 : excessOver(above, units, isForecast);
  const overCeiling = below === undefined ? () => -1 : excessOver(below, units, isForecast);
  return (figures) => overFloor(figures) > 0 && overCeiling(figures) < 0;
}
