// How an answer shows what may hold a secret. Everything here honours `--reveal`.
import {
  hasStrangeWords,
  maskError,
  type Origin,
  quotesNothing,
  UNKNOWN_ORIGIN,
} from "../domain/masking/errors.ts";
import { INTERNAL_SOURCE } from "../domain/masking/fields.ts";
import { type KeyOwner, maskItemKey, maskQueriedKeys } from "../domain/masking/keys.ts";
import { MASK, maskMacro } from "../domain/masking/secrets.ts";
import { maskLink } from "../domain/masking/text.ts";
import type { Context } from "./context.ts";
import { completeOrigins, type FailedKind, readGiven } from "./origins/origins.ts";

type Viewer = Pick<Context, "reveals">;

/** What an item query asks for, so that as much of a key shows as can. */
export const KEY_FIELDS = ["name", "key_", "type"] as const;
export const KEY_ORIGIN = { selectItemDiscovery: ["key_"] } as const;

export const showKey = ({ reveals }: Viewer, item: KeyOwner): string =>
  reveals ? item.key_ : maskItemKey(item);

/** For an expression or formula as it was written, with its macros unexpanded. */
export const showExpression = (
  { reveals }: Viewer,
  expression: string,
  items: readonly KeyOwner[] = [],
): string => (reveals ? expression : maskQueriedKeys(expression, items));

/** `value` is undefined for a secret macro, which Zabbix gives to nobody. */
export const showMacro = ({ reveals }: Viewer, macro: string, value: string | undefined): string =>
  reveals ? (value ?? MASK) : maskMacro(macro, value);

export const showLink = ({ reveals }: Viewer, url: string): string =>
  reveals ? url : maskLink(url);

const ID_FIELDS = {
  item: "itemid",
  discoveryrule: "itemid",
  trigger: "triggerid",
  httptest: "httptestid",
  alert: "alertid",
} as const;

type Failed<Kind extends FailedKind> = Record<(typeof ID_FIELDS)[Kind] | "error", string>;

/**
 * The rows, each with an `error` that is safe to show. Errors that quote something cost a round
 * trip together, and more where macros are involved, so pass only the rows that will be shown.
 */
export async function showErrors<Kind extends FailedKind, Row extends Failed<Kind>>(
  { zabbix, reveals }: Pick<Context, "zabbix" | "reveals">,
  kind: Kind,
  rows: readonly Row[],
): Promise<Row[]> {
  if (reveals) return [...rows];
  const idOf = (row: Row): string => row[ID_FIELDS[kind]];
  const quoting = rows.filter(({ error }) => !quotesNothing(error));
  // Without its origin an error shows only familiar words, so a failure here leaks nothing.
  const known = await readGiven(zabbix, kind, quoting.map(idOf), quoting).catch(() => undefined);
  const doubtful = quoting.flatMap((row) => {
    const given = known?.get(idOf(row));
    return given && hasStrangeWords(row.error, given) ? given : [];
  });
  const complete = await completeOrigins(zabbix, doubtful).catch(() => undefined);
  const originOf = (row: Row): Origin => {
    const given = known?.get(idOf(row));
    if (!given) return UNKNOWN_ORIGIN;
    const isCurrent = (given.error ?? row.error) === row.error;
    return (isCurrent && complete?.get(given.id)) || { ...given, isIncomplete: true };
  };
  return rows.map((row) => ({ ...row, error: maskError(row.error, originOf(row)) }));
}

const INTERNAL_OBJECTS = { trigger: "0", item: "4", discoveryrule: "5" } as const;

type NamedEvent = Record<"source" | "object" | "objectid" | "name", string>;

/** The events or problems, safe to show: an internal one is named with its object's error. */
export async function showEventNames<Event extends NamedEvent>(
  context: Pick<Context, "zabbix" | "reveals">,
  events: readonly Event[],
): Promise<Event[]> {
  const names = new Map<Event, string>();
  const masking = Object.entries(INTERNAL_OBJECTS).map(async ([kind, object]) => {
    const rows = events
      .filter((event) => event.source === INTERNAL_SOURCE && event.object === object)
      .map((event) => ({
        event,
        itemid: event.objectid,
        triggerid: event.objectid,
        error: event.name,
      }));
    const shown = await showErrors(context, kind as keyof typeof INTERNAL_OBJECTS, rows);
    for (const { event, error } of shown) names.set(event, error);
  });
  await Promise.all(masking);
  return events.map((event) => ({ ...event, name: names.get(event) ?? event.name }));
}
