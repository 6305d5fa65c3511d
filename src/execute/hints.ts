// A command's process ends with its answer, so what a server keeps in memory is kept in a file.
// Every use is verified: a file that is missing, stale or damaged costs a round trip, and no more.
import { join } from "node:path";
import { type Env, stateDir } from "../config/environment.ts";
import { readText, writePrivate } from "../config/files.ts";
import { sha256 } from "../domain/change.ts";
import type { Session } from "../zabbix/client/session.ts";
import { isOpenItemLookup } from "../zabbix/items.ts";
import { isNameLookup } from "../zabbix/lookups.ts";

const MOST_LOOKUPS = 1000;

const isHint = ([key, value]: [string, unknown]): boolean =>
  isNameLookup(key, value) || isOpenItemLookup(key, value);

/** Gives a session what earlier commands learnt. Returns the way to pass on what this one learns. */
export function recallHints(env: Env, url: string, { server, memory }: Session): () => void {
  const path = join(stateDir(env), "hints", `${sha256(url).slice(0, 12)}.json`);
  let stored: string | undefined;
  try {
    stored = readText(path, "the hints");
    const { release, clockOffset, lookups } = JSON.parse(stored);
    if (Number.isInteger(release)) server.expectedRelease = release;
    if (Number.isInteger(clockOffset)) server.clockOffset = clockOffset;
    for (const [key, value] of lookups.filter(isHint)) memory.set(key, value);
  } catch {
    // The command does without.
  }
  return () => {
    const { release, clockOffset } = server;
    const lookups = [...memory].filter(isHint).slice(-MOST_LOOKUPS);
    const text = JSON.stringify({ release, clockOffset, lookups });
    try {
      if (release !== undefined && text !== stored) writePrivate(path, text, { flush: false });
    } catch {
      // Reads need no writable folder.
    }
  };
}
