import { removeToken, storeOf } from "../../config/credentials.ts";
import type { Reader } from "../../zabbix/client/reader.ts";
import { defineLocal } from "../command.ts";
import { storedProfile } from "./profile.ts";

/**
 * The version and identity calls need no rights, so only a real read proves that the token works.
 */
export async function verifyToken(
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

export const logout = defineLocal({
  name: "logout",
  editsConfig: true,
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
    const verified = await verifyToken((await call.context()).zabbix);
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
