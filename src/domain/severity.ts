import { invalid } from "../core/errors.ts";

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

export function parseSeverity(text: string): number {
  const name = text.toLowerCase().replace(/[ -]/, "_");
  const level = /^[0-5]$/.test(name)
    ? Number(name)
    : SEVERITIES.findIndex((known) => known.startsWith(name));
  if (level < 0)
    throw invalid(`'${text}' is not a severity`, `use 0-5 or one of: ${SEVERITIES.join(", ")}`);
  return level;
}

/** The levels at or above a minimum, or undefined for no minimum. */
export function severitiesFrom(minimum: string | undefined): number[] | undefined {
  return minimum === undefined ? undefined : [0, 1, 2, 3, 4, 5].slice(parseSeverity(minimum));
}

/** The highest level among some problems; 0 for none. */
export const worstLevel = (problems: readonly { severity: string | number }[]): number =>
  problems.reduce((level, { severity }) => Math.max(level, Number(severity)), 0);
