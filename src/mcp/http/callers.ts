// `--caller-tokens`: each request's bearer token is that caller's Zabbix token.
// Tokens live in this process's memory only, and Zabbix decides what each may do.
import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { Failure } from "../../core/errors.ts";
import { sha256 } from "../../domain/change.ts";
import type { Runtime } from "../../execute/runtime.ts";
import type { SignIn } from "../../execute/sessions.ts";
import { MAX_IN_FLIGHT } from "../../zabbix/client/server.ts";
import type { Admission, Door } from "./door.ts";
import { bearerOf, refusal, unauthorised } from "./guards.ts";
import { Allowance } from "./rate-limit.ts";

export const LIMITS = {
  sessions: 1000,
  idleMinutes: 30,
  /** Of a session's remembered names, as JSON. */
  rememberedCharacters: 32 * 1024,
  requestsPerMinute: 600,
  callsAtOnce: 32,
  /** From one address, since each costs Zabbix a request. */
  badTokensPerMinute: 60,
  waitingSignIns: 1000,
};

/** An API token has 64 digits, and the id of a web session 32. */
const ZABBIX_TOKEN = /^([\da-f]{32}){1,2}$/i;

/** Limits follow the Zabbix user, who can make any number of tokens. */
interface Usage {
  allowance: Allowance;
  running: number;
}

const rejected = (): Response =>
  unauthorised("send a valid Zabbix API token of your own as 'Authorization: Bearer TOKEN'");

const tooMany = (cause: string, seconds: number): Response =>
  refusal(429, `${cause}; try again in ${seconds} s`, { "retry-after": String(seconds) });

function unreachable(error: unknown): Response {
  if (!(error instanceof Failure)) throw error;
  // The cause names the server's own settings, which are not for a stranger.
  const message = `Zabbix could not be asked about the token (${error.code})`;
  return refusal(503, message, { "retry-after": "5" });
}

export class Callers implements Door {
  readonly #sessions: LRUCache<string, SignIn>;
  readonly #usage: LRUCache<string, Usage>;
  readonly #badTokens: LRUCache<string, Allowance>;
  /** Few enough to bound a burst of bad tokens, and enough that a busy server lets a team in. */
  readonly #signingIn = pLimit(64);

  constructor(
    readonly runtime: Runtime,
    readonly limits = LIMITS,
  ) {
    const max = limits.sessions;
    const ttl = limits.idleMinutes * 60_000;
    this.#sessions = new LRUCache({ max, ttl, ttlAutopurge: true, updateAgeOnGet: true });
    this.#usage = new LRUCache({
      max,
      memoMethod: () => ({ allowance: new Allowance(limits.requestsPerMinute), running: 0 }),
    });
    this.#badTokens = new LRUCache({
      max,
      memoMethod: () => new Allowance(limits.badTokensPerMinute),
    });
  }

  async admit(request: Request, address: string): Promise<Admission | Response> {
    const token = bearerOf(request);
    if (!token || !ZABBIX_TOKEN.test(token)) return rejected();
    const key = sha256(token);
    const arrived = performance.now();
    const signIn = this.#sessions.get(key) ?? (await this.#signIn(key, token, address));
    if (signIn instanceof Response) return signIn;
    const { identity } = signIn.session;
    if (!identity) return this.#reject(key);

    const usage = this.#usage.memo(identity.userid);
    const { callsAtOnce, requestsPerMinute } = this.limits;
    const { wait } = usage.allowance;
    if (wait > 0) return tooMany(`the limit is ${requestsPerMinute} requests a minute`, wait);
    if (usage.running >= callsAtOnce) return tooMany(`${callsAtOnce} calls are running`, 1);
    usage.allowance.spend();

    let calls = 0;
    return {
      credential: { signIn: async () => signIn, forget: () => this.#sessions.delete(key) },
      user: () => identity.username,
      async during(work) {
        // The request has paid for one call; a batch pays for the others as they start.
        if (calls++ > 0) usage.allowance.spend();
        usage.running++;
        return work().finally(() => usage.running--);
      },
      confirm: () => this.#confirm(key, signIn, arrived),
    };
  }

  /** A token may be revoked at any moment. Most calls prove it good as they go, at no cost. */
  async #confirm(key: string, { session }: SignIn, since: number): Promise<Response | undefined> {
    if (session.acceptedAt >= since) return undefined;
    try {
      return (await session.identifyAgain()) ? undefined : this.#reject(key);
    } catch (error) {
      return unreachable(error);
    }
  }

  #reject(key: string): Response {
    this.#sessions.delete(key);
    return rejected();
  }

  #signIn(key: string, token: string, address: string): Promise<SignIn | Response> | Response {
    if (this.#signingIn.pendingCount >= this.limits.waitingSignIns) {
      return tooMany("too many callers are signing in", 5);
    }
    return this.#signingIn(async () => {
      const known = this.#sessions.get(key);
      if (known) return known;
      const badTokens = this.#badTokens.memo(address);
      const { wait } = badTokens;
      if (wait > 0) return tooMany("too many tokens from this address were rejected", wait);

      const signIn = this.#open(token);
      const identity = await signIn.session.identify().catch(unreachable);
      if (identity instanceof Response) return identity;
      if (!identity) {
        badTokens.spend();
        return rejected();
      }
      this.#sessions.set(key, signIn);
      return signIn;
    });
  }

  #open(token: string): SignIn {
    const profile = this.runtime.profile();
    const session = this.runtime.sessions.open(profile, token, {
      maxInFlight: MAX_IN_FLIGHT / 2,
      mostRemembered: this.limits.rememberedCharacters,
    });
    return { profile, session, tokenSource: "the request", ownsPlansOnly: true };
  }
}
