import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { invalid } from "../core/errors.ts";
import { ENV_PREFIX, PRODUCT } from "../core/product.ts";

export type Env = Readonly<Record<string, string | undefined>>;

export type Variable =
  | "URL"
  | "TOKEN"
  | "TOKEN_FILE"
  | "PROFILE"
  | "ALLOW_WRITE"
  | "CA_FILE"
  | "CONFIG_DIR"
  | "STATE_DIR"
  | "BEARER_TOKEN"
  | "COMMAND"
  | "INTROSPECTION";

/** Claude Desktop passes an option that was left blank as its own placeholder. */
const PLACEHOLDER = /^\$\{user_config\.[^}]*\}$/;

export function variable(env: Env, name: Variable): string | undefined {
  const value = env[ENV_PREFIX + name]?.trim();
  return value && !PLACEHOLDER.test(value) ? value : undefined;
}

export function booleanVariable(env: Env, name: Variable): boolean | undefined {
  const value = variable(env, name)?.toLowerCase();
  if (value === undefined) return undefined;
  if (value === "true" || value === "1") return true;
  if (value === "false" || value === "0") return false;
  throw invalid(
    `${ENV_PREFIX}${name} is neither true nor false`,
    "set it to true or false, or unset it",
  );
}

function platformDir(env: Env, xdg: string, windows: string, linux: string): string {
  const chosen = env[xdg] ?? (process.platform === "win32" ? env[windows] : undefined);
  if (chosen && isAbsolute(chosen)) return join(chosen, PRODUCT);
  const own = {
    darwin: "Library/Application Support",
    win32: `AppData/${windows === "APPDATA" ? "Roaming" : "Local"}`,
  };
  return join(homedir(), own[process.platform as keyof typeof own] ?? linux, PRODUCT);
}

export const configDir = (env: Env): string =>
  variable(env, "CONFIG_DIR") ?? platformDir(env, "XDG_CONFIG_HOME", "APPDATA", ".config");

export const stateDir = (env: Env): string =>
  variable(env, "STATE_DIR") ?? platformDir(env, "XDG_STATE_HOME", "LOCALAPPDATA", ".local/state");

/**
 * By its spelling alone, as a parsed URL gives it: what a name resolves to is up to whoever answers
 * for it.
 */
export const isLoopbackName = (hostname: string): boolean =>
  /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);

export const isLoopback = (url: string): boolean => isLoopbackName(new URL(url).hostname);

/** The proxy variable that applies to `url`. Loopback never goes through one. */
export function proxyVariableFor(env: Env, url: string): string | undefined {
  const { protocol, hostname } = new URL(url);
  const exempt = (env.no_proxy ?? env.NO_PROXY ?? "")
    .split(",")
    .map((entry) => entry.trim().replace(/^\*?\./, ""));
  if (isLoopback(url)) return undefined;
  if (exempt.some((entry) => entry === "*" || `.${hostname}`.endsWith(`.${entry}`)))
    return undefined;
  const name = `${protocol.slice(0, -1)}_proxy`;
  return [name, name.toUpperCase()].find((candidate) => env[candidate]);
}
