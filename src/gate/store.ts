// Plans and the audit log. An entry is written before its change is sent, and its outcome is appended afterwards.

import type { Database } from "bun:sqlite";
import { Failure } from "../core/errors.ts";
import { ENV_PREFIX } from "../core/product.ts";
import { WEEK } from "../domain/calendar.ts";
import { type ApiCall, sha256 } from "../domain/change.ts";
import { rfc3339 } from "../domain/time.ts";
import { transact } from "./database.ts";
import type { Authority, Description, Outcome, Plan, PlanBody, PlanStatus } from "./plan.ts";

const UNSENT_KEPT_SECONDS = WEEK;

type State = "planned" | "applying" | "rejected" | "stale";

export interface Intent extends Description {
  url: string;
  local_user?: string;
  zabbix_user?: string;
  /** Masked. */
  calls: ApiCall[];
}

export interface AuditEntry extends Intent, Omit<Outcome, "after"> {
  seq: number;
  at: string;
  plan_id: string;
  profile: string;
  authorised_by: Authority;
}

export interface AuditFilter {
  from?: number;
  to?: number;
  profile?: string;
  /** An operation, or the noun of several. */
  operation?: string;
}

interface PlanRow {
  id: string;
  status: PlanStatus;
  body: string;
  calls: string | null;
  authorised_by: Authority | null;
  outcome: string | null;
  undone_by: string | null;
}

const now = (): number => Math.floor(Date.now() / 1000);

/** An id is a digest of its plan, so an approve command stands for that content and no other. */
const idOf = (body: string): string => `pl_${sha256(body).slice(0, 12)}`;

// Once something may have been sent, the append-only log decides the status, whatever the plan's own row says.
const STATUS = `CASE WHEN audit.seq IS NOT NULL THEN coalesce(outcomes.status, 'unknown')
  WHEN state = 'planned' AND expires_at <= unixepoch() THEN 'expired' ELSE state END`;
const PLANS =
  "plans LEFT JOIN audit ON audit.plan_id = id LEFT JOIN outcomes ON outcomes.plan_id = id";
const UNDONE_BY = `SELECT plan_id FROM audit AS later JOIN outcomes AS done USING (plan_id)
  WHERE later.undoes = id AND done.status = 'applied'`;
const AUDIT_FILTER = `audit.at BETWEEN coalesce($from, 0) AND coalesce($to, audit.at) AND profile = coalesce($profile, profile)
  AND ($operation IS NULL OR instr(operation || '.', $operation || '.') = 1)`;

const planNotFound = (id: string): Failure =>
  new Failure("PLAN_NOT_FOUND", `plan '${id}' was not found`, {
    suggestion: (suggest) =>
      `see ${suggest("plans.list")}; a plan is kept in the state folder (${ENV_PREFIX}STATE_DIR) of the process that made it`,
  });

function planOf(row: PlanRow): Plan {
  const edited = new Failure(
    "PLAN_PRECONDITION_FAILED",
    `plan ${row.id} was edited after it was made, and is void`,
    {
      suggestion: "make a new plan, and find out who else can write to the state folder",
    },
  );
  if (idOf(row.body) !== row.id) throw edited;
  const { callsDigest, ...body } = JSON.parse(row.body) as PlanBody & { callsDigest: string };
  if (row.calls !== null && sha256(row.calls) !== callsDigest) throw edited;
  const isOver = row.status === "planned" && (body.expiresAt <= now() || row.calls === null);
  return {
    ...body,
    id: row.id,
    status: isOver ? "expired" : row.status,
    calls: row.calls === null ? undefined : JSON.parse(row.calls).calls,
    authority: row.authorised_by ?? undefined,
    outcome: row.outcome === null ? undefined : JSON.parse(row.outcome),
    undoneBy: row.undone_by ?? undefined,
  };
}

export class Store {
  constructor(readonly folder: string) {}

  save(body: PlanBody, calls: ApiCall[]): Plan {
    const sealed = JSON.stringify({ calls, salt: crypto.randomUUID() });
    const text = JSON.stringify({ ...body, callsDigest: sha256(sealed) });
    const id = idOf(text);
    this.#write((db) => {
      db.run("UPDATE plans SET calls = NULL WHERE calls IS NOT NULL AND expires_at < ?", [now()]);
      db.run("DELETE FROM plans WHERE expires_at < ? AND id NOT IN (SELECT plan_id FROM audit)", [
        now() - UNSENT_KEPT_SECONDS,
      ]);
      db.run("INSERT INTO plans VALUES (?, ?, ?, 'planned', ?, ?)", [
        id,
        body.profile,
        body.expiresAt,
        text,
        sealed,
      ]);
    });
    return { ...body, id, status: "planned", calls };
  }

  get(id: string): Plan {
    const row = this.#read((db) =>
      db
        .query<PlanRow, [string]>(
          `SELECT id, ${STATUS} AS status, body, calls, authorised_by, outcome, (${UNDONE_BY}) AS undone_by FROM ${PLANS} WHERE id = ?`,
        )
        .get(id),
    );
    if (!row) throw planNotFound(id);
    return planOf(row);
  }

  /** One line of each plan. */
  list(): (Pick<Description, "operation" | "summary" | "risk"> & {
    seq: number;
    plan_id: string;
    status: PlanStatus;
    profile: string;
    created: number;
  })[] {
    const described = ["operation", "summary", "risk"].map(
      (field) => `body ->> '$.description.${field}' AS ${field}`,
    );
    const sql = `SELECT plans.rowid AS seq, id AS plan_id, ${STATUS} AS status, plans.profile, ${described},
      body ->> '$.createdAt' AS created FROM ${PLANS} WHERE json_valid(body)`;
    return this.#read((db) => db.query(sql).all() as ReturnType<Store["list"]>) ?? [];
  }

  /** Moves a plan on if it is still in `from`. Of several processes that try, exactly one succeeds. */
  move(id: string, from: State, to: State): boolean {
    const sql = `UPDATE plans SET state = ?1, calls = iif(?1 IN ('planned', 'applying'), calls, NULL)
      WHERE id = ?2 AND state = ?3 AND id NOT IN (SELECT plan_id FROM audit)`;
    return this.#write((db) => db.run(sql, [to, id, from]).changes) === 1;
  }

  recordIntent({ id, profile }: Plan, authority: Authority, intent: Intent): void {
    this.#write((db) => {
      const values = [
        id,
        now(),
        profile,
        intent.operation,
        authority,
        intent.undoes?.plan_id ?? null,
        JSON.stringify(intent),
      ];
      db.run("INSERT INTO audit VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", values);
      db.run("UPDATE plans SET calls = NULL WHERE id = ?", [id]);
    });
  }

  recordOutcome(id: string, outcome: Outcome): void {
    this.#write((db) =>
      db.run("INSERT INTO outcomes VALUES (?, ?, ?, ?)", [
        id,
        now(),
        outcome.status,
        JSON.stringify(outcome),
      ]),
    );
  }

  /** The numbers of the matching entries, which is enough to page through them. */
  auditNumbers({ from, to, profile, operation }: AuditFilter): number[] {
    const bound = {
      from: from ?? null,
      to: to ?? null,
      profile: profile ?? null,
      operation: operation ?? null,
    };
    return (
      this.#read(
        (db) =>
          db.query(`SELECT seq FROM audit WHERE ${AUDIT_FILTER}`).values(bound).flat() as number[],
      ) ?? []
    );
  }

  auditEntries(numbers: number[]): AuditEntry[] {
    type Row = Pick<AuditEntry, "seq" | "plan_id" | "profile" | "authorised_by"> & {
      at: number;
      entry: string;
      outcome: string | null;
    };
    const sql = `SELECT seq, audit.at, plan_id, profile, authorised_by, entry, outcome
      FROM audit LEFT JOIN outcomes USING (plan_id) WHERE seq IN (SELECT value FROM json_each(?)) ORDER BY seq DESC`;
    const rows =
      this.#read((db) => db.query<Row, [string]>(sql).all(JSON.stringify(numbers))) ?? [];
    return rows.map(({ entry, outcome, ...row }) => {
      const { status = "unknown", result, error }: Partial<Outcome> = JSON.parse(outcome ?? "{}");
      return {
        ...row,
        at: rfc3339(row.at),
        status,
        ...(JSON.parse(entry) as Intent),
        result,
        error,
      };
    });
  }

  #read<Value>(work: (db: Database) => Value): Value | undefined {
    return transact(this.folder, "read", work);
  }

  #write<Value>(work: (db: Database) => Value): Value | undefined {
    return transact(this.folder, "write", work);
  }
}
