// What collects a host's data: the server, a proxy or, from 7.0, a proxy group.
import { Failure } from "../core/errors.ts";
import { MONITORED_BY } from "../domain/codes.ts";
import { NameIndex, plainName } from "../domain/names.ts";
import { isPattern } from "../domain/patterns.ts";
import type { Reader } from "./client/reader.ts";
import type { Context } from "./context.ts";
import { ambiguous } from "./lookups.ts";
import { readProxies } from "./reachability.ts";

export interface Collector {
  kind: "server" | "proxy" | "proxy_group";
  id: string;
  name: string;
  /** Whether it collects nothing at present. */
  isDown?: boolean;
}

/** The fields of a host that name its collector. */
export const COLLECTOR_FIELDS = ["proxyid", "proxy_groupid", "assigned_proxyid"] as const;
type Collected = Record<(typeof COLLECTOR_FIELDS)[number], string>;

const NO_ID = "0";
export const SERVER: Collector = { kind: "server", id: NO_ID, name: "none" };
/** The web UI says "Server" from 7.0, and "(no proxy)" before. */
const SERVER_NAMES = ["none", "server", "no proxy", "(no proxy)"];

export const collectorLabel = ({ kind, name }: Collector): string =>
  kind === "proxy_group" ? `proxy group ${name}` : name;

/** With its kind, for where a proxy and a group share a name. */
const fullName = ({ kind, name }: Collector): string => `${kind.replace("_", " ")} ${name}`;

/** Asked for without waiting to learn the version: a release without them refuses the call. */
export async function readProxyGroups(zabbix: Reader) {
  try {
    return await zabbix.get("proxygroup", { output: ["proxy_groupid", "name", "state"] });
  } catch (error) {
    if (await zabbix.supports("proxy groups")) throw error;
    return [];
  }
}

export class Collectors extends NameIndex<Collector> {
  constructor(
    rows: Collector[],
    readonly hasGroups: boolean,
  ) {
    super(
      rows,
      (row) => [row.name, fullName(row)],
      ({ id }) => id,
    );
  }

  static async read(context: Context): Promise<Collectors> {
    const { zabbix } = context;
    const [proxies, groups] = await Promise.all([readProxies(context), readProxyGroups(zabbix)]);
    const rows: Collector[] = proxies.map(({ proxyid: id, name, isDown }) => ({
      kind: "proxy",
      id,
      name,
      isDown,
    }));
    for (const { proxy_groupid: id, name } of groups) {
      const isDown = !proxies.some((proxy) => proxy.proxy_groupid === id && !proxy.isDown);
      rows.push({ kind: "proxy_group", id, name, isDown });
    }
    return new Collectors(rows, await zabbix.supports("proxy groups"));
  }

  override named(text: string): Collector[] {
    const found = super.named(text);
    return found.length === 0 && SERVER_NAMES.includes(plainName(text)) ? [SERVER] : found;
  }

  /** For reads: one by its name or a unique part of it, or a pattern's. */
  find(text: string): Collector[] {
    const found = this.search(text);
    return isPattern(text) && found.length > 0 ? found : [onlyCollector(text, found)];
  }

  /** The one that a host is set to. A proxy that the token may not read is named by its id. */
  of({ proxyid, proxy_groupid }: Omit<Collected, "assigned_proxyid">): Collector {
    if (proxyid === NO_ID && proxy_groupid === NO_ID) return SERVER;
    const kind = proxyid === NO_ID ? "proxy_group" : "proxy";
    const id = proxyid === NO_ID ? proxy_groupid : proxyid;
    return (
      super.named(id).find((row) => row.kind === kind && row.id === id) ?? { kind, id, name: id }
    );
  }

  /** The fields of a host.create or host.update that set it. */
  fieldsFor({ kind, id }: Collector): object {
    if (!this.hasGroups) return { proxy_hostid: id };
    if (kind === "server") return { monitored_by: MONITORED_BY.server };
    return { monitored_by: MONITORED_BY[kind], [`${kind}id`]: id };
  }
}

export function onlyCollector(text: string, found: Collector[]): Collector {
  const [first] = found;
  if (!first) {
    throw new Failure("NOT_FOUND", `proxy '${text}' was not found`, {
      suggestion: (suggest) => `see ${suggest("proxies.list")}, or say none for the server`,
    });
  }
  if (found.length > 1) throw ambiguous("proxies", text, found.map(fullName));
  return first;
}

/** A proxy also collects the hosts that its group has handed to it. */
export function collects({ kind, id }: Collector, host: Collected): boolean {
  if (kind === "server") return host.proxyid === NO_ID && host.proxy_groupid === NO_ID;
  if (kind === "proxy_group") return host.proxy_groupid === id;
  return host.proxyid === id || host.assigned_proxyid === id;
}
