// Every host's and group's name, loaded ahead so that a name never asked for costs no round trip.
// It only supplies the likely answer to a lookup, which is still made and compared.
import { firstFilled } from "../core/collections.ts";
import { foldCase, isPattern, matcher } from "../domain/patterns.ts";
import type { Reader } from "./client/reader.ts";

import type { Directory } from "./client/session.ts";

const MOST_NAMES = 10_000;
const RELOAD_AFTER_MS = 10 * 60_000;

/** Loads the directory with whatever else is being read, unless it is fresh. It never fails. */
export async function refreshDirectory(zabbix: Reader): Promise<void> {
  const shelf = zabbix.directoryShelf;
  const age = Date.now() - (shelf?.directory?.loadedAt ?? 0);
  if (!shelf || shelf.isLoading || Math.abs(age) < RELOAD_AFTER_MS) return;
  shelf.isLoading = true;
  try {
    const read = <const Fields extends string[]>(object: string, output: Fields) =>
      zabbix.get(object, { output, sortfield: output[0], limit: MOST_NAMES });
    const [hosts, groups] = await Promise.all([
      read("host", ["hostid", "host", "name"]),
      read("hostgroup", ["groupid", "name"]),
    ]);
    shelf.directory = {
      loadedAt: Date.now(),
      hosts: hosts.map(({ hostid, host, name }) => [hostid, host, name]),
      groups: groups.map(({ groupid, name }) => [groupid, name]),
    };
  } catch {
    // Lookups then wait for their own answers.
  } finally {
    shelf.isLoading = false;
  }
}

/** The hosts that a lookup of `text` will probably find, by the same order of preference. */
export function likelyHosts({ hosts }: Directory, text: string): Directory["hosts"] {
  const exact = [1, 2, 0].map((field) => hosts.filter((row) => row[field] === text));
  const found = firstFilled(exact);
  // In a part of the estate, only an exact name can be trusted to be the best match.
  if (found.length > 0 || hosts.length === MOST_NAMES) return found;
  const named = (test: (name: string) => boolean) =>
    hosts.filter(([, host, name]) => test(host) || test(name));
  const whole = named(matcher(text));
  if (whole.length > 0 || isPattern(text)) return whole;
  const folded = foldCase(text);
  const partial = named((name) => foldCase(name).includes(folded));
  return partial.length === 1 ? partial : [];
}

const isRows = (rows: unknown, width: number): boolean =>
  Array.isArray(rows) &&
  rows.every(
    (row) =>
      Array.isArray(row) &&
      row.length === width &&
      row.every((cell) => typeof cell === "string") &&
      /^\d{1,18}$/.test(row[0] as string),
  );

/** For a directory read from a file. */
export const isDirectory = (value: Partial<Directory> | null): value is Directory =>
  typeof value?.loadedAt === "number" && isRows(value.hosts, 3) && isRows(value.groups, 2);
