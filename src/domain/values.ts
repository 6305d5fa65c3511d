import { UNSIGNED } from "./codes.ts";
import { regexFinds } from "./patterns.ts";
import { formatDuration, rfc3339 } from "./time.ts";

export interface Mapping {
  type: string;
  value: string;
  newvalue: string;
}

const PREFIXES = ["", "K", "M", "G", "T", "P", "E", "Z", "Y"];
const UNSCALED = ["", "%", "ms", "rpm", "RPM"];
const YEAR_10000 = 253_402_300_800;
const NUMBER = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i;
const RANGE = /^(-?[\d.]+(?:e[-+]?\d+)?)[a-z]?(?:-(-?[\d.]+(?:e[-+]?\d+)?)[a-z]?)?$/i;

const toNumber = (text: string): number => (NUMBER.test(text.trim()) ? Number(text) : Number.NaN);

/**
 * Below 1, `decimals` counts from the first significant digit, so that a small value never shows as
 * 0.
 */
const rounded = (value: number, decimals: number): number =>
  Number(Math.abs(value) < 1 ? value.toPrecision(decimals) : value.toFixed(decimals));

function formatSeconds(seconds: number): string {
  if (seconds === 0 || Math.abs(seconds) >= 60) return formatDuration(seconds);
  return Math.abs(seconds) < 1 ? `${rounded(seconds * 1000, 2)}ms` : `${rounded(seconds, 2)}s`;
}

function formatInstant(clock: number): string | undefined {
  if (clock === 0) return "never";
  return clock > 0 && clock < YEAR_10000 ? rfc3339(clock) : undefined;
}

function withPrefix(number: number, units: string): string {
  const base = units === "B" || units === "Bps" ? 1024 : 1000;
  const scaled = (power: number): number => rounded(number / base ** power, power ? 2 : 4);
  let power = 0;
  while (power < PREFIXES.length - 1 && Math.abs(scaled(power)) >= base) power++;
  return `${scaled(power)} ${PREFIXES[power]}${units}`;
}

/** A value with its item's units, scaled and rounded by the rules of the Zabbix UI. */
export function formatUnits(value: number | string, units: string): string {
  const number = typeof value === "number" ? value : toNumber(value);
  if (!Number.isFinite(number)) return String(value);
  if (units === "unixtime") return formatInstant(number) ?? String(value);
  if (units === "uptime") return formatDuration(number);
  if (units === "s") return formatSeconds(number);
  if (units.startsWith("!") || UNSCALED.includes(units)) {
    // A 64-bit counter has more digits than a double keeps.
    const digits = /^\d+$/.test(String(value)) ? value : rounded(number, 4);
    return `${digits} ${units.replace(/^!/, "")}`.trimEnd();
  }
  return withPrefix(number, units);
}

const EQUALS = "0";
const AT_LEAST = "1";
const AT_MOST = "2";
const IN_RANGES = "3";
const MATCHES = "4";
const FALLBACK = "5";

function mapsNumber({ type, value }: Mapping, number: number): boolean {
  if (type === EQUALS) return number === toNumber(value);
  if (type === AT_LEAST) return number >= Number.parseFloat(value);
  if (type === AT_MOST) return number <= Number.parseFloat(value);
  if (type !== IN_RANGES) return false;
  return value.split(",").some((range) => {
    const [, from, to = from] = RANGE.exec(range.replace(/\s/g, "")) ?? [];
    return number >= Number(from) && number <= Number(to);
  });
}

const mapsText = ({ type, value }: Mapping, text: string): boolean | undefined =>
  type === MATCHES ? regexFinds(value, text) : type === EQUALS && value === text;

/** The other values of an item's `value_type`. */
export const [FLOAT, CHARACTER, LOG, TEXT, BINARY] = ["0", "1", "2", "4", "5"];

export const isNumeric = ({ value_type }: { value_type: string }): boolean =>
  value_type === FLOAT || value_type === UNSIGNED;

/** An item's value for people: `Up (1)` where its value map applies, otherwise with its units. */
export function formatValue(
  raw: string,
  item: { units: string; value_type: string },
  mappings: Mapping[],
): string {
  if (item.value_type === BINARY)
    return `binary, ${formatUnits(Buffer.byteLength(raw, "base64"), "B")}`;
  const numeric = isNumeric(item);
  let chosen = mappings.find(({ type }) => type === FALLBACK);
  for (const mapping of mappings) {
    const applies = numeric ? mapsNumber(mapping, toNumber(raw)) : mapsText(mapping, raw);
    // An expression that cannot be judged might have won, so no later mapping can be trusted.
    if (applies === undefined) return raw;
    if (applies) {
      chosen = mapping;
      break;
    }
  }
  if (chosen) return `${chosen.newvalue} (${raw})`;
  return numeric ? formatUnits(raw, item.units) : raw;
}
