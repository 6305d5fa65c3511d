import { Database } from "bun:sqlite";
import { closeSync, existsSync, mkdirSync, openSync } from "node:fs";
import { join } from "node:path";
import { Failure, messageOf } from "../core/errors.ts";
import { ENV_PREFIX } from "../core/product.ts";

const FORMAT_VERSION = 1;

const appendOnly = (table: string): string =>
  ["UPDATE", "DELETE"]
    .map(
      (verb) => `CREATE TRIGGER ${table}_no_${verb.toLowerCase()} BEFORE ${verb} ON ${table}
        BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;`,
    )
    .join("\n");

const SCHEMA = `
  CREATE TABLE plans (
    id TEXT PRIMARY KEY, profile TEXT NOT NULL, expires_at INTEGER NOT NULL, state TEXT NOT NULL,
    body TEXT NOT NULL, calls TEXT
  );
  CREATE INDEX plans_with_calls ON plans (expires_at) WHERE calls IS NOT NULL;
  CREATE TABLE audit (
    seq INTEGER PRIMARY KEY AUTOINCREMENT, plan_id TEXT NOT NULL UNIQUE, at INTEGER NOT NULL, profile TEXT NOT NULL,
    operation TEXT NOT NULL, authorised_by TEXT NOT NULL, undoes TEXT, entry TEXT NOT NULL
  );
  CREATE INDEX audit_undoes ON audit (undoes);
  CREATE TABLE outcomes (plan_id TEXT PRIMARY KEY, at INTEGER NOT NULL, status TEXT NOT NULL, outcome TEXT NOT NULL);
  ${appendOnly("audit")}
  ${appendOnly("outcomes")}
  PRAGMA user_version = ${FORMAT_VERSION};`;

const formatOf = (db: Database): number =>
  db.query<{ user_version: number }, []>("PRAGMA user_version").get()?.user_version ?? 0;

/**
 * Runs `work` in one transaction. Reading creates nothing, and gives undefined where there is no store yet.
 * The journal is SQLite's default one, which unlike WAL can be read in a read-only folder.
 */
export function transact<Value>(
  folder: string,
  access: "read" | "write",
  work: (db: Database) => Value,
): Value | undefined {
  const path = join(folder, "changes.db");
  if (access === "read" && !existsSync(path)) return undefined;
  try {
    if (access === "write") {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      closeSync(openSync(path, "a", 0o600));
    }
    using db = new Database(path, { strict: true, readwrite: true });
    db.run("PRAGMA busy_timeout = 15000; PRAGMA secure_delete = ON");
    const transaction = db.transaction(() => {
      const format = formatOf(db);
      if (format > FORMAT_VERSION) {
        throw new Failure(
          "INTERNAL_ERROR",
          `${path} has format ${format}, and this version reads only ${FORMAT_VERSION}`,
          {
            suggestion: "upgrade this program",
          },
        );
      }
      if (format === 0 && access === "read") return undefined;
      if (format === 0) db.run(SCHEMA);
      return work(db);
    });
    return access === "write" ? transaction.immediate() : transaction();
  } catch (error) {
    if (error instanceof Failure) throw error;
    throw new Failure(
      "INTERNAL_ERROR",
      `cannot ${access} the plans and audit log in ${path}: ${messageOf(error)}`,
      {
        suggestion: `a change that cannot be recorded is not made; point ${ENV_PREFIX}STATE_DIR at a writable folder`,
      },
    );
  }
}
