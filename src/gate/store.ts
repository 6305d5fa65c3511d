// Plans and the audit log. An entry is written before its change is sent, and its outcome is
// appended afterwards.
import type { Database } from "bun:sqlite";
import { Failure } from "../core/errors.ts";
import { ENV_PREFIX } from "../core/product.ts";
import { MINUTE, WEEK } from "../domain/calendar.ts";
import { type ApiCall, sha256 } from "../domain/change.ts";
import { rfc3339 } from "../domain/time.ts";
import { transact } from "./database.ts";
import type {
  Authority,
  Description,
  Outcome,
  Pending,
  Plan,
  PlanBody,
  PlanStatus,
} from "./plan.ts";

const UNSENT_KEPT_SECONDS = WEEK;
const LOCK_WAIT_MS = 15_000;
/** The change has been made by then, and only its record is missing. */
const OUTCOME_LOCK_WAIT_MS = 60_000;

/** A Zabbix user. Ids mean nothing across servers. */
export interface Owner {
  url: string;
  userid: string;
}

interface Intent extends Description {
  url: string;
  local_user?: string;
  zabbix_user?: string;
  /** Masked. */
  calls: ApiCall[];
}

interface AuditEntry extends Intent, Pick<Outcome, "status" | "result" | "error"> {
  seq: number;
  at: string;
  plan_id: string;
  profile: string;
  authorised_by: Authority;
}

interface AuditFilter {
  from?: number;
  to?: number;
  profile?: string;
  /** An operation, or the noun of several. */
  operation?: string;
}

interface PlanLine extends Pick<Description, "operation" | "summary" | "risk"> {
  seq: number;
  plan_id: string;
  status: PlanStatus;
  profile: string;
  created: number;
}

interface PlanRow {
  id: string;
  status: PlanStatus;
  body: string;
  calls: string | null;
  authorised_by: Authority | null;
  outcome: string | null;
  undone_by: string | null;
  seq: number;
  at: number;
}

const now = (): number => Math.floor(Date.now() / 1000);

/** An id is a digest of its plan, so an approve command stands for that content and no other. */
const idOf = (body: string): string => `pl_${sha256(body).slice(0, 12)}`;

/** Once something may have been sent, the append-only log decides, whatever the plan's row says. */
const STATUS = `CASE WHEN audit.seq IS NOT NULL THEN coalesce(outcomes.status, 'unknown')
  WHEN state = 'planned' AND expires_at <= unixepoch() THEN 'expired' ELSE state END`;
const PLANS =
  "plans LEFT JOIN audit ON audit.plan_id = id LEFT JOIN outcomes ON outcomes.plan_id = id";
const UNDONE_BY = `SELECT plan_id FROM audit AS later JOIN outcomes AS done USING (plan_id)
  WHERE later.undoes = id AND done.status = 'applied'`;
const WHOLE_PLANS = `SELECT id, ${STATUS} AS status, body, calls, authorised_by, outcome, seq,
  audit.at, (${UNDONE_BY}) AS undone_by FROM ${PLANS}`;
const IS_OWN = `($userid IS NULL
  OR json_valid(body) AND body ->> '$.user.userid' = $userid AND body ->> '$.url' = $url)`;
const IS_OPEN = "id = $id AND state = 'planned' AND id NOT IN (SELECT plan_id FROM audit)";
const AUDIT_FILTER = `audit.at BETWEEN coalesce($from, 0) AND coalesce($to, audit.at)
  AND audit.profile = coalesce($profile, audit.profile)
  AND ($operation IS NULL OR instr(operation || '.', $operation || '.') = 1)`;

const bound = ({ from, to, profile, operation }: AuditFilter) => ({
  from: from ?? null,
  to: to ?? null,
  profile: profile ?? null,
  operation: operation ?? null,
});

const planNotFound = (id: string): Failure =>
  new Failure("PLAN_NOT_FOUND", `plan '${id}' was not found`, {
    suggestion: (suggest) =>
      `see ${suggest("plans.list")}; a plan is kept in the state folder (${ENV_PREFIX}STATE_DIR) of the process that made it`,
  });

const edited = (id: string): Failure =>
  new Failure("PLAN_PRECONDITION_FAILED", `plan ${id} was edited after it was made, and is void`, {
    suggestion: "make a new plan, and find out who else can write to the state folder",
  });

function planOf(row: PlanRow): Plan {
  if (idOf(row.body) !== row.id) throw edited(row.id);
  const { callsDigest, ...body } = JSON.parse(row.body) as PlanBody & { callsDigest: string };
  if (row.calls !== null && sha256(row.calls) !== callsDigest) throw edited(row.id);
  const { calls, request }: Partial<Pending> = JSON.parse(row.calls ?? "{}");
  const isOver = row.status === "planned" && (body.expiresAt <= now() || row.calls === null);
  return {
    ...body,
    id: row.id,
    status: isOver ? "expired" : row.status,
    calls,
    request,
    authority: row.authorised_by ?? undefined,
    outcome: row.outcome === null ? undefined : JSON.parse(row.outcome),
    undoneBy: row.undone_by ?? undefined,
  };
}

export interface StoreOptions {
  /** If set, other users' plans do not exist. */
  owner?: Owner;
  /** Ends the wait for a lock. */
  signal?: AbortSignal;
}

/** Two undos of one plan are two plans, and both may have found Zabbix as the change left it. */
function refuseSecondUndo(db: Database, planId: string): void {
  // An entry that has had no outcome for this long is of a process that died.
  const sql = `SELECT plan_id FROM audit LEFT JOIN outcomes USING (plan_id) WHERE undoes = ?
    AND (status = 'applied' OR (status IS NULL AND audit.at > ?))`;
  const rival = db
    .query<{ plan_id: string }, [string, number]>(sql)
    .get(planId, now() - 5 * MINUTE);
  if (!rival) return;
  const message = `plan ${planId} is already being undone by ${rival.plan_id}; nothing was sent`;
  throw new Failure("PLAN_PRECONDITION_FAILED", message, {
    suggestion: (suggest) => `see ${suggest("plans.show", { plan_id: rival.plan_id })}`,
  });
}

/** Sent plans are kept for ever, so finding the others must not read them all. */
function dropUnsent(db: Database): void {
  const isUnsent = "state <> 'applying'";
  // Made here, since a file from an earlier release has the same format and lacks it.
  db.run(`CREATE INDEX IF NOT EXISTS plans_unsent ON plans (expires_at) WHERE ${isUnsent}`);
  const sql = `DELETE FROM plans WHERE ${isUnsent} AND expires_at < ?
    AND id NOT IN (SELECT plan_id FROM audit)`;
  db.run(sql, [now() - UNSENT_KEPT_SECONDS]);
}

export class Store {
  constructor(
    readonly folder: string,
    readonly options: StoreOptions = {},
  ) {}

  async save(body: PlanBody, pending: Pending): Promise<Plan> {
    const sealed = JSON.stringify({ ...pending, salt: crypto.randomUUID() });
    const text = JSON.stringify({ ...body, callsDigest: sha256(sealed) });
    const id = idOf(text);
    await this.#transact("write", (db) => {
      db.run("UPDATE plans SET calls = NULL WHERE calls IS NOT NULL AND expires_at < ?", [now()]);
      dropUnsent(db);
      const values = [id, body.profile, body.expiresAt, text, sealed];
      db.run("INSERT INTO plans VALUES (?, ?, ?, 'planned', ?, ?)", values);
    });
    return { ...body, ...pending, id, status: "planned" };
  }

  async get(id: string): Promise<Plan> {
    const [row] = await this.#rows<PlanRow>(`${WHOLE_PLANS} WHERE id = $id AND ${IS_OWN}`, { id });
    if (!row) throw planNotFound(id);
    return planOf(row);
  }

  list(): Promise<PlanLine[]> {
    const described = ["operation", "summary", "risk"].map(
      (field) => `body ->> '$.description.${field}' AS ${field}`,
    );
    return this.#rows(`SELECT plans.rowid AS seq, id AS plan_id, ${STATUS} AS status, plans.profile,
      ${described}, body ->> '$.createdAt' AS created
      FROM ${PLANS} WHERE json_valid(body) AND ${IS_OWN}`);
  }

  /** The plans that have been sent, each with its place in the log. An edited one is left out. */
  async sent(filter: AuditFilter): Promise<{ seq: number; at: number; plan: Plan }[]> {
    const sql = `${WHOLE_PLANS} WHERE ${AUDIT_FILTER} AND ${IS_OWN} ORDER BY seq DESC`;
    const rows = await this.#rows<PlanRow>(sql, bound(filter));
    return rows
      .filter(({ id, body }) => idOf(body) === id)
      .map((row) => ({ seq: row.seq, at: row.at, plan: planOf(row) }));
  }

  /** Whether the plan was still open. */
  async close(id: string, state: "rejected" | "stale"): Promise<boolean> {
    const sql = `UPDATE plans SET state = $state, calls = NULL WHERE ${IS_OPEN}`;
    return (await this.#transact("write", (db) => db.query(sql).run({ id, state }).changes)) === 1;
  }

  /**
   * Takes an open plan up, and logs what is about to be sent. Of several that try, one succeeds.
   */
  async claim({ id, profile }: Plan, authority: Authority, intent: Intent): Promise<boolean> {
    const { operation, undoes } = intent;
    const values = [profile, operation, authority, undoes?.plan_id ?? null, JSON.stringify(intent)];
    const isClaimed = await this.#transact("write", (db) => {
      const claim = db.query(`UPDATE plans SET state = 'applying', calls = NULL WHERE ${IS_OPEN}`);
      if (claim.run({ id }).changes !== 1) return false;
      if (undoes) refuseSecondUndo(db, undoes.plan_id);
      db.run("INSERT INTO audit VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", [id, now(), ...values]);
      return true;
    });
    return isClaimed === true;
  }

  async recordOutcome(id: string, outcome: Outcome): Promise<void> {
    const values = [id, now(), outcome.status, JSON.stringify(outcome)];
    const insert = (db: Database) => db.run("INSERT INTO outcomes VALUES (?, ?, ?, ?)", values);
    await transact(this.folder, "write", insert, AbortSignal.timeout(OUTCOME_LOCK_WAIT_MS));
  }

  /** The numbers of the matching entries, which is enough to page through them. */
  async auditNumbers(filter: AuditFilter): Promise<number[]> {
    const sql = `SELECT seq FROM audit LEFT JOIN plans ON id = plan_id
      WHERE ${AUDIT_FILTER} AND ${IS_OWN}`;
    return (await this.#rows<{ seq: number }>(sql, bound(filter))).map(({ seq }) => seq);
  }

  async auditEntries(numbers: number[]): Promise<AuditEntry[]> {
    type Row = Pick<AuditEntry, "seq" | "plan_id" | "profile" | "authorised_by"> & {
      at: number;
      entry: string;
      outcome: string | null;
    };
    const sql = `SELECT seq, audit.at, plan_id, profile, authorised_by, entry, outcome
      FROM audit LEFT JOIN outcomes USING (plan_id)
      WHERE seq IN (SELECT value FROM json_each($numbers)) ORDER BY seq DESC`;
    const rows = await this.#rows<Row>(sql, { numbers: JSON.stringify(numbers) });
    return rows.map(({ entry, outcome, at, ...row }) => {
      const { status = "unknown", result, error }: Partial<Outcome> = JSON.parse(outcome ?? "{}");
      return { ...row, at: rfc3339(at), status, ...(JSON.parse(entry) as Intent), result, error };
    });
  }

  async #rows<Row>(sql: string, values: Record<string, string | number | null> = {}) {
    const { userid = null, url = null } = this.options.owner ?? {};
    const all = (db: Database) => db.query(sql).all({ ...values, userid, url }) as Row[];
    return (await this.#transact("read", all)) ?? [];
  }

  #transact<Value>(access: "read" | "write", work: (db: Database) => Value) {
    const { signal } = this.options;
    const giveUp = AbortSignal.any([
      AbortSignal.timeout(LOCK_WAIT_MS),
      ...(signal ? [signal] : []),
    ]);
    return transact(this.folder, access, work, giveUp);
  }
}
