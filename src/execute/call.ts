import type { Profile } from "../config/profile.ts";
import { MINUTE } from "../domain/calendar.ts";
import { Reader } from "../zabbix/client/reader.ts";
import { CLOCK_PRECISION_SECONDS } from "../zabbix/client/server.ts";
import type { Session } from "../zabbix/client/session.ts";
import type { Context } from "../zabbix/context.ts";
import { Attempt, runVerified, type Surroundings, type Trust } from "./attempt.ts";

import type { Credential, SignIn } from "./sessions.ts";

const IN_A_READ: Trust = { rememberedNames: true, likelyAnswers: true, clockErrorSeconds: MINUTE };
const IN_A_PLAN: Trust = { likelyAnswers: true, clockErrorSeconds: CLOCK_PRECISION_SECONDS };

/** What a front end brings to one call. */
export interface Caller extends Surroundings {
  credential: Credential;
  /** The most characters that the envelope may have as JSON. */
  maxChars?: number;
}

/** One command or tool call in progress: whom it acts as, and what it says beside its data. */
export class Call {
  /** Set once the call has needed Zabbix. */
  signedIn?: SignIn;
  readonly #ownWarnings = new Set<string>();
  readonly #attempts = new Set<Attempt>();
  readonly #sessions = new Set<Session>();

  constructor(readonly caller: Caller) {}

  get warnings(): string[] {
    const ofAttempts = [...this.#attempts].flatMap(({ warnings }) => [...warnings]);
    return [...new Set([...ofAttempts, ...this.#ownWarnings])];
  }

  get partial(): boolean {
    return [...this.#attempts].some(({ partial }) => partial);
  }

  async serverWarning(): Promise<string | undefined> {
    const said = await Promise.all([...this.#attempts].map(({ serverWarning }) => serverWarning));
    return said.find(Boolean);
  }

  /** Values that no output of this call may hold. */
  get secrets(): string[] {
    return [...this.#sessions].flatMap(({ secrets }) => secrets);
  }

  warn(message: string): void {
    this.#ownWarnings.add(message);
  }

  async signIn(): Promise<SignIn> {
    this.signedIn ??= await this.caller.credential.signIn();
    this.#sessions.add(this.signedIn.session);
    return this.signedIn;
  }

  /** For trying a token that is not stored yet. */
  readerFor(profile: Pick<Profile, "url" | "settings">, token: string): Reader {
    const session = this.caller.runtime.sessions.open(profile, token);
    this.#sessions.add(session);
    return new Reader(session, this.caller.signal);
  }

  /** For work that is never repeated, and so trusts nothing unverified. */
  async context(): Promise<Context> {
    const attempt = new Attempt(await this.signIn(), { ...this.caller, reveals: false });
    this.#attempts.add(attempt);
    return attempt.context;
  }

  read<Value>(work: (context: Context) => Promise<Value>): Promise<Value> {
    return this.#run(IN_A_READ, this.caller, work);
  }

  /** Planning only reads, so it too can be repeated. A plan is stored, so it reveals nothing. */
  plan<Value>(work: (context: Context) => Promise<Value>): Promise<Value> {
    return this.#run(IN_A_PLAN, { ...this.caller, reveals: false }, work);
  }

  async #run<Value>(
    trust: Trust,
    surroundings: Surroundings,
    work: (context: Context) => Promise<Value>,
  ): Promise<Value> {
    const signIn = await this.signIn();
    let current: Attempt | undefined;
    const start = (given?: Trust): Attempt => {
      if (current) this.#attempts.delete(current);
      current = new Attempt(signIn, surroundings, given);
      this.#attempts.add(current);
      return current;
    };
    return runVerified(start, trust, work);
  }
}
