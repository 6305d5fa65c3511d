// Phrases that several reasons share.
import { abridge, unique } from "../../../core/collections.ts";
import { SEVERITIES } from "../../../domain/severity.ts";
import { formatTag } from "../../../domain/tags.ts";
import type { Firing } from "../model/firing.ts";
import type { Rules } from "../model/rules.ts";
import { isValidPeriod } from "../model/schedule.ts";

export const STATE_THE_ZONE =
  "Set 'timezone' in the profile to the Zabbix server's zone, and ask again.";
export const REVEAL_MACRO = "Make that global macro a plain text one, and ask again.";
export const USE_SUPER_ADMIN = "Ask again with a Super admin's token.";

export const quoted = (names: string[], most?: number): string =>
  abridge(
    unique(names).map((name) => `'${name}'`),
    most,
  );

export const severityLabel = (level: number): string =>
  (SEVERITIES[level] ?? "").replace("_", " ").replace(/^./, (letter) => letter.toUpperCase());

/** A macro's value is shown only when it is evidently a period. */
export function periodLabel(period: string, rules: Rules): string {
  const expanded = rules.expand(period);
  if (isValidPeriod(expanded) === false) return `${period}, which is not a valid period`;
  return expanded !== undefined && expanded !== period ? `${period} = ${expanded}` : period;
}

export const tagList = ({ tags }: Firing): string =>
  abridge(unique(tags.map(formatTag)).sort(), 6) || "none";

/** `Action 'A' matched`, in the number and tense that fit. */
export function actionsMatched(names: string[], { hypothetical }: Firing): string {
  if (new Set(names).size > 1)
    return `Actions ${quoted(names)} ${hypothetical ? "match" : "matched"}`;
  return `Action ${quoted(names)} ${hypothetical ? "matches" : "matched"}`;
}
