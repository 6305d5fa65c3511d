import { Failure, invalid } from "../core/errors.ts";
import { ENV_PREFIX } from "../core/product.ts";
import {
  type ConfigFile,
  ENVIRONMENT_PROFILE,
  type ProfileSettings,
  readConfig,
  SCOPES,
  type WriteScope,
} from "./config-file.ts";
import { booleanVariable, type Env, variable } from "./environment.ts";

const HOLDS_FOR_ANY_SERVER = /^(allow_write|approve_in_chat|scopes|timeout_seconds|max_\w+)$/;

export interface Profile {
  name: string;
  url: string;
  settings: ProfileSettings;
  /** The profile's own URL, when the URL variable replaced it. */
  replacedUrl?: string;
  allowWrite: boolean;
  approvesInChat: boolean;
  scopes: WriteScope[];
}

/** The web UI's address, from that, the API's, or any page's as copied from a browser. */
export function normaliseUrl(text: string): string {
  const typed = text.trim().replace(/^["'<]|["'>]$/g, "");
  const url = URL.parse(typed.includes("://") ? typed : `https://${typed}`);
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw invalid(
      "the Zabbix URL is not a web address",
      "use the address of the web UI, such as https://zabbix.example.com",
    );
  }
  if (url.username || url.password) {
    throw invalid(
      "the Zabbix URL holds credentials",
      "use 'basic_user' and 'basic_password_file' in the profile",
    );
  }
  return url.origin + url.pathname.replace(/\/[^/]*\.php\/?$/, "").replace(/\/+$/, "");
}

export function profileNotFound(name: string, { profiles }: ConfigFile): Failure {
  const known =
    profiles.size > 0 ? `the profiles are: ${[...profiles.keys()].join(", ")}; or ` : "";
  return new Failure("NO_PROFILE", `there is no profile '${name}'`, {
    suggestion: (suggest) => `${known}create it with ${suggest("login", { profile: name })}`,
  });
}

export const nothingConfigured = (): Failure =>
  new Failure("NO_PROFILE", "no Zabbix connection is configured", {
    suggestion: (suggest) =>
      `run ${suggest("login", { url: "https://zabbix.example.com" })}, or set ${ENV_PREFIX}URL and ${ENV_PREFIX}TOKEN`,
  });

export function describeProfile(
  env: Env,
  config: ConfigFile,
  name: string,
  url: string,
  settings: ProfileSettings,
): Profile {
  const allowWrite =
    booleanVariable(env, "ALLOW_WRITE") ?? settings.allow_write ?? config.allow_write ?? true;
  const scopes = SCOPES.filter((scope) => settings.scopes?.includes(scope) ?? allowWrite);
  const approvesInChat = settings.approve_in_chat ?? config.approve_in_chat ?? true;
  return { name, url, settings, approvesInChat, allowWrite, scopes };
}

/** The stored profile that a command means, before the URL variable is considered. */
export const chosenProfile = (
  env: Env,
  config: ConfigFile,
  requested: string | undefined,
): string | undefined =>
  requested ??
  variable(env, "PROFILE") ??
  config.active_profile ??
  (config.profiles.size === 1 ? config.profiles.keys().next().value : undefined);

export function storedUrls(env: Env): { name: string; url: string }[] {
  const profiles = [...readConfig(env).profiles];
  return profiles.flatMap(([name, { url }]) => (url ? [{ name, url: normaliseUrl(url) }] : []));
}

/** Reads the files afresh, so that a tightened write policy is obeyed at once. */
export function loadProfile(env: Env, requested: string | undefined): Profile {
  const config = readConfig(env);
  const name = chosenProfile(env, config, requested);
  const stored = name === undefined ? undefined : config.profiles.get(name);
  const storedUrl = stored?.url === undefined ? undefined : normaliseUrl(stored.url);
  const typedUrl = variable(env, "URL");
  const url = typedUrl === undefined ? storedUrl : normaliseUrl(typedUrl);

  if (name !== undefined && !stored && name !== ENVIRONMENT_PROFILE)
    throw profileNotFound(name, config);
  if (url === undefined) {
    if (stored)
      throw new Failure("NO_PROFILE", `profile '${name}' has no url`, nothingConfigured().options);
    if (config.profiles.size === 0 || name) throw nothingConfigured();
    throw new Failure("NO_PROFILE", "no profile is active", {
      suggestion: (suggest) =>
        `choose one of ${[...config.profiles.keys()].join(", ")} with ${suggest("profile.use")}`,
    });
  }
  if (name === undefined || !stored)
    return describeProfile(env, config, ENVIRONMENT_PROFILE, url, {});
  if (storedUrl === undefined || url === storedUrl)
    return describeProfile(env, config, name, url, stored);

  // Another server gets none of the profile's secrets or TLS exceptions. What it forbids stays
  // forbidden.
  const kept = Object.entries(stored).filter(([key]) => HOLDS_FOR_ANY_SERVER.test(key));
  return {
    ...describeProfile(env, config, name, url, Object.fromEntries(kept)),
    replacedUrl: storedUrl,
  };
}
