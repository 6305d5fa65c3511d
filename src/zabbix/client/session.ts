// What belongs to a token: who it is, the names that it has looked up, and its secrets.

import pLimit, { type LimitFunction } from "p-limit";
import { isRecord } from "../../core/collections.ts";
import type { Failure } from "../../core/errors.ts";
import { headerDropped } from "./api-failures.ts";
import { cancelled } from "./http-failures.ts";
import { Memory } from "./memory.ts";
import {
  type Dialect,
  MAX_IN_FLIGHT,
  onWire,
  type RpcCall,
  type RpcOutcome,
  resultOf,
  type Sender,
  type Server,
  type Trace,
  VERSION_CALL,
} from "./server.ts";
import { LAST_WITH_BODY_AUTH, NEWEST } from "./versions.ts";

const RECHECK_MS = 60_000;
const MOST_REMEMBERED = 2 * 1024 * 1024;
const SESSION_ID_LENGTH = 32;
const ROLES: Record<string, Identity["role"]> = { 1: "user", 2: "admin", 3: "super_admin" };

export interface Identity {
  userid: string;
  username: string;
  roleid: string;
  role: "user" | "admin" | "super_admin";
}

export interface Directory {
  loadedAt: number;
  hosts: [hostid: string, host: string, name: string][];
  groups: [groupid: string, name: string][];
}

/** Where a session keeps every host's and group's name; see `directory.ts`. */
export interface DirectoryShelf {
  directory?: Directory;
  isLoading?: boolean;
}

export interface SessionOptions {
  /** Values besides the token that no output may hold. */
  secrets?: readonly string[];
  /** This token's share of the server's requests. */
  maxInFlight?: number;
  /** The size of the remembered lookups, in characters of JSON. */
  mostRemembered?: number;
  trace?: Trace;
}

/** A web server may drop the header, and a gateway may refuse it. */
const mayBeHeaderTrouble = ({ code, options }: Failure): boolean =>
  code === "AUTHENTICATION_FAILED" || (code === "CONNECTION_FAILED" && !options.retryable);

function failuresIn(reply: PromiseSettledResult<RpcOutcome[]>): Failure[] {
  if (reply.status === "rejected") return [reply.reason];
  return reply.value.flatMap((outcome) => ("failure" in outcome ? [outcome.failure] : []));
}

function identityOf(user: unknown): Identity | undefined {
  if (!isRecord(user)) return undefined;
  const { userid, username, roleid, type } = user as Record<string, string>;
  const role = ROLES[type ?? ""];
  return role && ({ userid, username, roleid, role } as Identity);
}

export class Session {
  /** As last seen. Undefined where Zabbix will not say, as for a rejected token. */
  identity?: Identity;
  /** Lookups that later calls may try at once, and always verify; see `Reader.remembered`. */
  readonly memory: Memory;
  /** Absent where a directory of every name would cost too much memory. */
  directoryShelf?: DirectoryShelf;
  /** When the last request that Zabbix accepted the token in was sent, by `performance.now()`. */
  acceptedAt = 0;
  /** Values that no output may hold. */
  readonly secrets: readonly string[];
  readonly #token: string;
  readonly #trace?: Trace;
  readonly #limit: LimitFunction;
  #identified?: { at: number; done: Promise<void> };

  constructor(
    readonly server: Server,
    token: string,
    options: SessionOptions = {},
  ) {
    const { secrets = [], maxInFlight = MAX_IN_FLIGHT, mostRemembered, trace } = options;
    this.memory = new Memory(mostRemembered ?? MOST_REMEMBERED);
    this.#token = token;
    this.#trace = trace;
    this.#limit = pLimit(maxInFlight);
    this.secrets = [token, ...secrets];
  }

  /**
   * Asks for the server's version and the token's user, unless both were told in the last minute.
   */
  async identify(signal?: AbortSignal): Promise<Identity | undefined> {
    if (!this.#identified || Date.now() - this.#identified.at > RECHECK_MS) {
      const done = this.#askIdentity();
      this.#identified = { at: Date.now(), done };
      done.catch(() => {
        this.#identified = undefined;
      });
    }
    await (signal ? abortable(this.#identified.done, signal) : this.#identified.done);
    return this.identity;
  }

  /**
   * Sends reads without waiting to learn the version. It assumes the one last seen, or the newest,
   * and sends again only if that proves to have mattered, as it also does after an upgrade.
   */
  async read(calls: RpcCall[], signal: AbortSignal): Promise<RpcOutcome[]> {
    const { server } = this;
    const exchange = (dialect: Dialect): Promise<RpcOutcome[]> =>
      this.#limit(() => this.#exchange(calls, { ...this.#sender(dialect), signal }));
    const assumed = server.dialect();
    const [first, user] = await Promise.allSettled([exchange(assumed), this.identify(signal)]);
    if (user.status === "rejected") throw user.reason;

    // The identity call has the token in its body, so it tells a bad token from a dropped header.
    const failures = failuresIn(first);
    const lostHeader = assumed.inHeader && user.value && failures.some(mayBeHeaderTrouble);
    if (lostHeader && server.dialect().release <= LAST_WITH_BODY_AUTH) {
      if (await this.identifyAgain(signal)) server.avoidsHeader = true;
    }

    const actual = server.dialect();
    if (wasMisspoken(calls, failures, assumed, actual)) return exchange(actual);

    const failedWith = (wanted: Failure["code"]) => failures.some(({ code }) => code === wanted);
    const isRejected = failedWith("AUTHENTICATION_FAILED");
    // A server that failed may be restarting into another version.
    if (isRejected || failedWith("CONNECTION_FAILED")) this.#identified = undefined;
    if (first.status === "rejected") throw first.reason;
    if (isRejected && actual.inHeader && (await this.identify(signal))) {
      return calls.map(() => ({ failure: headerDropped() }));
    }
    return first.value;
  }

  /** Sends once and never again: after a lost reply the change may or may not have been made. */
  async write(calls: RpcCall[]): Promise<RpcOutcome[]> {
    await this.identify();
    return this.server.send(calls, { ...this.#sender(this.server.dialect()), retries: false });
  }

  async #exchange(calls: RpcCall[], sender: Sender): Promise<RpcOutcome[]> {
    const sentAt = performance.now();
    const outcomes = await this.server.exchange(calls, sender);
    const provesToken = (outcome: RpcOutcome, index: number): boolean =>
      "result" in outcome && calls[index]?.method !== VERSION_CALL.method;
    if (outcomes.some(provesToken)) this.acceptedAt = Math.max(this.acceptedAt, sentAt);
    return outcomes;
  }

  #sender(dialect: Dialect): Sender {
    return { token: this.#token, dialect, retries: true, trace: this.#trace };
  }

  /** A token that was valid a moment ago may have been revoked since. */
  identifyAgain(signal?: AbortSignal): Promise<Identity | undefined> {
    this.#identified = undefined;
    return this.identify(signal);
  }

  async #askIdentity(): Promise<void> {
    const token = this.#token;
    const params = token.length === SESSION_ID_LENGTH ? { sessionid: token } : { token };
    const calls = [VERSION_CALL, { method: "user.checkAuthentication", params }];
    const sender = this.#sender({ release: NEWEST, inHeader: false });
    const sentAt = performance.now();
    const [version, user] = (await this.server.send(calls, sender)).map(resultOf);
    this.server.learnVersion(version);
    this.identity = identityOf(user);
    if (this.identity) this.acceptedAt = Math.max(this.acceptedAt, sentAt);
  }
}

/** Whether calls sent in the assumed dialect must be sent again in the actual one. */
function wasMisspoken(
  calls: RpcCall[],
  failures: Failure[],
  assumed: Dialect,
  actual: Dialect,
): boolean {
  const wasRefused = failures.some(({ code }) => code !== "TIMEOUT");
  if (assumed.inHeader !== actual.inHeader && wasRefused) return true;
  if (assumed.release === actual.release) return false;
  const wire = ({ release }: Dialect) => JSON.stringify(calls.map((call) => onWire(call, release)));
  return wire(assumed) !== wire(actual);
}

/** The identity call is shared between callers, so one that gives up does not end it. */
function abortable<Value>(shared: Promise<Value>, signal: AbortSignal): Promise<Value> {
  return new Promise((resolve, reject) => {
    const cancel = (): void => reject(cancelled());
    if (signal.aborted) cancel();
    signal.addEventListener("abort", cancel);
    shared.then(resolve, reject).finally(() => signal.removeEventListener("abort", cancel));
  });
}
