import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { invalid, messageOf } from "../core/errors.ts";
import { configDir, type Env } from "./environment.ts";

const LONGEST_WAIT_MS = 30_000;

/**
 * Runs `work` while no other process edits the configuration, so that edits made at once all hold.
 * The lock is SQLite's, which works on every system and ends with the process that holds it.
 */
export async function withConfigLock<Value>(env: Env, work: () => Promise<Value>): Promise<Value> {
  const { Database } = await import("bun:sqlite");
  const folder = configDir(env);
  const acquire = () => {
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      const lock = new Database(join(folder, ".lock"));
      lock.run(`PRAGMA busy_timeout = ${LONGEST_WAIT_MS}`);
      lock.run("PRAGMA journal_mode = OFF");
      lock.run("BEGIN EXCLUSIVE");
      return lock;
    } catch (error) {
      throw invalid(`cannot write the configuration in ${folder}: ${messageOf(error)}`);
    }
  };
  using _lock = acquire();
  return await work();
}
