import { abridge, unique } from "../core/collections.ts";
import { type CommandName, Failure } from "../core/errors.ts";
import { type Precondition, type Probe, pin } from "../domain/change.ts";
import type { Reader } from "./client/reader.ts";
import { type Query, SELECTED } from "./client/rows.ts";
import { listOnce } from "./once.ts";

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

/** A batch's results share one PHP process's memory, and a plan of many steps watches much. */
const PROBES_PER_REQUEST = 8;

export const laneOfProbe = (index: number): string | undefined =>
  index < PROBES_PER_REQUEST ? undefined : `probes ${Math.floor(index / PROBES_PER_REQUEST)}`;

/** What no longer is as it was. */
export async function brokenPreconditions(
  zabbix: Reader,
  preconditions: Precondition[],
): Promise<string[]> {
  const answers = await Promise.all(
    preconditions.map(({ object, query }, index) =>
      zabbix.list<object>(object, query, { lane: laneOfProbe(index) }),
    ),
  );
  const broken = preconditions.filter(
    (own, index) => pin(own, answers[index] ?? []).digest !== own.digest,
  );
  return unique(broken.map(({ what }) => what));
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

async function writableIds(zabbix: Reader, object: string, key: string, ids: unknown[]) {
  const query = { output: [key], [`${key}s`]: ids.toSorted(), editable: true };
  const rows = await listOnce<Record<string, string>>(zabbix, object, query);
  return new Set<unknown>(rows.map((row) => row[key]));
}

/** Call it as soon as the ids are known, and `requireWritable` costs no wait. */
export function foreseeRights(zabbix: Reader, object: string, key: string, ids: unknown[]): void {
  if (zabbix.knownRole !== "super_admin") writableIds(zabbix, object, key, ids).catch(() => {});
}

/** Zabbix words a missing right as a missing object, and only when the change is sent. */
export async function requireWritable(
  zabbix: Reader,
  object: string,
  key: string,
  targets: { id?: string; name: string }[],
): Promise<void> {
  if (targets.length === 0) return;
  const ids = targets.map(({ id }) => id);
  foreseeRights(zabbix, object, key, ids);
  if (await zabbix.seesEverything()) return;
  const writable = await writableIds(zabbix, object, key, ids);
  const denied = targets.filter(({ id }) => !writable.has(id)).map(({ name }) => `'${name}'`);
  if (denied.length === 0) return;
  const message = `this token may read but not change ${abridge(denied, 10)}`;
  throw new Failure("PERMISSION_DENIED", message, {
    suggestion: "its user needs read-write permission on the host groups concerned",
  });
}
