// How close a trigger came, in plain words.
import { plural } from "../../../core/collections.ts";
import { HOUR, MINUTE } from "../../../domain/calendar.ts";
import { itemName } from "../../../domain/item-names.ts";
import { macrosIn, showMacros } from "../../../domain/macros.ts";
import { roundNumber } from "../../../domain/series.ts";
import { formatDuration, rfc3339 } from "../../../domain/time.ts";
import { formatUnits } from "../../../domain/values.ts";
import type { Context } from "../../../zabbix/context.ts";
import { showExpression } from "../../../zabbix/shown.ts";
import type { ExplainedTrigger } from "../answers.ts";
import { parametersOf } from "../model/bind.ts";
import type { Closest, Run, Shortfall } from "../model/closest.ts";
import { type Comparison, keepsItemScale } from "../model/conditions.ts";
import { parsePeriod } from "../model/periods.ts";
import type { Comparator, HistoryCall, Node } from "../model/syntax.ts";
import { isMasked, type Variant } from "../model/variant.ts";

const NEEDS: Record<Comparator, string> = {
  ">": "above",
  ">=": "at least",
  "<": "below",
  "<=": "at most",
  "=": "exactly",
  "<>": "anything but",
};

/** Polling is never exactly on time, so a length near a whole minute is given as one. */
function lengthText(seconds: number): string {
  const minutes = Math.round(seconds / MINUTE);
  if (seconds >= 2 * HOUR) return formatDuration(seconds);
  if (minutes > 0 && Math.abs(seconds - minutes * MINUTE) <= 2) return plural(minutes, "minute");
  return seconds < 2 * MINUTE ? plural(seconds, "second") : formatDuration(seconds);
}

/** The length reached and the length needed. */
function runTexts({ length, period: { count, seconds = 0 } }: Run): [string, string] {
  if (count) return [`${plural(length, "value")} in a row`, `${count} values in a row`];
  const [reached, needed] = [lengthText(length), lengthText(seconds)];
  return [reached === needed ? plural(length, "second") : reached, needed];
}

class Wording {
  constructor(
    private readonly context: Context,
    private readonly variant: Variant,
  ) {}

  sentence(shortfall: Shortfall): string {
    const { node, comparison, value, limit, run } = shortfall;
    const measure = comparison?.measure;
    if (run && measure?.kind === "history" && measure.name === "nodata") {
      const [reached, needed] = runTexts(run);
      return `${this.#itemName(measure)} was silent for ${reached}; the trigger needs ${needed}`;
    }
    if (!comparison || value === undefined || limit === undefined || this.hidesValues(node)) {
      return `${this.#text(node)} ${comparison ? "was false" : "was not true"}`;
    }
    const units = keepsItemScale(comparison.measure)
      ? this.variant.itemOf(comparison.measure.item).units
      : "";
    const [valueText, limitText] = [formatUnits(value, units), formatUnits(limit, units)];
    // Rounding must not make a miss look like a hit.
    const shown = valueText === limitText && value !== limit ? String(value) : valueText;
    const needed = `${NEEDS[comparison.operator]} ${limitText}`;
    const finding = this.#finding(comparison, shown, run !== undefined);
    if (!run) return `${finding}; the trigger needs ${needed}`;
    const [reached, length] = runTexts(run);
    if (run.length === 0) return `${finding}; the trigger needs ${needed} for ${length}`;
    return `${finding}, and was ${needed} for ${reached}; the trigger needs ${length}`;
  }

  /** A number worked out from a masked macro would give it away. */
  hidesValues(node: Node): boolean {
    const { expression, macros } = this.variant;
    const text = expression.slice(node.start, node.end).replace(/\(\/[^,)]*/g, "");
    return !this.context.reveals && macrosIn(text).some((macro) => isMasked(macro, macros));
  }

  #finding({ measure, direction }: Comparison, value: string, isSingle: boolean): string {
    if (measure.kind !== "history") return `${this.#text(measure)} was ${value}`;
    const [periodText = ""] = parametersOf(measure, this.variant);
    const { seconds } = parsePeriod(periodText, this.variant.dialect.calendar) ?? {};
    const name = this.#itemName(measure);
    if (measure.name === "avg" && seconds && !periodText.includes(":")) {
      return `${name} averaged ${value} over ${lengthText(seconds)}`;
    }
    const isPlain = isSingle || (measure.name === "last" && periodText === "");
    if (!isPlain) return `${this.#text(measure)} was ${value}`;
    return `${name} ${["fell to", "was", "reached"][direction + 1]} ${value}`;
  }

  #itemName({ item }: HistoryCall): string {
    return showMacros(itemName(this.variant.itemOf(item)), this.variant.macrosOf(item));
  }

  #text({ start, end }: Node): string {
    const { expression, items, macros } = this.variant;
    return showMacros(showExpression(this.context, expression.slice(start, end), items), macros);
  }
}

export function describeClosest(
  context: Context,
  variant: Variant,
  { clock, shortfalls }: Closest,
): NonNullable<ExplainedTrigger["closest"]> {
  const wording = new Wording(context, variant);
  const [first] = shortfalls;
  const isShown = first?.value !== undefined && !wording.hidesValues(first.node);
  const sentences = shortfalls.map((shortfall) => `${wording.sentence(shortfall)}.`);
  return {
    time: rfc3339(clock),
    value: isShown ? roundNumber(first.value as number) : null,
    summary: sentences.join(" ") || "The expression was true.",
  };
}
