// One run of an operation, with its own warnings, signal and clock.
// A run starts from what was learnt earlier, and is repeated here if that proves wrong.
import { Failure, type Suggest } from "../core/errors.ts";
import { zoneOf } from "../domain/zones.ts";
import { Reader, type ReaderTrust } from "../zabbix/client/reader.ts";
import type { Context } from "../zabbix/context.ts";
import { serverWarning } from "../zabbix/watch/server.ts";
import type { Runtime } from "./runtime.ts";
import type { SignIn } from "./sessions.ts";

/** What a front end gives every run. */
export interface Surroundings {
  runtime: Runtime;
  signal: AbortSignal;
  suggest: Suggest;
  progress?: Context["progress"];
  /** Whether a person at a terminal asked to see what is normally masked. */
  reveals?: boolean;
}

/** How far a run may rely on what was learnt earlier. */
export interface Trust extends ReaderTrust {
  /** The error in `now` that the answer can bear. */
  clockErrorSeconds: number;
}

export const localZone = (): string => zoneOf(Bun.env.TZ, Temporal.Now.timeZoneId());

export class Attempt {
  readonly warnings = new Set<string>();
  readonly context: Context;
  partial = false;
  /** What to say first if the Zabbix server is stopped. Set once the run has read anything. */
  serverWarning?: Promise<string | undefined>;
  readonly #discarded = new AbortController();
  readonly #clockOffsetsUsed = new Set<number>();

  constructor(
    readonly signIn: SignIn,
    { runtime, signal: callerSignal, suggest, progress, reveals = false }: Surroundings,
    trust?: ReaderTrust,
  ) {
    const { session, profile } = signIn;
    const signal = AbortSignal.any([callerSignal, this.#discarded.signal]);
    const startedAt = Math.floor(Date.now() / 1000);
    const offsetsUsed = this.#clockOffsetsUsed;
    this.context = {
      zabbix: new Reader(session, signal, trust, () => {
        this.serverWarning = serverWarning(this.context);
      }),
      get now() {
        offsetsUsed.add(session.server.clockOffset);
        return startedAt + session.server.clockOffset;
      },
      get zone() {
        return localZone();
      },
      serverZone: profile.settings.timezone,
      url: profile.url,
      otherProfiles: () => signIn.otherProfiles?.() ?? [],
      ownChanges: async (window) =>
        (await import("./change.ts")).ownChanges(runtime, signIn, window),
      link: (page, query) => `${profile.url}/${page}?${new URLSearchParams(query)}`,
      reveals,
      suggest,
      progress: (...step) => {
        if (!signal.aborted) progress?.(...step);
      },
      warn: (message) => this.warnings.add(message),
      incomplete: (message) => {
        this.warnings.add(message);
        this.partial = true;
      },
      optional: (what, work) =>
        work.catch((error) => {
          if (!(error instanceof Failure) || signal.aborted) throw error;
          this.context.incomplete(`Could not read ${what}: ${error.message}`);
          return null;
        }),
    };
  }

  /** Whether the names and the clock that the run relied on were right. */
  async held({ clockErrorSeconds }: Trust): Promise<boolean> {
    if (!(await this.context.zabbix.verified())) return false;
    const { clockOffset } = this.signIn.session.server;
    const errors = [...this.#clockOffsetsUsed].map((used) => Math.abs(used - clockOffset));
    return errors.every((error) => error < clockErrorSeconds);
  }

  /** Cancels the requests that it still has under way. */
  discard(): void {
    this.#discarded.abort();
  }
}

/** Runs `work`, and once more if it relied on something wrong. `start` makes each attempt. */
export async function runVerified<Value>(
  start: (trust?: Trust) => Attempt,
  trust: Trust,
  work: (context: Context) => Promise<Value>,
): Promise<Value> {
  const first = start(trust);
  const outcome = work(first.context);
  await Promise.allSettled([outcome]);
  if (await first.held(trust)) return outcome;
  first.discard();
  return work(start().context);
}
