import {
  type ConfigFile,
  configPath,
  editConfig,
  type ProfileSettings,
  readConfig,
  SCOPES,
} from "../../config/config-file.ts";
import { removeToken, storeOf } from "../../config/credentials.ts";
import {
  chosenProfile,
  describeProfile,
  nothingConfigured,
  profileNotFound,
} from "../../config/profile.ts";
import { choice, list, optional, text } from "../../core/params.ts";
import type { Runtime } from "../../execute/runtime.ts";
import { defineLocal } from "../command.ts";

const name = text("The profile's name");
const scopeList = (description: string) => optional(list(description, choice("", SCOPES)));

/** A profile in config.toml: the one named, or else the one in use. */
export function storedProfile(
  runtime: Runtime,
  requested?: string,
): { name: string; settings: ProfileSettings; config: ConfigFile } {
  const { env, profile } = runtime.settings;
  const config = readConfig(env);
  const chosen = chosenProfile(env, config, requested ?? profile);
  if (chosen === undefined) throw nothingConfigured();
  const settings = config.profiles.get(chosen);
  if (!settings) throw profileNotFound(chosen, config);
  return { name: chosen, settings, config };
}

function overview(
  { settings: { env } }: Runtime,
  config: ConfigFile,
  profile: string,
  settings: ProfileSettings,
) {
  const { url, allowWrite, scopes } = describeProfile(
    env,
    config,
    profile,
    settings.url ?? "",
    settings,
  );
  return {
    name: profile,
    active: profile === chosenProfile(env, config, undefined),
    url,
    allow_write: allowWrite,
    scopes,
  };
}

const profileList = defineLocal({
  name: "profile.list",
  summary: "The stored profiles",
  input: {},
  examples: { All: {} },
  async run(_input, { runtime, call }) {
    const config = readConfig(runtime.settings.env);
    const chosen = chosenProfile(runtime.settings.env, config, undefined);
    if (chosen !== undefined && !config.profiles.has(chosen))
      call.warn(`The active profile, '${chosen}', does not exist.`);
    return {
      data: [...config.profiles].map(([profile, settings]) =>
        overview(runtime, config, profile, settings),
      ),
    };
  },
});

const profileShow = defineLocal({
  name: "profile.show",
  summary: "A profile's settings",
  input: { name: optional(name) },
  positional: ["name"],
  examples: { "The active one": {} },
  async run(input, { runtime }) {
    const { name, settings, config } = storedProfile(runtime, input.name);
    const summary = overview(runtime, config, name, settings);
    const { url: _url, allow_write: _allowWrite, scopes: _scopes, ...others } = settings;
    // Header values are left out, in case someone put a secret in one.
    const headers = settings.headers && Object.keys(settings.headers);
    return {
      data: {
        ...summary,
        ...others,
        headers,
        file: configPath(runtime.settings.env),
      },
    };
  },
});

const profileUse = defineLocal({
  editsConfig: true,
  name: "profile.use",
  summary: "Make a profile the active one",
  input: { name },
  positional: ["name"],
  examples: { Switch: { name: "staging" } },
  async run(input, { runtime }) {
    const { name } = storedProfile(runtime, input.name);
    editConfig(runtime.settings.env, [{ table: [], key: "active_profile", value: name }]);
    return { data: { active_profile: name } };
  },
});

const profileDelete = defineLocal({
  editsConfig: true,
  name: "profile.delete",
  summary: "Delete a profile and its stored token",
  input: { name },
  positional: ["name"],
  examples: { Delete: { name: "staging" } },
  async run(input, { runtime, call }) {
    const { env } = runtime.settings;
    const { name, settings, config } = storedProfile(runtime, input.name);
    editConfig(env, [
      { table: ["profiles", name] },
      ...(config.active_profile === name ? [{ table: [], key: "active_profile" }] : []),
    ]);
    await removeToken(env, name, storeOf(settings)).catch(({ message }) =>
      call.warn(`Its token remains: ${message}`),
    );
    return { data: { deleted: name } };
  },
});

const profileScopes = defineLocal({
  editsConfig: true,
  name: "profile.scopes",
  summary: "Show or change what a profile may change",
  input: {
    name: optional(name),
    add: scopeList("Scopes to grant"),
    remove: scopeList("Scopes to withdraw"),
  },
  positional: ["name"],
  examples: { "Allow maintenance": { name: "prod", add: ["maintenance"] } },
  async run({ name: requested, add = [], remove = [] }, { runtime }) {
    const { name, settings, config } = storedProfile(runtime, requested);
    const current = overview(runtime, config, name, settings).scopes;
    const scopes = SCOPES.filter(
      (scope) => (current.includes(scope) || add.includes(scope)) && !remove.includes(scope),
    );
    // Removing the last scope writes an empty list: with no list at all, the profile would have
    // every scope.
    if (add.length + remove.length > 0)
      editConfig(runtime.settings.env, [
        { table: ["profiles", name], key: "scopes", value: scopes },
      ]);
    return { data: { profile: name, scopes } };
  },
  view: ({ profile, scopes }) => [
    `Profile ${profile} may read${scopes.length > 0 ? `, and change: ${scopes.join(", ")}` : " only"}.`,
  ],
});

export const profileCommands = [profileList, profileShow, profileUse, profileDelete, profileScopes];
