import {
  checkProfileName,
  editConfig,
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
import { isLoopback, variable } from "../../config/environment.ts";
import { settingPath } from "../../config/files.ts";
import { chosenProfile, describeProfile, normaliseUrl } from "../../config/profile.ts";
import { invalid } from "../../core/errors.ts";
import { choice, flag, list, optional, text } from "../../core/params.ts";

import type { Reader } from "../../zabbix/client/reader.ts";
import { defineLocal } from "../command.ts";
import { ask } from "../prompts.ts";
import { storedProfile } from "./profile.ts";

/** The version and identity calls need no rights, so only a real read proves that the token works. */
async function verify(
  zabbix: Reader,
): Promise<{ visible_hosts: number; zabbix_version: string; user?: string; role?: string }> {
  const hosts = await zabbix.count("host", {});
  const [{ version }, identity] = await Promise.all([zabbix.server(), zabbix.identity()]);
  return {
    zabbix_version: version,
    user: identity?.username,
    role: identity?.role,
    visible_hosts: hosts,
  };
}

export const login = defineLocal({
  name: "login",
  prompts: true,
  summary: "Check an API token and store it in a profile",
  details:
    "The token comes from a prompt, --token-stdin or the environment. Create one in Zabbix under User settings > API tokens.",
  input: {
    url: optional(text("The address of the Zabbix web UI")),
    store: optional(choice("Where to keep the token (default file)", ["file", "keyring"])),
    scopes: optional(
      list("What may be changed; read means nothing", choice("", [...SCOPES, "read"])),
    ),
    allow_write: flag("Whether changes may be applied without a person's approval"),
    ca_file: optional(text("A private CA's certificate, in PEM")),
    insecure: flag("Do not check the TLS certificate"),
  },
  examples: {
    "At a terminal": { url: "https://zabbix.example.com" },
    "Maintenance only, with the token in the OS keyring": {
      url: "https://zabbix.example.com",
      store: "keyring",
      scopes: ["maintenance"],
    },
  },
  async run(input, { runtime, call, interactive }) {
    const { env } = runtime.settings;
    const config = readConfig(env);
    const name = checkProfileName(
      chosenProfile(env, config, runtime.settings.profile) ?? "default",
    );
    const earlier = config.profiles.get(name) ?? {};
    const need = (what: string, how: string): never => {
      throw invalid(`login needs ${what}`, how);
    };
    const url = normaliseUrl(
      input.url ??
        variable(env, "URL") ??
        earlier.url ??
        (interactive
          ? await ask((prompts, streams) => prompts.text({ ...streams, message: "Zabbix URL" }))
          : need("a URL", "pass --url")),
    );
    const isRepointed = earlier.url !== undefined && normaliseUrl(earlier.url) !== url;
    if (isRepointed && (runtime.settings.profile ?? variable(env, "PROFILE")) === undefined) {
      throw invalid(
        `profile '${name}' is for ${earlier.url}`,
        `add --profile with a new name, or --profile ${name} to replace it`,
      );
    }
    const token =
      givenToken(env, runtime.settings.token) ??
      checkToken(
        interactive
          ? await ask((prompts, streams) => prompts.password({ ...streams, message: "API token" }))
          : need("a token", "pipe it in with --token-stdin"),
        "the prompt",
      );

    const store = input.store ?? storeOf(earlier);
    const caFile = input.ca_file ?? variable(env, "CA_FILE");
    // Another server gets none of the old one's proxy credentials or TLS exceptions.
    const kept = isRepointed ? {} : earlier;
    const changes = {
      ...Object.fromEntries(SERVER_SETTINGS.map((key) => [key, kept[key]])),
      url,
      scopes: input.scopes ?? earlier.scopes,
      allow_write: input.allow_write ?? earlier.allow_write,
      keyring: store === "keyring" || undefined,
      // It would win over the token stored now.
      token_file: undefined,
      ca_file: caFile ? settingPath(".", caFile) : earlier.ca_file,
      insecure: input.insecure ?? kept.insecure,
    };
    const zabbix = call.readerFor({ url, settings: { ...earlier, ...changes } }, token.value);
    const verified = await verify(zabbix);
    if (interactive && changes.allow_write === undefined) {
      const message = "May agents apply changes on their own? If not, they plan and you approve.";
      changes.allow_write = await ask((prompts, streams) =>
        prompts.confirm({ ...streams, message, initialValue: false }),
      );
      changes.scopes ??= changes.allow_write ? undefined : [...SCOPES];
    }

    await storeToken(env, name, store, { url, token: token.value });
    const edits = Object.entries(changes).filter(
      ([key, value]) => !Bun.deepEquals(value, earlier[key as keyof typeof earlier]),
    );
    editConfig(env, [
      ...(config.active_profile === undefined
        ? [{ table: [], key: "active_profile", value: name }]
        : []),
      ...edits.map(([key, value]) => ({ table: ["profiles", name], key, value })),
    ]);
    if (storeOf(earlier) !== store) {
      await removeToken(env, name, storeOf(earlier)).catch(() =>
        call.warn("The earlier token is still in the OS keyring."),
      );
    }
    if (url.startsWith("http:") && !isLoopback(url))
      call.warn("The token travels unencrypted over http.");
    const { allowWrite, scopes } = describeProfile(env, config, name, url, changes);
    return {
      data: {
        profile: name,
        url,
        ...verified,
        token_store: store,
        allow_write: allowWrite,
        scopes,
      },
    };
  },
});

export const logout = defineLocal({
  name: "logout",
  summary: "Remove a profile's stored token",
  details: "The profile stays, and the token stays valid until it is deleted in Zabbix.",
  input: {},
  examples: { "Of the active profile": {} },
  async run(_input, { runtime, call }) {
    const { name, settings } = storedProfile(runtime);
    if (settings.token_file)
      call.warn(`The profile still reads its token from ${settings.token_file}.`);
    return {
      data: {
        profile: name,
        token_removed: await removeToken(runtime.settings.env, name, storeOf(settings)),
      },
    };
  },
});

export const authStatus = defineLocal({
  name: "auth.status",
  summary: "Check the token, and show whose it is and what may be changed",
  input: {},
  examples: { "Of the active profile": {} },
  async run(_input, { call }) {
    const verified = await verify((await call.context()).zabbix);
    const { profile, tokenSource } = await call.signIn();
    const { name, url, allowWrite, scopes } = profile;
    return {
      data: {
        profile: name,
        url,
        authenticated: true,
        ...verified,
        token_source: tokenSource,
        allow_write: allowWrite,
        scopes,
      },
    };
  },
});
