// From a profile and a token to a session.
import { findToken } from "../config/credentials.ts";
import { loadEndpoint } from "../config/endpoint.ts";
import { type Profile, storedUrls } from "../config/profile.ts";
import { maskCall } from "../domain/masking/fields.ts";
import { cleanText } from "../domain/untrusted.ts";
import { Reader } from "../zabbix/client/reader.ts";
import { Server, type Trace } from "../zabbix/client/server.ts";
import { Session, type SessionOptions } from "../zabbix/client/session.ts";
import { refreshDirectory } from "../zabbix/directory.ts";
import { recallHints } from "./hints.ts";
import type { Log, Settings } from "./settings.ts";

/** A session, and the profile that it was opened for. */
export interface SignIn {
  profile: Profile;
  session: Session;
  /** Where the token came from, in words. */
  tokenSource: string;
  /** For a caller who brought a token: other Zabbix users' plans do not exist for them. */
  ownsPlansOnly?: boolean;
  /** Only for the machine's own user. */
  otherProfiles?(): { name: string; url: string }[];
}

/** Whom a call acts as. */
export interface Credential {
  signIn(): Promise<SignIn>;
  /** Called when Zabbix has rejected the token. */
  forget(): void;
}

function traceTo(log: Log, url: string, secrets: readonly string[]): Trace {
  return (calls, outcome) => {
    log.debug(cleanText(`POST ${url}: ${outcome}`, secrets));
    for (const { method, params } of calls) {
      log.debug(cleanText(`  ${method} ${JSON.stringify(maskCall(method, params))}`, secrets));
    }
  };
}

/** Opens sessions. Those that reach one Zabbix in one way share a `Server`, and so its limit. */
export class Sessions {
  readonly #servers = new Map<string, Server>();

  constructor(readonly settings: Settings) {}

  open(
    profile: Pick<Profile, "url" | "settings">,
    token: string,
    limits: Pick<SessionOptions, "maxInFlight" | "mostRemembered"> = {},
  ): Session {
    const { env, timeoutSeconds, log, debugs } = this.settings;
    const { endpoint, secrets } = loadEndpoint(env, profile, timeoutSeconds);
    const key = JSON.stringify(endpoint);
    const server = this.#servers.get(key) ?? new Server(endpoint);
    this.#servers.set(key, server);
    const trace = log && debugs ? traceTo(log, endpoint.url, [token, ...secrets]) : undefined;
    return new Session(server, token, { ...limits, secrets, trace });
  }
}

/** The profile's own token, looked up when first needed. */
export class ProfileCredential implements Credential {
  /** Set once there is a session that uses hints. */
  saveHints?: () => void;
  #signIn?: Promise<SignIn>;

  constructor(
    readonly sessions: Sessions,
    readonly profile: () => Profile,
  ) {}

  signIn(): Promise<SignIn> {
    this.#signIn ??= this.#open().catch((error) => {
      this.forget();
      throw error;
    });
    return this.#signIn;
  }

  /** The next call reads its settings again, and so picks up a replaced token. */
  forget(): void {
    this.#signIn = undefined;
  }

  /** For a server: learns the version and every name while nobody is waiting. It never fails. */
  async warmUp(signal: AbortSignal): Promise<void> {
    const signIn = await this.signIn().catch(() => undefined);
    if (signIn) await refreshDirectory(new Reader(signIn.session, signal));
  }

  async #open(): Promise<SignIn> {
    const { env, token: fromStdin, usesHints } = this.sessions.settings;
    const profile = this.profile();
    const token = await findToken(env, profile, fromStdin);
    const session = this.sessions.open(profile, token.value);
    if (usesHints) this.saveHints = recallHints(env, profile.url, session);
    else session.directoryShelf = {};
    const otherProfiles = () => storedUrls(env).filter(({ name }) => name !== profile.name);
    return { profile, session, tokenSource: token.source, otherProfiles };
  }
}
