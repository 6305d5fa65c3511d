import pLimit from "p-limit";
import { chunks, isRecord } from "../../core/collections.ts";
import type { Endpoint } from "../../core/endpoint.ts";
import { Failure } from "../../core/errors.ts";
import { apiFailure, headerConflict, headerDropped } from "./api-failures.ts";
import { type HttpReply, post } from "./http.ts";
import { cancelled } from "./http-failures.ts";
import {
  LAST_WITH_BODY_AUTH,
  largestBatch,
  NEWEST,
  paramsFor,
  type Release,
  releaseOf,
  resultFrom,
  usesHeader,
} from "./versions.ts";

export const MAX_IN_FLIGHT = 8;
const RETRY_DELAYS_MS = [100, 500];
const RECHECK_MS = 60_000;
const CLOCK_TOLERANCE_SECONDS = 5;
const SESSION_ID_LENGTH = 32;
const ROLES: Record<string, Identity["role"]> = { 1: "user", 2: "admin", 3: "super_admin" };

export interface Call {
  method: string;
  params: object;
  /** Sent as given, not adapted to the server's version. */
  verbatim?: boolean;
}

export type Outcome = { result: unknown } | { failure: Failure };

export interface Identity {
  userid: string;
  username: string;
  roleid: string;
  role: "user" | "admin" | "super_admin";
}

export interface Server {
  version: string;
  release: Release;
  /** Undefined where Zabbix will not say, as for a rejected token. */
  identity?: Identity;
  /** The frontend's clock minus ours, in seconds; 0 if they agree as closely as a `Date` header can show. */
  clockOffset: number;
}

export type Trace = (calls: Call[], outcome: string) => void;

interface Dialect {
  release: Release;
  inHeader: boolean;
}

const VERSION_CALL: Call = { method: "apiinfo.version", params: {} };
const isAnonymous = ({ method }: Call): boolean =>
  /^(apiinfo\.version|user\.checkAuthentication)$/i.test(method);
/** A web server may drop the header, and a gateway may refuse it. */
const mayBeHeaderTrouble = ({ code, options }: Failure): boolean =>
  code === "AUTHENTICATION_FAILED" || (code === "CONNECTION_FAILED" && !options.retryable);
const resultOf = (outcome: Outcome | undefined): unknown =>
  outcome && "result" in outcome && outcome.result;

const failureOf = (outcome: Outcome): Failure[] => ("failure" in outcome ? [outcome.failure] : []);

const onWire = (call: Call, release: Release): Call => ({
  method: call.method,
  params: call.verbatim ? call.params : paramsFor(release, call.method, call.params),
});

/** One Zabbix, shared by every call that the process makes to it. */
export class Connection {
  /** As last seen. */
  server?: Server;
  /** What an earlier process saw. It only chooses the first request's dialect. */
  expectedRelease?: Release;
  /** Lookups that later calls may try at once, and always verify; see `Reader.remembered`. */
  readonly memory = new Map<string, unknown>();
  readonly #endpoint: Endpoint;
  readonly #trace?: Trace;
  readonly #limit = pLimit(MAX_IN_FLIGHT);
  #avoidsHeader: boolean;
  #probe?: { at: number; done: Promise<Server> };

  constructor(endpoint: Endpoint, trace?: Trace) {
    this.#endpoint = endpoint;
    this.#trace = trace;
    this.#avoidsHeader = "authorization" in endpoint.headers;
  }

  /** Asks the server who it is and who we are, unless it said so within the last minute. */
  probe(signal?: AbortSignal): Promise<Server> {
    if (!this.#probe || Date.now() - this.#probe.at > RECHECK_MS) {
      const done = this.#identify();
      this.#probe = { at: Date.now(), done };
      done.catch(() => {
        this.#probe = undefined;
      });
    }
    return signal ? abortable(this.#probe.done, signal) : this.#probe.done;
  }

  /**
   * Sends a batch of reads without waiting to learn the version: it assumes the one last seen, or the newest,
   * and sends again only if that proves to have mattered. The same path follows an upgrade of a running server.
   */
  async read(calls: Call[], signal: AbortSignal): Promise<Outcome[]> {
    const assumed = this.#dialect();
    const [first, probed] = await Promise.allSettled([
      this.#exchange(calls, assumed, signal),
      this.probe(signal),
    ]);
    if (probed.status === "rejected") throw probed.reason;
    const failures: Failure[] =
      first.status === "rejected" ? [first.reason] : first.value.flatMap(failureOf);
    if (
      assumed.inHeader &&
      failures.some(mayBeHeaderTrouble) &&
      probed.value.release <= LAST_WITH_BODY_AUTH
    ) {
      this.#avoidsHeader = true;
    }
    const actual = this.#dialect();
    const wire = ({ release }: Dialect): string =>
      JSON.stringify(calls.map((call) => onWire(call, release)));
    const wrongAuth =
      assumed.inHeader !== actual.inHeader && failures.some(({ code }) => code !== "TIMEOUT");
    if (wrongAuth || (assumed.release !== actual.release && wire(assumed) !== wire(actual))) {
      return this.#exchange(calls, actual, signal);
    }
    // A server that failed may be restarting into another version.
    if (
      failures.some(({ code }) => code === "CONNECTION_FAILED" || code === "AUTHENTICATION_FAILED")
    )
      this.#probe = undefined;
    if (first.status === "rejected") throw first.reason;
    // The probe carries the token in its body, so it tells a bad token from a dropped header.
    const isRejected =
      actual.inHeader && failures.some(({ code }) => code === "AUTHENTICATION_FAILED");
    return isRejected && (await this.probe(signal)).identity
      ? calls.map(() => ({ failure: headerDropped() }))
      : first.value;
  }

  /** Sends once and never again: after a lost reply the change may or may not have been made. */
  async write(calls: Call[]): Promise<Outcome[]> {
    await this.probe();
    return (await this.#post(calls, this.#dialect(), { retry: false })).outcomes;
  }

  #dialect(): Dialect {
    const release =
      this.server?.release ??
      Math.min(this.expectedRelease ?? NEWEST, this.#avoidsHeader ? LAST_WITH_BODY_AUTH : NEWEST);
    return { release, inHeader: usesHeader(release, this.#avoidsHeader) };
  }

  async #identify(): Promise<Server> {
    const { token } = this.#endpoint;
    const params = token.length === SESSION_ID_LENGTH ? { sessionid: token } : { token };
    const calls = [VERSION_CALL, { method: "user.checkAuthentication", params }];
    const { outcomes, date } = await this.#post(
      calls,
      { release: NEWEST, inHeader: false },
      { retry: true },
    );
    const [version, user] = outcomes.map(resultOf);
    const { userid, username, roleid, type } = (isRecord(user) ? user : {}) as Record<
      string,
      string
    >;
    const role = ROLES[type ?? ""];
    const offset = Math.round((Date.parse(date ?? "") - Date.now()) / 1000);
    this.server = {
      version: String(version),
      release: releaseOf(version),
      identity: role && ({ userid, username, roleid, role } as Identity),
      clockOffset: Math.abs(offset) > CLOCK_TOLERANCE_SECONDS ? offset : 0,
    };
    return this.server;
  }

  async #exchange(calls: Call[], dialect: Dialect, signal: AbortSignal): Promise<Outcome[]> {
    const batches = chunks(calls, largestBatch(dialect.release));
    if (batches.length > 1)
      return (
        await Promise.all(batches.map((batch) => this.#exchange(batch, dialect, signal)))
      ).flat();
    const send = async (batch: Call[]): Promise<Outcome[]> =>
      batch.length > 0 ? (await this.#post(batch, dialect, { retry: true, signal })).outcomes : [];
    if (dialect.inHeader) {
      // Zabbix refuses its anonymous methods in a request that has the header.
      const [anonymous, signed] = await Promise.all([
        send(calls.filter(isAnonymous)),
        send(calls.filter((call) => !isAnonymous(call))),
      ]);
      return calls.map((call) => (isAnonymous(call) ? anonymous : signed).shift() as Outcome);
    }
    // With the token in the body, verifying the version costs no request.
    const [reported, ...outcomes] = await send([VERSION_CALL, ...calls]);
    const version = resultOf(reported);
    if (typeof version === "string" && this.server)
      Object.assign(this.server, { version, release: releaseOf(version) });
    return outcomes;
  }

  async #post(
    calls: Call[],
    { release, inHeader }: Dialect,
    { retry, signal }: { retry: boolean; signal?: AbortSignal },
  ): Promise<{ outcomes: Outcome[]; date: string | null }> {
    const bearer = inHeader && !calls.every(isAnonymous);
    if (bearer && this.#endpoint.headers.authorization) throw headerConflict();
    const sent = calls.map((call) => onWire(call, release));
    const auth = (call: Call): string | undefined =>
      bearer || isAnonymous(call) ? undefined : this.#endpoint.token;
    const body = JSON.stringify(
      sent.map((call, id) => ({ jsonrpc: "2.0", id, ...call, auth: auth(call) })),
    );
    const { replies, date } = await this.#attempt(sent, retry ? RETRY_DELAYS_MS : [], () =>
      post(this.#endpoint, body, { bearer, signal }),
    );
    const byId = new Map(replies.map((reply) => [reply.id, reply]));
    const outcomes = calls.map(({ method, verbatim }, id): Outcome => {
      const reply = byId.get(id) ?? byId.get(null);
      if (reply?.error) return { failure: apiFailure(method, reply.error, bearer) };
      if (reply?.id === id)
        return { result: verbatim ? reply.result : resultFrom(release, method, reply.result) };
      return {
        failure: new Failure("CONNECTION_FAILED", `the reply holds no answer to ${method}`, {
          retryable: retry,
        }),
      };
    });
    return { outcomes, date };
  }

  async #attempt(
    calls: Call[],
    delays: number[],
    request: () => Promise<HttpReply>,
  ): Promise<HttpReply> {
    const started = performance.now();
    try {
      const reply = await this.#limit(request);
      this.#trace?.(calls, `answered in ${Math.round(performance.now() - started)} ms`);
      return reply;
    } catch (error) {
      const { code, message, options } = error as Failure;
      this.#trace?.(calls, message);
      const [delay, ...later] = delays;
      // A timeout is not repeated: the caller has waited long enough, and Zabbix may still be working on it.
      if (delay === undefined || code !== "CONNECTION_FAILED" || !options.retryable) throw error;
      await Bun.sleep(delay * (1 + Math.random() / 2));
      return this.#attempt(calls, later, request);
    }
  }
}

/** The probe is shared between callers, so one that gives up stops waiting without ending it. */
function abortable<Value>(shared: Promise<Value>, signal: AbortSignal): Promise<Value> {
  return new Promise((resolve, reject) => {
    const cancel = (): void => reject(cancelled());
    if (signal.aborted) cancel();
    signal.addEventListener("abort", cancel);
    shared.then(resolve, reject).finally(() => signal.removeEventListener("abort", cancel));
  });
}
