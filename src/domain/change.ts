// What a write operation hands to the gate: plain data, with no way to send it.
import { isRecord, some, unique } from "../core/collections.ts";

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
  /** Zabbix renumbers a trigger's functions when its expression is sent, even unchanged. */
  ignoresFunctionIds?: boolean;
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
  /** What Zabbix's codes in `before` and `after` mean. */
  in_words?: { before: string | null; after: string | null };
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

/** One request of a plan whose calls go in order. */
export interface Step {
  summary: string;
  /** How many of the plan's calls it sends. */
  size: number;
  undo: Undo;
}

export interface Draft {
  summary: string;
  targets: Target[];
  changes: FieldChange[];
  /** The default is the number of hosts or objects that the calls reach. */
  impactCount?: number;
  impact?: Record<string, unknown>;
  /** What the one who approves should know. */
  notes?: (string | false | undefined)[];
  /** Sent in one request, unless `steps` divides them. */
  calls: ApiCall[];
  /** Made by `inOrder`. */
  steps?: Step[];
  preconditions: Precondition[];
  /** Epoch seconds after which the change would have no effect. */
  uselessAfter?: number;
  undo: Undo;
  /** For an undo: the plan reversed, and the operation that made it. */
  undoes?: { plan_id: string; operation: string };
}

export const CHANGES_NOTHING = "it changes nothing";

export const NOTHING_TO_UNDO: Undo = { impossible: CHANGES_NOTHING };

export const isReversal = (undo: Undo): undo is Reversal => "watch" in undo;

/** Why a change cannot be taken back, unless it can or there is nothing to take back. */
export const whyLasting = (undo: Undo): string | undefined =>
  isReversal(undo) || undo.impossible === CHANGES_NOTHING ? undefined : undo.impossible;

/** What holds for all the steps together. Each is reversed by its own undo. */
export function undoOfAll(undos: Undo[]): Undo {
  const lasting = undos.find(whyLasting);
  const reversals = undos.filter(isReversal);
  if (lasting || reversals.length === 0) return lasting ?? NOTHING_TO_UNDO;
  const left = unique(reversals.flatMap(({ leaves }) => leaves ?? []));
  return { watch: [], leaves: some(left)?.join("; ") };
}

export type StepDraft = Pick<Draft, "summary" | "calls" | "undo"> & Partial<Draft>;

/** One plan of several steps. Each is sent once the one before has succeeded. */
export function inOrder(drafts: StepDraft[]): Draft {
  const steps = drafts.filter(({ calls }) => calls.length > 0);
  const targets = drafts.flatMap((draft) => draft.targets ?? []);
  return {
    summary: steps.map(({ summary }) => summary).join("; "),
    targets: [...new Map(targets.map((target) => [JSON.stringify(target), target])).values()],
    changes: drafts.flatMap(({ changes }) => changes ?? []),
    notes: unique(drafts.flatMap(({ notes }) => notes ?? [])),
    preconditions: drafts.flatMap(({ preconditions }) => preconditions ?? []),
    calls: steps.flatMap(({ calls }) => calls),
    steps: steps.map(({ summary, calls, undo }) => ({ summary, size: calls.length, undo })),
    undo: undoOfAll(steps.map(({ undo }) => undo)),
  };
}

/** An id that exists only once an earlier step has run. */
export type LaterId = { object: string; label: string } & (
  | { position: number }
  | { query: object; match: Record<string, string> }
);

const LATER_ID = "later-id:";

/** Stands for the id of the n-th `object`, from 0, that the earlier steps create. */
export const createdId = (object: string, position: number, label: string): string =>
  LATER_ID + JSON.stringify({ object, position, label } satisfies LaterId);

/**
 * Stands for an id that Zabbix makes without telling it, such as an inherited item's: that of the
 * row with the fields of `match`, when `object.get` is asked `query` after the step before.
 */
export const foundId = (object: string, query: object, match: Record<string, string>): string =>
  LATER_ID + JSON.stringify({ object, query, match, label: Object.values(match).join(" ") });

export const isLaterId = (value: unknown): value is string =>
  typeof value === "string" && value.startsWith(LATER_ID);

export const parseLaterId = (value: unknown): LaterId | undefined =>
  isLaterId(value) ? JSON.parse(value.slice(LATER_ID.length)) : undefined;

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

const withoutFunctionIds = (rows: object[]): unknown =>
  JSON.parse(JSON.stringify(rows).replace(/\{\d+\}|(?<="functionid":")\d+/g, ""));

/** Requires `probe` to keep answering with `rows`. */
export function pin(probe: Probe, rows: readonly object[]): Precondition {
  const watched = rows.map((row) => pick(row, probe.fields));
  const stable = probe.ignoresFunctionIds ? withoutFunctionIds(watched) : watched;
  return { ...probe, digest: sha256(canonical(stable)) };
}

export const reversed = (changes: FieldChange[]): FieldChange[] =>
  changes.map(({ in_words, ...change }) => ({
    ...change,
    before: change.after,
    after: change.before,
    ...(in_words && { in_words: { before: in_words.after, after: in_words.before } }),
  }));

/** A change that this program has sent, from its audit log. */
export interface OwnChange {
  /** Its place in the log. */
  seq: number;
  clock: number;
  plan_id: string;
  status: string;
  operation: string;
  summary: string;
  targets: Target[];
  /** The hosts that existed and that it reached, through groups and templates too. */
  hostids: string[];
  authorised_by: string;
  zabbix_user?: string;
  undoable: boolean;
  undone_by?: string;
}
