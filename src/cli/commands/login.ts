import { mkdirSync } from "node:fs";
import {
  checkProfileName,
  editConfig,
  type ProfileSettings,
  readConfig,
  SCOPES,
  SERVER_SETTINGS,
} from "../../config/config-file.ts";
import {
  checkToken,
  givenToken,
  removeToken,
  storeOf,
  storeToken,
} from "../../config/credentials.ts";
import { type Env, isLoopback, stateDir, variable } from "../../config/environment.ts";
import { settingPath } from "../../config/files.ts";
import { withConfigLock } from "../../config/lock.ts";
import { chosenProfile, describeProfile, normaliseUrl } from "../../config/profile.ts";
import type { Input } from "../../core/declaration.ts";
import { invalid } from "../../core/errors.ts";
import { choice, flag, list, optional, text } from "../../core/params.ts";
import { defineLocal, type Shell } from "../command.ts";
import { ask } from "../prompts.ts";
import { verifyToken } from "./auth.ts";

const OPTIONS = {
  url: optional(text("The address of the Zabbix web UI")),
  store: optional(choice("Where to keep the token (default file)", ["file", "keyring"])),
  scopes: optional(
    list("What may be changed; read means nothing", choice("", [...SCOPES, "read"])),
  ),
  allow_write: flag("Whether changes may be applied without a person's approval"),
  ca_file: optional(text("A private CA's certificate, in PEM")),
  insecure: flag("Do not check the TLS certificate"),
};

async function askUrl({ interactive }: Shell): Promise<string> {
  if (!interactive) throw invalid("login needs a URL", "pass --url");
  return ask((prompts, streams) => prompts.text({ ...streams, message: "Zabbix URL" }));
}

async function obtainToken({ interactive, runtime: { settings } }: Shell): Promise<string> {
  const given = givenToken(settings.env, settings.token);
  if (given) return given.value;
  if (!interactive) throw invalid("login needs a token", "pipe it in with --token-stdin");
  const typed = await ask((prompts, streams) =>
    prompts.password({ ...streams, message: "API token" }),
  );
  return checkToken(typed, "the prompt").value;
}

function askAllowWrite(): Promise<boolean> {
  const message = "May agents apply changes on their own? If not, they plan and you approve.";
  return ask((prompts, streams) => prompts.confirm({ ...streams, message, initialValue: false }));
}

const isRepointed = (earlier: ProfileSettings, url: string): boolean =>
  earlier.url !== undefined && normaliseUrl(earlier.url) !== url;

/** The settings that a login sets; one that is undefined is removed. */
function settingsFor(
  env: Env,
  url: string,
  input: Input<typeof OPTIONS>,
  earlier: ProfileSettings,
): ProfileSettings {
  const caFile = input.ca_file ?? variable(env, "CA_FILE");
  // Another server gets none of the old one's proxy credentials or TLS exceptions.
  const kept = isRepointed(earlier, url) ? {} : earlier;
  return {
    ...Object.fromEntries(SERVER_SETTINGS.map((key) => [key, kept[key]])),
    url,
    scopes: input.scopes ?? earlier.scopes,
    allow_write: input.allow_write ?? earlier.allow_write,
    keyring: (input.store ?? storeOf(earlier)) === "keyring" || undefined,
    // It would win over the token stored now.
    token_file: undefined,
    ca_file: caFile ? settingPath(".", caFile) : earlier.ca_file,
    insecure: input.insecure ?? kept.insecure,
  };
}

interface Login {
  name: string;
  url: string;
  token: string;
  earlier: ProfileSettings;
  settings: ProfileSettings;
}

async function save({ name, url, token, earlier, settings }: Login, shell: Shell): Promise<void> {
  const { env } = shell.system;
  await storeToken(env, name, storeOf(settings), { url, token });
  const edits = Object.entries(settings)
    .filter(([key, value]) => !Bun.deepEquals(value, earlier[key as keyof ProfileSettings]))
    .map(([key, value]) => ({ table: ["profiles", name], key, value: value as string }));
  const isFirst = readConfig(env).active_profile === undefined;
  editConfig(env, isFirst ? [{ table: [], key: "active_profile", value: name }, ...edits] : edits);
  if (storeOf(earlier) === storeOf(settings)) return;
  await removeToken(env, name, storeOf(earlier)).catch(() =>
    shell.call.warn("The earlier token is still in the OS keyring."),
  );
}

/**
 * Claude Desktop on Windows redirects a folder that it makes, and `approve` then misses its plans.
 */
function makeStateFolder({ system, call }: Shell): void {
  try {
    mkdirSync(stateDir(system.env), { recursive: true, mode: 0o700 });
  } catch {
    call.warn(`${stateDir(system.env)} cannot be made: reads will work, and changes will not.`);
  }
}

export const login = defineLocal({
  name: "login",
  prompts: true,
  summary: "Check an API token and store it in a profile",
  details:
    "The token comes from a prompt, --token-stdin or the environment. Create one in Zabbix under User settings > API tokens.",
  input: OPTIONS,
  examples: {
    "At a terminal": { url: "https://zabbix.example.com" },
    "Maintenance only, with the token in the OS keyring": {
      url: "https://zabbix.example.com",
      store: "keyring",
      scopes: ["maintenance"],
    },
  },
  async run(input, shell) {
    const { runtime, call, interactive } = shell;
    const { env, profile: requested } = runtime.settings;
    const config = readConfig(env);
    const name = checkProfileName(chosenProfile(env, config, requested) ?? "default");
    const earlier = config.profiles.get(name) ?? {};
    const typedUrl = input.url ?? variable(env, "URL") ?? earlier.url ?? (await askUrl(shell));
    const url = normaliseUrl(typedUrl);
    if (isRepointed(earlier, url) && (requested ?? variable(env, "PROFILE")) === undefined) {
      throw invalid(
        `profile '${name}' is for ${earlier.url}`,
        `add --profile with a new name, or --profile ${name} to replace it`,
      );
    }

    const token = await obtainToken(shell);
    const settings = settingsFor(env, url, input, earlier);
    const zabbix = call.readerFor({ url, settings: { ...earlier, ...settings } }, token);
    const verified = await verifyToken(zabbix);
    if (interactive && settings.allow_write === undefined) {
      settings.allow_write = await askAllowWrite();
      if (!settings.allow_write) settings.scopes ??= [...SCOPES];
    }

    await withConfigLock(env, () => save({ name, url, token, earlier, settings }, shell));
    makeStateFolder(shell);
    if (url.startsWith("http:") && !isLoopback(url)) {
      call.warn("The token travels unencrypted over http.");
    }
    const { allowWrite, scopes } = describeProfile(env, config, name, url, settings);
    const stored = { token_store: storeOf(settings), allow_write: allowWrite, scopes };
    return { data: { profile: name, url, ...verified, ...stored } };
  },
});
