import { invalid } from "../core/errors.ts";
import { foldCase } from "./patterns.ts";

export const SEVERITIES = [
  "not_classified",
  "information",
  "warning",
  "average",
  "high",
  "disaster",
] as const;
export type Severity = (typeof SEVERITIES)[number];

export const severityName = (level: string | number): Severity =>
  SEVERITIES[Number(level)] ?? "not_classified";

const spelling = (name: string): string => foldCase(name).replace(/[ -]/g, "_");

/** The level that a name, or the start of one, has among six names; undefined if it has none. */
export function levelAmong(names: readonly string[], text: string): number | undefined {
  if (/^[0-5]$/.test(text)) return Number(text);
  const [known, wanted] = [names.map(spelling), spelling(text)];
  if (known.includes(wanted)) return known.indexOf(wanted);
  const begun = known.filter((name) => name.startsWith(wanted));
  return begun.length === 1 ? known.indexOf(begun[0] as string) : undefined;
}

/** A site's own names are turned into numbers before an operation sees them. */
export function parseSeverity(text: string, names: readonly string[] = SEVERITIES): number {
  const level = levelAmong(names, text);
  if (level !== undefined) return level;
  throw invalid(`'${text}' is not a severity`, `use 0-5 or one of: ${names.join(", ")}`);
}

/** The levels at or above a minimum, or undefined for no minimum. */
export function severitiesFrom(minimum: string | undefined): number[] | undefined {
  return minimum === undefined ? undefined : [0, 1, 2, 3, 4, 5].slice(parseSeverity(minimum));
}

/** The highest level among some problems; 0 for none. */
export const worstLevel = (problems: readonly { severity: string | number }[]): number =>
  problems.reduce((level, { severity }) => Math.max(level, Number(severity)), 0);
