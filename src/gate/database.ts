import { Database, SQLiteError } from "bun:sqlite";
import { closeSync, existsSync, mkdirSync, openSync } from "node:fs";
import { dirname, join } from "node:path";
import { Failure, messageOf } from "../core/errors.ts";
import { ENV_PREFIX } from "../core/product.ts";

const FORMAT_VERSION = 1;
const [FIRST_PAUSE_MS, LONGEST_PAUSE_MS] = [2, 100];

const appendOnly = (table: string): string =>
  ["UPDATE", "DELETE"]
    .map(
      (verb) => `CREATE TRIGGER ${table}_no_${verb.toLowerCase()} BEFORE ${verb} ON ${table}
        BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;`,
    )
    .join("\n");

const SCHEMA = `
  CREATE TABLE plans (
    id TEXT PRIMARY KEY, profile TEXT NOT NULL, expires_at INTEGER NOT NULL,
    state TEXT NOT NULL, body TEXT NOT NULL, calls TEXT
  );
  CREATE INDEX plans_with_calls ON plans (expires_at) WHERE calls IS NOT NULL;
  CREATE TABLE audit (
    seq INTEGER PRIMARY KEY AUTOINCREMENT, plan_id TEXT NOT NULL UNIQUE, at INTEGER NOT NULL,
    profile TEXT NOT NULL, operation TEXT NOT NULL, authorised_by TEXT NOT NULL, undoes TEXT,
    entry TEXT NOT NULL
  );
  CREATE INDEX audit_undoes ON audit (undoes);
  CREATE TABLE outcomes (
    plan_id TEXT PRIMARY KEY, at INTEGER NOT NULL, status TEXT NOT NULL, outcome TEXT NOT NULL
  );
  ${appendOnly("audit")}
  ${appendOnly("outcomes")}
  PRAGMA user_version = ${FORMAT_VERSION};`;

const formatOf = (db: Database): number =>
  db.query<{ user_version: number }, []>("PRAGMA user_version").get()?.user_version ?? 0;

type Access = "read" | "write";

function requireKnownFormat(path: string, format: number): void {
  if (format <= FORMAT_VERSION) return;
  const message = `${path} has format ${format}, and this version reads only ${FORMAT_VERSION}`;
  throw new Failure("INTERNAL_ERROR", message, { suggestion: "upgrade this program" });
}

/** The journal is SQLite's default one, which unlike WAL can be read in a read-only folder. */
function attempt<Value>(path: string, access: Access, work: (db: Database) => Value) {
  if (access === "read" && !existsSync(path)) return undefined;
  if (access === "write" && !existsSync(path)) {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    closeSync(openSync(path, "a", 0o600));
  }
  using db = new Database(path, { strict: true, readwrite: true });
  db.run("PRAGMA secure_delete = ON");
  const transaction = db.transaction(() => {
    const format = formatOf(db);
    requireKnownFormat(path, format);
    if (format === 0 && access === "read") return undefined;
    if (format === 0) db.run(SCHEMA);
    return work(db);
  });
  return access === "write" ? transaction.immediate() : transaction();
}

const isLocked = (error: unknown): boolean =>
  error instanceof SQLiteError && /^SQLITE_(BUSY|LOCKED)/.test(error.code ?? "");

function unusable(path: string, access: Access, error: unknown): Failure {
  if (error instanceof Failure) return error;
  const message = `cannot ${access} the plans and audit log in ${path}: ${messageOf(error)}`;
  const remedy = isLocked(error)
    ? "close the program that holds the file open, and try again"
    : `point ${ENV_PREFIX}STATE_DIR at a writable folder`;
  return new Failure("INTERNAL_ERROR", message, {
    retryable: isLocked(error),
    suggestion: `a change that cannot be recorded is not made; ${remedy}`,
  });
}

/**
 * Runs `work` in one transaction. Reading creates nothing, and gives undefined where there is no
 * store yet. A lock is waited for until `giveUp`, and here rather than in SQLite, whose own waiting
 * would stop every other call of the process.
 */
export async function transact<Value>(
  folder: string,
  access: Access,
  work: (db: Database) => Value,
  giveUp: AbortSignal,
): Promise<Value | undefined> {
  const path = join(folder, "changes.db");
  for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
    try {
      return attempt(path, access, work);
    } catch (error) {
      if (!isLocked(error) || giveUp.aborted) throw unusable(path, access, error);
    }
    await Bun.sleep(pause * (1 + Math.random()));
  }
}
