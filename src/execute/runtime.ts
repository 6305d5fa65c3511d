import { findToken } from "../config/credentials.ts";
import { loadEndpoint } from "../config/endpoint.ts";
import type { Env } from "../config/environment.ts";
import { loadProfile, type Profile } from "../config/profile.ts";
import { maskCall } from "../domain/masking.ts";
import { cleanText } from "../domain/untrusted.ts";
import { Connection, type Trace } from "../zabbix/client/connection.ts";
import { recallHints } from "./hints.ts";

export interface Settings {
  env: Env;
  /** From `--profile`. */
  profile?: string;
  timeoutSeconds?: number;
  /** From `--token-stdin`. */
  token?: string;
  debug?: (line: string) => void;
  /** For a process that answers once. */
  usesHints?: boolean;
}

export interface Session {
  profile: Profile;
  tokenSource: string;
  connection: Connection;
}

/** What a process keeps between calls: its profile and its connection, opened when first needed. */
export class Runtime {
  /** Values that no output may hold. */
  readonly secrets: string[] = [];
  /** Set once there is a session that uses hints. */
  saveHints?: () => void;
  #session?: Promise<Session>;
  #profileName?: string;

  constructor(readonly settings: Settings) {
    this.#profileName = settings.profile;
  }

  /** Read afresh each time. The first choice sticks, so that `profile use` does not move a running server. */
  profile(): Profile {
    const profile = loadProfile(this.settings.env, this.#profileName);
    this.#profileName = profile.name;
    return profile;
  }

  session(): Promise<Session> {
    this.#session ??= this.#open().catch((error) => {
      this.disconnect();
      throw error;
    });
    return this.#session;
  }

  /** The next call reads its settings again, and so picks up a replaced token. */
  disconnect(): void {
    this.#session = undefined;
  }

  connect(profile: Pick<Profile, "url" | "settings">, token: string): Connection {
    const { env, timeoutSeconds, debug } = this.settings;
    const { endpoint, secrets } = loadEndpoint(env, profile, token, timeoutSeconds);
    this.secrets.push(...secrets.filter((secret) => !this.secrets.includes(secret)));
    const trace: Trace | undefined =
      debug &&
      ((calls, outcome) => {
        debug(cleanText(`POST ${endpoint.url}: ${outcome}`, this.secrets));
        for (const { method, params } of calls)
          debug(cleanText(`  ${method} ${JSON.stringify(maskCall(method, params))}`, this.secrets));
      });
    return new Connection(endpoint, trace);
  }

  async #open(): Promise<Session> {
    const profile = this.profile();
    const token = await findToken(this.settings.env, profile, this.settings.token);
    const connection = this.connect(profile, token.value);
    if (this.settings.usesHints)
      this.saveHints = recallHints(this.settings.env, profile.url, connection);
    return { profile, tokenSource: token.source, connection };
  }
}
