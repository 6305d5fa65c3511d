// A command's process ends with its answer, so what a server keeps in memory is kept in a file instead.
// Every use is verified against Zabbix: a file that is missing, stale or damaged costs a round trip and nothing else.

import { join } from "node:path";
import { type Env, stateDir } from "../config/environment.ts";
import { readText, writePrivate } from "../config/files.ts";
import { sha256 } from "../domain/change.ts";
import type { Connection } from "../zabbix/client/connection.ts";
import { CLOCK_LOOKUP } from "../zabbix/clock.ts";
import { isOpenItemLookup } from "../zabbix/items.ts";
import { isNameLookup } from "../zabbix/lookups.ts";

const MOST_LOOKUPS = 1000;

const isHint = ([key, value]: [string, unknown]): boolean =>
  key === CLOCK_LOOKUP || isNameLookup(key) || isOpenItemLookup(key, value);

/** Gives a connection what earlier commands learnt of its Zabbix. Returns the way to pass on what this one learns. */
export function recallHints(env: Env, url: string, connection: Connection): () => void {
  const path = join(stateDir(env), "hints", `${sha256(url).slice(0, 12)}.json`);
  let stored: string | undefined;
  try {
    stored = readText(path, "the hints");
    const { release, lookups } = JSON.parse(stored);
    if (Number.isInteger(release)) connection.expectedRelease = release;
    for (const [key, value] of lookups.filter(isHint)) connection.memory.set(key, value);
  } catch {
    // The command does without.
  }
  return () => {
    const lookups = [...connection.memory].filter(isHint).slice(-MOST_LOOKUPS);
    const text = JSON.stringify({ release: connection.server?.release, lookups });
    try {
      if (connection.server && text !== stored) writePrivate(path, text, { flush: false });
    } catch {
      // Reads need no writable folder.
    }
  };
}
