// Zabbix leaves out of a host's templates those that the token may not read, and says nothing.
import { Failure } from "../../../core/errors.ts";
import type { Reader } from "../../../zabbix/client/reader.ts";
import type { HostRef } from "../../../zabbix/lookups.ts";

/** What a template hands down. Its triggers and graphs need one of these. */
const CHECKS = [
  ["item", "itemids"],
  ["discoveryrule", "itemids"],
  ["httptest", "httptestids"],
] as const;

/** An inherited check names its parent, which can be read only if the parent's template can. */
async function hasUnseenTemplate(zabbix: Reader, hostid: string): Promise<boolean> {
  if (await zabbix.seesEverything()) return false;
  const query = { output: ["templateid"], hostids: [hostid], inherited: true } as const;
  const gaps = CHECKS.map(async ([object, ids]) => {
    const parents = (await zabbix.get(object, query)).map(({ templateid }) => templateid);
    return parents.length > 0 && (await zabbix.count(object, { [ids]: parents })) < parents.length;
  });
  return (await Promise.all(gaps)).includes(true);
}

export async function requireSeenTemplates(zabbix: Reader, host: HostRef): Promise<void> {
  if (!(await hasUnseenTemplate(zabbix, host.hostid))) return;
  throw new Failure(
    "PERMISSION_DENIED",
    `${host.name} has a template that this token may not read, so a copy would lack its items and triggers`,
    { suggestion: "ask a Zabbix administrator for read access to the host's templates" },
  );
}
