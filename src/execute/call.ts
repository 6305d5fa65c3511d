import { Failure, type Suggest } from "../core/errors.ts";
import { MINUTE } from "../domain/calendar.ts";
import { Reader } from "../zabbix/client/reader.ts";
import { clockError } from "../zabbix/clock.ts";
import type { Context } from "../zabbix/context.ts";
import type { Runtime, Session } from "./runtime.ts";

/** What a front end brings to one call. */
export interface Caller {
  runtime: Runtime;
  signal: AbortSignal;
  suggest: Suggest;
  progress?: Context["progress"];
  columns?: number;
  /** The most characters that the envelope may have as JSON. */
  maxChars?: number;
}

export const localZone = (): string => Temporal.Now.timeZoneId();

/** One call in progress: what it has to say beside its data, and the session that it used. */
export class Call {
  readonly warnings = new Set<string>();
  partial = false;
  session?: Session;

  constructor(readonly caller: Caller) {}

  /** A fresh view of Zabbix. Nothing remembered is trusted unless the caller will verify it. */
  async context({ trustsMemory = false, followsZabbixClock = false } = {}): Promise<Context> {
    const { runtime, signal, suggest, progress, columns } = this.caller;
    this.session ??= await runtime.session();
    const { connection, profile } = this.session;
    const clockCorrection = followsZabbixClock ? clockError(connection.server) : 0;
    const context: Context = {
      zabbix: new Reader(connection, signal, { trustsMemory }),
      now: Math.floor(Date.now() / 1000) + clockCorrection,
      clockCorrection,
      get zone() {
        return localZone();
      },
      serverZone: profile.settings.timezone,
      link: (page, query) => `${profile.url}/${page}?${new URLSearchParams(query)}`,
      columns,
      suggest,
      progress: progress ?? (() => {}),
      warn: (message) => this.warnings.add(message),
      incomplete: (message) => {
        this.warnings.add(message);
        this.partial = true;
      },
      optional: (what, work) =>
        work.catch((error) => {
          if (!(error instanceof Failure) || signal.aborted) throw error;
          context.incomplete(`Could not read ${what}: ${error.message}`);
          return null;
        }),
    };
    return context;
  }

  /** Runs a read on remembered lookups and the clock as last seen, and once more if either proves wrong. */
  async read<Value>(work: (context: Context) => Promise<Value>): Promise<Value> {
    const hopeful = await this.context({ trustsMemory: true, followsZabbixClock: true });
    const attempt = work(hopeful);
    await Promise.allSettled([attempt]);
    const drift = clockError(this.session?.connection.server) - (hopeful.clockCorrection ?? 0);
    if ((await hopeful.zabbix.verified()) && Math.abs(drift) < MINUTE) return attempt;
    this.warnings.clear();
    this.partial = false;
    return work(await this.context({ followsZabbixClock: true }));
  }
}
