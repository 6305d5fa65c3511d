import { isRecord } from "../../core/collections.ts";
import { Failure } from "../../core/errors.ts";
import { type Query, type Row, SELECTED } from "./rows.ts";
import { widenSearch } from "./search.ts";
import type { RpcCall, RpcOutcome, Server } from "./server.ts";
import type { DirectoryShelf, Identity, Session } from "./session.ts";
import { type Feature, featureMissing, hasFeature, type Release, releaseOf } from "./versions.ts";

const READ_METHOD = /^([a-z]+\.get|sla\.getsli|apiinfo\.version)$/;

export interface CallOptions {
  /**
   * Calls on one lane share a request. A batch runs serially in one PHP process and its results
   * share that process's memory, so a heavy call does better on a lane of its own.
   */
  lane?: string;
  verbatim?: boolean;
}

/** What a run may use before it is verified. Only one that can be repeated trusts anything. */
export interface ReaderTrust {
  rememberedNames?: boolean;
  likelyAnswers?: boolean;
}

const evaluate = <Value>(given: Value | (() => Value)): Value =>
  given instanceof Function ? given() : given;

interface Waiting {
  call: RpcCall;
  lane?: string;
  outcome: PromiseWithResolvers<RpcOutcome>;
}

const unexpected = (method: string, what: string): Failure =>
  new Failure("ZABBIX_API_ERROR", `Zabbix answered ${method} with ${what}`);

/**
 * One operation's access to Zabbix. It cannot write. Calls made in the same tick share one HTTP
 * request.
 */
export class Reader {
  readonly #session: Session;
  readonly #signal: AbortSignal;
  readonly #trust: ReaderTrust;
  readonly #verifications: Promise<boolean | Error>[] = [];
  /** By content, so that shared queries that ask the same thing in one tick send it once. */
  #waiting = new Map<string, Waiting>();

  #onFirstCall?: () => void;

  /** What `onFirstCall` asks rides in the first request, and is not asked if there is none. */
  constructor(
    session: Session,
    signal: AbortSignal,
    trust: ReaderTrust = {},
    onFirstCall?: () => void,
  ) {
    this.#onFirstCall = onFirstCall;
    this.#session = session;
    this.#signal = signal;
    this.#trust = trust;
  }

  /** `object.get`, typed from the query. A missing member is an error, never an empty list. */
  async get<const Q extends Query>(
    object: string,
    query: Q,
    options?: CallOptions,
  ): Promise<Row<Q>[]> {
    const rows = await this.list<Row<Q>>(object, query, options);
    const members = Object.entries(SELECTED).filter(([select]) => query[select] !== undefined);
    const missing = rows[0] && members.find(([, member]) => !(member in (rows[0] as object)));
    if (missing) throw unexpected(`${object}.get`, `rows that lack '${missing[1]}'`);
    return rows;
  }

  /** `object.get` with a row type of the caller's own, for nested or optional members. */
  async list<Item>(object: string, query: object, options?: CallOptions): Promise<Item[]> {
    const wider = widenSearch(query);
    const rows = await this.call(`${object}.get`, wider?.query ?? query, options);
    if (!Array.isArray(rows) || !rows.every(isRecord))
      throw unexpected(`${object}.get`, "something other than a list");
    return (wider?.narrow(rows) ?? rows) as Item[];
  }

  async count(object: string, query: object, options?: CallOptions): Promise<number> {
    if (widenSearch(query))
      return (await this.list(object, { ...query, output: [] }, options)).length;
    const count = await this.call(`${object}.get`, { ...query, countOutput: true }, options);
    if (!/^\d+$/.test(String(count)) || Array.isArray(count))
      throw unexpected(`${object}.get`, "no count");
    return Number(count);
  }

  async call(
    method: string,
    params: object,
    { lane, verbatim }: CallOptions = {},
  ): Promise<unknown> {
    if (!READ_METHOD.test(method)) throw new Failure("OPERATION_DENIED", `${method} is not a read`);
    if (this.#onFirstCall) queueMicrotask(this.#onFirstCall);
    this.#onFirstCall = undefined;
    if (this.#waiting.size === 0) setImmediate(() => this.#flush());
    const call = { method, params, verbatim };
    const key = JSON.stringify(call);
    const waiting = this.#waiting.get(key) ?? {
      call,
      lane,
      outcome: Promise.withResolvers<RpcOutcome>(),
    };
    this.#waiting.set(key, waiting);
    const outcome = await waiting.outcome.promise;
    if ("failure" in outcome) throw outcome.failure;
    return outcome.result;
  }

  /** Free once any call has been answered, as `identity` is. */
  async server(): Promise<Pick<Server, "clockOffset"> & { version: string; release: Release }> {
    await this.identity();
    const { version = "", clockOffset } = this.#session.server;
    return { version, release: releaseOf(version), clockOffset };
  }

  /** The token's user. Undefined where Zabbix will not say. */
  identity(): Promise<Identity | undefined> {
    return this.#session.identify(this.#signal);
  }

  /** As last seen, without waiting. Undefined before Zabbix's first answer. */
  get knownRole(): Identity["role"] | undefined {
    return this.#session.identity?.role;
  }

  get directoryShelf(): DirectoryShelf | undefined {
    return this.#session.directoryShelf;
  }

  /** Any other token may be shown only a part of what exists, without being told. */
  async seesEverything(): Promise<boolean> {
    return (await this.identity())?.role === "super_admin";
  }

  async supports(feature: Feature): Promise<boolean> {
    return hasFeature((await this.server()).release, feature);
  }

  async require(feature: Feature): Promise<void> {
    if (!(await this.supports(feature)))
      throw featureMissing(feature, (await this.server()).version);
  }

  /**
   * For lookups such as name to id, never for monitoring state. An earlier answer is returned at
   * once and `lookup` joins the next request; if it disagrees, the executor discards the run and
   * starts again. A `likely` answer is treated in the same way where there is no earlier one.
   */
  async remembered<Value>(
    key: string,
    lookup: (earlier?: Value) => Promise<Value>,
    likely?: Value | (() => Value | undefined),
  ): Promise<Value> {
    const known = this.#trust.rememberedNames
      ? (this.#session.memory.get(key) as Value)
      : undefined;
    const earlier = known ?? (this.#trust.likelyAnswers ? evaluate(likely) : undefined);
    const fresh = lookup(earlier).then(
      (value) => this.remember(key, value),
      (error) => {
        this.#session.memory.delete(key);
        throw error;
      },
    );
    if (earlier === undefined) return fresh;
    this.#verifications.push(
      fresh.then(
        (value) => Bun.deepEquals(value, earlier),
        (error: Error) => error,
      ),
    );
    return earlier;
  }

  remember<Value>(key: string, value: Value): Value {
    this.#session.memory.set(key, value);
    return value;
  }

  /**
   * Whether everything remembered was still true. In order, since a later lookup may rest on an
   * earlier one.
   */
  async verified(): Promise<boolean> {
    for (const verification of this.#verifications) {
      const held = await verification;
      if (held instanceof Error) throw held;
      if (!held) return false;
    }
    return true;
  }

  #flush(): void {
    const lanes = Map.groupBy(this.#waiting.values(), ({ lane }) => lane);
    this.#waiting = new Map();
    for (const batch of lanes.values()) {
      const calls = batch.map(({ call }) => call);
      this.#session
        .read(calls, this.#signal)
        .catch((failure: Failure) => calls.map(() => ({ failure })))
        .then((outcomes) => {
          for (const [index, { outcome }] of batch.entries())
            outcome.resolve(outcomes[index] as RpcOutcome);
        });
    }
  }
}

/** Rows for `ids`, taking those already fetched on a guess and asking only for the rest. */
export async function completeRows<Key extends string, Item extends Record<Key, string>>(
  key: Key,
  ids: readonly string[],
  guessed: readonly Item[],
  fetchRest: (ids: string[]) => Promise<Item[]>,
): Promise<Map<string, Item>> {
  const rows = new Map<string, Item>(guessed.map((row) => [row[key], row]));
  const missing = [...new Set(ids)].filter((id) => !rows.has(id));
  if (missing.length > 0) for (const row of await fetchRest(missing)) rows.set(row[key], row);
  return rows;
}
