import { timeIfSet } from "../../domain/time.ts";
import type { Break, BreakCode, Link, Quote } from "../../domain/watch/facts.ts";
import type { Context } from "../context.ts";
import { showErrors } from "../shown.ts";

/** A break as an answer shows it. */
export interface Reason {
  link: Link;
  code: BreakCode;
  /** Ends with Zabbix's own reason, if it gives one. */
  message: string;
  fix: string;
  since?: string;
}

/** Zabbix's errors, masked. It can take a round trip, so pass only those that will be shown. */
async function showQuotes(context: Context, quotes: Quote[]): Promise<Map<Quote, string>> {
  const byKind = [...Map.groupBy(quotes, ({ kind }) => kind)];
  const masked = byKind.map(([kind, own]) => {
    const rows = own.map((quote) => {
      const { id, error } = quote;
      return { quote, error, itemid: id, triggerid: id, httptestid: id };
    });
    return kind === "interface" ? rows : showErrors(context, kind, rows);
  });
  return new Map((await Promise.all(masked)).flat().map(({ quote, error }) => [quote, error]));
}

/** `errors` come from `showQuotes`. */
export function reasonOf(broken: Break, errors: Map<Quote, string> = new Map()): Reason {
  const { link, code, finding, quote, fix, since } = broken;
  const error = quote && errors.get(quote)?.replace(/\.?\s*$/, "");
  const message = error ? `${finding}: ${error}.` : `${finding}.`;
  return { link, code, message, fix, since: timeIfSet(since) };
}

/** A reason for each break, in its place. Pass only those that will be shown. */
export async function explain<Entry extends Break | undefined>(
  context: Context,
  breaks: readonly Entry[],
): Promise<(Reason | Exclude<Entry, Break>)[]> {
  const quotes = breaks.flatMap((broken) => broken?.quote ?? []);
  const errors = await showQuotes(context, quotes);
  return breaks.map(
    (broken) => (broken && reasonOf(broken, errors)) as Reason | Exclude<Entry, Break>,
  );
}
