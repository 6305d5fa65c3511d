import { join } from "node:path";
import * as Type from "typebox";
import { Check } from "typebox/schema";
import { isRecord } from "../core/collections.ts";
import { invalid } from "../core/errors.ts";
import { choice, list, text } from "../core/params.ts";
import { knownZone } from "../domain/zones.ts";
import { configDir, type Env } from "./environment.ts";
import { parseToml, readIfPresent, writePrivate } from "./files.ts";
import { editToml, type TomlEdit } from "./toml-edit.ts";

export const SCOPES = ["maintenance", "acknowledge", "configuration"] as const;
export type WriteScope = (typeof SCOPES)[number];

/** The name of the profile that URL and token variables make without a file. */
export const ENVIRONMENT_PROFILE = "environment";

// Each description completes "KEY must be …".
const boolean = Type.Boolean({ description: "true or false, without quotes" });
const amount = Type.Number({
  description: "a number that is not negative, without quotes",
  minimum: 0,
});
const path = text("a path in quotes");
const textTable = Type.Record(Type.String(), Type.String(), {
  description: "a table of header names and text",
});

const PROFILE_KEYS = {
  url: text("a URL in quotes"),
  scopes: list(`a list of: ${SCOPES.join(", ")}`, choice("", [...SCOPES, "read"])),
  allow_write: boolean,
  approve_in_chat: boolean,
  max_changed_objects: amount,
  max_stopped_hosts: amount,
  max_no_data_days: amount,
  max_silence_days: amount,
  token_file: path,
  keyring: boolean,
  ca_file: path,
  insecure: boolean,
  timeout_seconds: Type.Number({
    description: "a number from 1 to 3600",
    minimum: 1,
    maximum: 3600,
  }),
  timezone: text('a zone name such as "Europe/Riga"'),
  client_cert_file: path,
  client_key_file: path,
  basic_user: text("a name in quotes"),
  basic_password_file: path,
  headers: textTable,
  header_files: textTable,
};

const TOP_KEYS = {
  active_profile: text("a name in quotes"),
  allow_write: boolean,
  approve_in_chat: boolean,
  profiles: Type.Record(Type.String(), Type.Object({}), {
    description: "made of [profiles.NAME] sections",
  }),
};

export type ProfileSettings = Partial<Type.Static<Type.TObject<typeof PROFILE_KEYS>>>;

/** The credentials that a profile holds for whatever stands in front of its Zabbix. */
export const SERVER_SETTINGS = [
  "basic_user",
  "basic_password_file",
  "headers",
  "header_files",
  "client_cert_file",
  "client_key_file",
] as const;

export interface ConfigFile {
  active_profile?: string;
  allow_write?: boolean;
  approve_in_chat?: boolean;
  profiles: Map<string, ProfileSettings>;
}

export const configPath = (env: Env): string => join(configDir(env), "config.toml");

export function checkProfileName(name: string): string {
  if (/^[A-Za-z0-9][\w-]{0,63}$/.test(name) && name !== ENVIRONMENT_PROFILE) return name;
  throw invalid(
    `'${name}' cannot name a profile`,
    `use letters, digits, - and _, and not '${ENVIRONMENT_PROFILE}'`,
  );
}

/** An unknown key is an error, so that a mistyped `allow_write` cannot leave writes on. */
function checkKeys(
  table: Record<string, unknown>,
  keys: Record<string, Type.TSchema>,
  where: string,
): void {
  for (const [key, value] of Object.entries(table)) {
    const schema = Object.hasOwn(keys, key) ? keys[key] : undefined;
    if (!schema) {
      const hint = key === "token" ? "a token never goes in this file; " : "";
      throw invalid(
        `${where} has an unknown key '${key.slice(0, 24)}'`,
        `${hint}the keys are: ${Object.keys(keys).join(", ")}`,
      );
    }
    if (!Check(schema, value))
      throw invalid(
        `'${key}' in ${where} must be ${(schema as { description: string }).description}`,
      );
  }
}

export function readConfig(env: Env): ConfigFile {
  const file = configPath(env);
  const data = parseToml(readIfPresent(file, "the configuration"), file);
  checkKeys(data, TOP_KEYS, file);
  const profiles = new Map(
    Object.entries(isRecord(data.profiles) ? data.profiles : {}) as [string, ProfileSettings][],
  );
  for (const [name, settings] of profiles) {
    const where = `[profiles.${checkProfileName(name)}] of ${file}`;
    checkKeys(settings, PROFILE_KEYS, where);
    if (settings.timezone !== undefined && !knownZone(settings.timezone)) {
      throw invalid(`'timezone' in ${where} must be a zone name such as "Europe/Riga"`);
    }
  }
  return { ...data, profiles };
}

/** Call this, and read what the edits rest on, within `withConfigLock`. */
export function editConfig(env: Env, edits: TomlEdit[]): void {
  const file = configPath(env);
  writePrivate(file, editToml(readIfPresent(file, "the configuration"), edits, file));
}
