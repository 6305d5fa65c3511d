import { abridge } from "../core/collections.ts";
import { type CommandName, Failure } from "../core/errors.ts";
import { type Precondition, type Probe, pin } from "../domain/change.ts";
import type { Reader } from "./client/reader.ts";
import { type Query, SELECTED } from "./client/rows.ts";

/** A probe of everything that `query` asks for. */
export const probe = (what: string, object: string, query: Query): Probe => ({
  what,
  object,
  query,
  fields: [
    ...query.output,
    ...Object.entries(SELECTED).flatMap(([select, member]) => (query[select] ? member : [])),
  ],
});

export const readProbe = (zabbix: Reader, { object, query }: Probe): Promise<object[]> =>
  zabbix.list(object, query);

/** What no longer is as it was, in one request. */
export async function brokenPreconditions(
  zabbix: Reader,
  preconditions: Precondition[],
): Promise<string[]> {
  const answers = await Promise.all(
    preconditions.map((precondition) => readProbe(zabbix, precondition)),
  );
  return preconditions
    .filter(
      (precondition, index) =>
        pin(precondition, answers[index] ?? []).digest !== precondition.digest,
    )
    .map(({ what }) => what);
}

/** The rows of `ids`, or NOT_FOUND naming those that are missing. */
export function requireAll<Row extends object>(
  kind: string,
  key: keyof Row,
  ids: readonly string[],
  rows: Row[],
  listing?: CommandName,
): Row[] {
  const found = new Set<unknown>(rows.map((row) => row[key]));
  const missing = ids.filter((id) => !found.has(id));
  if (missing.length === 0) return rows;
  throw new Failure("NOT_FOUND", `${kind} ${abridge(missing, 10)} was not found`, {
    suggestion: listing && ((suggest) => `find its id with ${suggest(listing)}`),
  });
}

/** Zabbix words a missing right as a missing object, and only when the change is sent; this says it while planning. */
export async function requireWritable(
  zabbix: Reader,
  object: string,
  key: string,
  targets: { id?: string; name: string }[],
): Promise<void> {
  if (targets.length === 0 || (await zabbix.seesEverything())) return;
  const rows = await zabbix.get(object, {
    output: [key],
    [`${key}s`]: targets.map(({ id }) => id),
    editable: true,
  });
  const writable = new Set<unknown>(rows.map((row) => row[key]));
  const denied = targets.filter(({ id }) => !writable.has(id)).map(({ name }) => `'${name}'`);
  if (denied.length === 0) return;
  throw new Failure(
    "PERMISSION_DENIED",
    `this token may read but not change ${abridge(denied, 10)}`,
    {
      suggestion: "its user needs read-write permission on the host groups concerned",
    },
  );
}
