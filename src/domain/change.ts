// What a write operation hands to the gate: plain data, with no way to send it.
import { isRecord } from "../core/collections.ts";

export interface ApiCall {
  method: string;
  params: object;
}

/** A read whose answer shows whether something has changed. */
export interface Probe {
  /** Completes "… changed". */
  what: string;
  object: string;
  query: object;
  /** The members of each row that count. */
  fields: readonly string[];
  /** The parameter that takes the ids which the change creates. */
  byCreated?: string;
}

/** Only a digest of the answer is kept, so that nothing secret is. */
export interface Precondition extends Probe {
  digest: string;
}

export interface Target {
  kind: string;
  id?: string;
  name: string;
}

export interface FieldChange {
  /** Which target, when there are several. */
  target?: string;
  field: string;
  /** Null for what does not exist yet, or no longer will. */
  before: unknown;
  after: unknown;
}

export interface Reversal {
  calls?: ApiCall[];
  /** A delete method, to be called with the ids that the change creates. */
  deletesCreated?: string;
  /** Read straight after the change; an undo requires the same answers. */
  watch: Probe[];
  /** For a change that the server carries out later: how things are once it has. */
  settled?: Precondition[];
  /** What the undo changes, if that is not the whole change reversed. */
  changes?: FieldChange[];
  /** What an undo cannot take back. */
  leaves?: string;
}

export type Undo = Reversal | { impossible: string };

export interface Draft {
  summary: string;
  targets: Target[];
  changes: FieldChange[];
  /** The default is the number of targets. */
  impactCount?: number;
  impact?: Record<string, unknown>;
  /** What the one who approves should know. */
  notes?: (string | false | undefined)[];
  calls: ApiCall[];
  preconditions: Precondition[];
  /** Epoch seconds after which the change would have no effect. */
  uselessAfter?: number;
  undo: Undo;
  /** For an undo: the plan reversed, and the operation that made it. */
  undoes?: { plan_id: string; operation: string };
}

export const NOTHING_TO_UNDO: Undo = { impossible: "it changes nothing" };

/** Zabbix promises no order for rows or members. */
function canonical(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonical).sort()}]`;
  if (!isRecord(value)) return JSON.stringify(value ?? null);
  const members = Object.entries(value).map(
    ([key, member]) => `${JSON.stringify(key)}:${canonical(member)}`,
  );
  return `{${members.sort()}}`;
}

export const sha256 = (text: string): string => Bun.SHA256.hash(text, "hex");

export const isSame = (left: unknown, right: unknown): boolean =>
  canonical(left) === canonical(right);

export const pick = (row: object, fields: readonly string[]): Record<string, unknown> =>
  Object.fromEntries(Object.entries(row).filter(([field]) => fields.includes(field)));

/** Requires `probe` to keep answering with `rows`. */
export const pin = (probe: Probe, rows: readonly object[]): Precondition => ({
  ...probe,
  digest: sha256(canonical(rows.map((row) => pick(row, probe.fields)))),
});

export const reversed = (changes: FieldChange[]): FieldChange[] =>
  changes.map((change) => ({ ...change, before: change.after, after: change.before }));
