// What belongs to a URL, whoever asks: its version, its clock and the limit on requests to it.
import pLimit from "p-limit";
import { chunks } from "../../core/collections.ts";
import type { Endpoint } from "../../core/endpoint.ts";
import { Failure } from "../../core/errors.ts";
import { apiFailure, headerConflict } from "./api-failures.ts";
import { forAnyStorage, fromAnyStorage } from "./history-storage.ts";
import { type HttpReply, postBatch } from "./http.ts";
import {
  LAST_WITH_BODY_AUTH,
  paramsFor,
  type Release,
  releaseOf,
  resultFrom,
  usesHeader,
} from "./versions.ts";

export const MAX_IN_FLIGHT = 8;
/** A `Date` header shows whole seconds, and takes time to arrive. */
export const CLOCK_PRECISION_SECONDS = 5;
const RETRY_DELAYS_MS = [100, 500];
/** What a first request assumes, before the server has told its version. */
const LIKELIEST: Release = 700;
/**
 * Calls in one request. With the token in the body, PHP logs a notice for each call. About twenty
 * of them overflow nginx's default FastCGI buffer, and the request ends in a 502.
 */
const LARGEST_BATCH = { inHeader: 200, inBody: 16 };

export interface RpcCall {
  method: string;
  params: object;
  /** Sent as given, not adapted to the server's version. */
  verbatim?: boolean;
}

export type RpcOutcome = { result: unknown } | { failure: Failure };

export interface Dialect {
  release: Release;
  inHeader: boolean;
}

export type Trace = (calls: RpcCall[], outcome: string) => void;

/** Who sends a request, and how. */
export interface Sender {
  token: string;
  dialect: Dialect;
  /** Only reads are sent again after a failure. */
  retries: boolean;
  signal?: AbortSignal;
  trace?: Trace;
}

export const VERSION_CALL: RpcCall = { method: "apiinfo.version", params: {} };

const isAnonymous = ({ method }: RpcCall): boolean =>
  /^(apiinfo\.version|user\.checkAuthentication)$/i.test(method);

export const resultOf = (outcome: RpcOutcome | undefined): unknown =>
  outcome && "result" in outcome ? outcome.result : undefined;

export const onWire = (call: RpcCall, release: Release): RpcCall => ({
  method: call.method,
  params: call.verbatim ? call.params : paramsFor(release, call.method, call.params),
});

export class Server {
  /** As last reported; absent until the server has answered. */
  version?: string;
  /** What an earlier process saw. It only chooses the first request's dialect. */
  expectedRelease?: Release;
  /** The frontend's clock minus this machine's, in seconds. */
  clockOffset = 0;
  /** Whether a proxy uses the Authorization header, or the web server was seen to drop it. */
  avoidsHeader: boolean;
  readonly #endpoint: Endpoint;
  readonly #limit = pLimit(MAX_IN_FLIGHT);

  constructor(endpoint: Endpoint) {
    this.#endpoint = endpoint;
    this.avoidsHeader = "authorization" in endpoint.headers;
  }

  get release(): Release | undefined {
    return this.version === undefined ? undefined : releaseOf(this.version);
  }

  /** Epoch seconds by Zabbix's clock. */
  now(): number {
    return Math.floor(Date.now() / 1000) + this.clockOffset;
  }

  dialect(): Dialect {
    const newestPossible = this.avoidsHeader ? LAST_WITH_BODY_AUTH : Infinity;
    const release = this.release ?? Math.min(this.expectedRelease ?? LIKELIEST, newestPossible);
    return { release, inHeader: usesHeader(release, this.avoidsHeader) };
  }

  /** Takes the answer to `apiinfo.version`, and refuses a version that is too old. */
  learnVersion(version: unknown): void {
    releaseOf(version);
    this.version = String(version);
  }

  /** Sends reads, side by side in as many requests as the dialect needs. */
  async exchange(calls: RpcCall[], sender: Sender): Promise<RpcOutcome[]> {
    const { inHeader } = sender.dialect;
    const portable = calls.map(forAnyStorage);
    const answers = inHeader
      ? chunks(portable, LARGEST_BATCH.inHeader).map((batch) => this.#sendWithHeader(batch, sender))
      : chunks(portable, LARGEST_BATCH.inBody - 1).map((batch) => this.#sendInBody(batch, sender));
    const outcomes = (await Promise.all(answers)).flat();
    const ask = async (call: RpcCall) => (await this.send([call], sender))[0] as RpcOutcome;
    return Promise.all(
      calls.map((call, index) => fromAnyStorage(call, outcomes[index] as RpcOutcome, ask)),
    );
  }

  /** Sends the calls in order, in one request unless they are too many for the dialect. */
  async send(calls: RpcCall[], sender: Sender): Promise<RpcOutcome[]> {
    const outcomes: RpcOutcome[] = [];
    const size = sender.dialect.inHeader ? LARGEST_BATCH.inHeader : LARGEST_BATCH.inBody;
    for (const batch of chunks(calls, size)) {
      outcomes.push(...(await this.#request(batch, sender)));
    }
    return outcomes;
  }

  async #request(calls: RpcCall[], sender: Sender): Promise<RpcOutcome[]> {
    const { token, dialect, retries, signal } = sender;
    const bearer = dialect.inHeader && !calls.every(isAnonymous) ? token : undefined;
    if (bearer && this.#endpoint.headers.authorization) throw headerConflict();

    const sent = calls.map((call) => onWire(call, dialect.release));
    const messages = sent.map((call, id) => {
      const auth = bearer || isAnonymous(call) ? undefined : token;
      return { jsonrpc: "2.0", id, ...call, auth };
    });
    const request = () => postBatch(this.#endpoint, messages, { bearer, signal });
    const trace = (outcome: string) => sender.trace?.(sent, outcome);
    const { replies, clockOffset } = await this.#deliver(
      request,
      retries ? RETRY_DELAYS_MS : [],
      trace,
    );
    this.#learnClock(clockOffset);

    const byId = new Map(replies.map((reply) => [reply.id, reply]));
    return calls.map(({ method, verbatim }, id): RpcOutcome => {
      const reply = byId.get(id) ?? byId.get(null);
      if (reply?.error) return { failure: apiFailure(method, reply.error, bearer !== undefined) };
      if (reply?.id !== id) {
        const message = `the reply holds no answer to ${method}`;
        return { failure: new Failure("CONNECTION_FAILED", message, { retryable: retries }) };
      }
      if (verbatim) return { result: reply.result };
      return { result: resultFrom(dialect.release, method, reply.result) };
    });
  }

  /** Zabbix refuses its anonymous methods in a request that has the header. */
  async #sendWithHeader(calls: RpcCall[], sender: Sender): Promise<RpcOutcome[]> {
    const { anonymous = [], signed = [] } = Object.groupBy(calls, (call) =>
      isAnonymous(call) ? "anonymous" : "signed",
    );
    const [ofAnonymous, ofSigned] = await Promise.all([
      this.send(anonymous, sender),
      this.send(signed, sender),
    ]);
    return calls.map((call) => (isAnonymous(call) ? ofAnonymous : ofSigned).shift() as RpcOutcome);
  }

  /** With the token in the body, verifying the version costs no request. */
  async #sendInBody(calls: RpcCall[], sender: Sender): Promise<RpcOutcome[]> {
    const [reported, ...outcomes] = await this.send([VERSION_CALL, ...calls], sender);
    const version = resultOf(reported);
    if (typeof version === "string") this.learnVersion(version);
    return outcomes;
  }

  #learnClock(offset: number): void {
    if (Number.isNaN(offset)) return;
    // Smaller differences are the header's own error, and following them would make time jitter.
    if (Math.abs(offset) <= CLOCK_PRECISION_SECONDS) this.clockOffset = 0;
    else if (Math.abs(offset - this.clockOffset) > 2) this.clockOffset = offset;
  }

  async #deliver(
    request: () => Promise<HttpReply>,
    retryDelays: number[],
    trace: (outcome: string) => void,
  ): Promise<HttpReply> {
    const started = performance.now();
    try {
      const reply = await this.#limit(request);
      trace(`answered in ${Math.round(performance.now() - started)} ms`);
      return reply;
    } catch (error) {
      const { code, message, options } = error as Failure;
      trace(message);
      const [delay, ...later] = retryDelays;
      // A timeout is not repeated: the caller has waited long enough, and Zabbix may still be busy.
      if (delay === undefined || code !== "CONNECTION_FAILED" || !options.retryable) throw error;
      await Bun.sleep(delay * (1 + Math.random() / 2));
      return this.#deliver(request, later, trace);
    }
  }
}
