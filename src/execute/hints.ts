// A command's process ends with its answer, so what a server keeps in memory is kept in files.
// Every use is verified: a file that is missing, stale or damaged costs a round trip, and no more.
import { join } from "node:path";
import { type Env, stateDir } from "../config/environment.ts";
import { readText, writePrivate } from "../config/files.ts";
import { sha256 } from "../domain/change.ts";
import type { Directory, DirectoryShelf, Session } from "../zabbix/client/session.ts";
import { isDirectory } from "../zabbix/directory.ts";
import { isOpenItemLookup } from "../zabbix/items.ts";
import { isNameLookup } from "../zabbix/lookups.ts";
import { isWitnessList } from "../zabbix/watch/server.ts";

const MOST_LOOKUPS = 1000;

const isHint = ([key, value]: unknown[]): boolean =>
  typeof key === "string" &&
  [isNameLookup, isOpenItemLookup, isWitnessList].some((isKind) => isKind(key, value));

/**
 * Runs `work` for its effect, if it can be done. Reads need neither hints nor a writable folder.
 */
function ifPossible(work: () => void): void {
  try {
    work();
  } catch {
    // The command does without.
  }
}

/** The directory is large, so its file is read only by a command that meets a new name. */
function shelfAt(path: string): DirectoryShelf {
  let directory: Directory | undefined;
  let isRead = false;
  return {
    get directory() {
      ifPossible(() => {
        if (isRead) return;
        isRead = true;
        const stored = JSON.parse(readText(path, "the hints"));
        if (isDirectory(stored)) directory = stored;
      });
      return directory;
    },
    set directory(loaded) {
      directory = loaded;
      ifPossible(() => writePrivate(path, JSON.stringify(loaded), { flush: false }));
    },
  };
}

/**
 * Gives a session what earlier commands learnt. Returns the way to pass on what this one learns.
 */
export function recallHints(env: Env, url: string, session: Session): () => void {
  const { server, memory } = session;
  const name = `${sha256(url).slice(0, 12)}.json`;
  const path = join(stateDir(env), "hints", name);
  session.directoryShelf = shelfAt(join(stateDir(env), "hints", "names", name));
  let stored: string | undefined;
  ifPossible(() => {
    stored = readText(path, "the hints");
    const { release, clockOffset, lookups } = JSON.parse(stored);
    if (Number.isInteger(release)) server.expectedRelease = release;
    if (Number.isInteger(clockOffset)) server.clockOffset = clockOffset;
    for (const [key, value] of lookups.filter(isHint)) memory.set(key, value);
  });
  return () => {
    const { release, clockOffset } = server;
    const lookups = memory.entries().filter(isHint).slice(-MOST_LOOKUPS);
    const text = JSON.stringify({ release, clockOffset, lookups });
    if (release === undefined || text === stored) return;
    ifPossible(() => writePrivate(path, text, { flush: false }));
  };
}
