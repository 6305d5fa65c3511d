import { join } from "node:path";
import { isRecord } from "../core/collections.ts";
import { Failure, messageOf } from "../core/errors.ts";
import { ENV_PREFIX, PRODUCT } from "../core/product.ts";
import { configDir, type Env, variable } from "./environment.ts";
import { parseToml, readIfPresent, readText, settingPath, writePrivate } from "./files.ts";
import type { Profile } from "./profile.ts";
import { editToml, type TomlEdit } from "./toml-edit.ts";

export type TokenStore = "file" | "keyring";

export interface Token {
  value: string;
  /** Where it came from, in words. */
  source: string;
}

/** The URL is kept with the token, so that editing a profile cannot send it elsewhere. */
interface Stored {
  url: string;
  token: string;
}

const credentialsPath = (env: Env): string => join(configDir(env), "credentials.toml");

export function checkToken(text: string, source: string): Token {
  const value = text.trim().replace(/^(["'])(.*)\1$/, "$2");
  if (/^[\w.~+/=-]{8,512}$/.test(value)) return { value, source };
  const fault = value === "" ? "is empty" : "is not a Zabbix API token";
  throw new Failure("AUTHENTICATION_FAILED", `the token from ${source} ${fault}`, {
    suggestion: "it must be the 64 characters of the token alone, on one line, in UTF-8",
  });
}

async function withKeyring<Value>(
  profile: string,
  use: (entry: { service: string; name: string }) => Promise<Value>,
) {
  try {
    return await use({ service: PRODUCT, name: profile });
  } catch (error) {
    throw new Failure(
      "AUTHENTICATION_FAILED",
      `the OS keyring cannot be used: ${messageOf(error)}`,
      {
        suggestion: (suggest) =>
          `unlock it, or store the token in a file with ${suggest("login", { store: "file" })}`,
      },
    );
  }
}

function readCredentials(env: Env): { text: string; profiles: Record<string, unknown> } {
  const text = readIfPresent(credentialsPath(env), "the credentials");
  const { profiles } = parseToml(text, credentialsPath(env));
  return { text, profiles: isRecord(profiles) ? profiles : {} };
}

function editCredentials(env: Env, edits: TomlEdit[]): void {
  writePrivate(
    credentialsPath(env),
    editToml(readCredentials(env).text, edits, credentialsPath(env)),
  );
}

async function readStored(
  env: Env,
  profile: string,
  store: TokenStore,
): Promise<Stored | undefined> {
  const stored =
    store === "file"
      ? readCredentials(env).profiles[profile]
      : await withKeyring(profile, async (entry) =>
          JSON.parse((await Bun.secrets.get(entry)) ?? "null"),
        );
  return isRecord(stored) ? { url: String(stored.url), token: String(stored.token) } : undefined;
}

export const storeOf = (settings: { keyring?: boolean }): TokenStore =>
  settings.keyring ? "keyring" : "file";

export async function storeToken(
  env: Env,
  profile: string,
  store: TokenStore,
  stored: Stored,
): Promise<void> {
  if (store === "keyring") {
    return withKeyring(profile, (entry) =>
      Bun.secrets.set({ ...entry, value: JSON.stringify(stored) }),
    );
  }
  editCredentials(
    env,
    Object.entries(stored).map(([key, value]) => ({ table: ["profiles", profile], key, value })),
  );
}

/** Whether there was one to remove. */
export async function removeToken(env: Env, profile: string, store: TokenStore): Promise<boolean> {
  if (store === "keyring") return withKeyring(profile, (entry) => Bun.secrets.delete(entry));
  if (!(await readStored(env, profile, store))) return false;
  editCredentials(env, [{ table: ["profiles", profile] }]);
  return true;
}

/** A token given for this run alone: on standard input, or through the environment. */
export function givenToken(env: Env, fromStdin: string | undefined): Token | undefined {
  if (fromStdin !== undefined) return checkToken(fromStdin, "standard input");
  const [inline, file] = [variable(env, "TOKEN"), variable(env, "TOKEN_FILE")];
  if (inline !== undefined) return checkToken(inline, `${ENV_PREFIX}TOKEN`);
  return file === undefined ? undefined : checkToken(readText(file, "the token file"), file);
}

export async function findToken(
  env: Env,
  profile: Profile,
  fromStdin: string | undefined,
): Promise<Token> {
  const given = givenToken(env, fromStdin);
  if (given) return given;
  if (profile.settings.token_file !== undefined) {
    const file = settingPath(configDir(env), profile.settings.token_file);
    return checkToken(readText(file, "the token file"), file);
  }
  const store = storeOf(profile.settings);
  const stored = await readStored(env, profile.name, store);
  if (stored?.url === profile.url) {
    return checkToken(stored.token, store === "file" ? credentialsPath(env) : "the OS keyring");
  }
  const storedFor = stored?.url ?? profile.replacedUrl;
  const message = storedFor
    ? `the token of profile '${profile.name}' is for ${storedFor} and is not sent to ${profile.url}`
    : `there is no token for ${profile.url}`;
  throw new Failure("AUTHENTICATION_FAILED", message, {
    suggestion: (suggest) =>
      `run ${suggest("login", { url: profile.url })}, or set ${ENV_PREFIX}TOKEN`,
  });
}
