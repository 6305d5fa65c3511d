// The changes to Zabbix's configuration that bear on some hosts.
import { abridge, plural, some, unique } from "../../../core/collections.ts";
import { rfc3339, type Window } from "../../../domain/time.ts";
import type { Context } from "../../../zabbix/context.ts";
import type { Scope } from "../../../zabbix/lookups.ts";
import { templatesOf } from "../../../zabbix/templates.ts";
import type { AuditRecord, Entry, Line } from "../model/entries.ts";
import { changeLines } from "../model/lines.ts";
import { belongsToHost, readAuditLog, readFieldChanges, readOwners } from "./audit.ts";
import { readSurroundings, type Surroundings } from "./surroundings.ts";

const MAX_FIELD_CHANGES = 12;
const MAX_HOSTS_NAMED = 3;
/** Of a request that changed more things than this, only the first are traced to their hosts. */
const MAX_TRACED = 20;

/** Those of the hosts themselves, and of their templates, groups, proxies and maintenance. */
async function bearingOn(
  context: Context,
  records: AuditRecord[],
  { scope, hosts, windows }: Surroundings,
): Promise<AuditRecord[]> {
  if (!hosts || records.length === 0) return records;
  const [templateids, onHosts, onTemplates] = await Promise.all([
    templatesOf(context.zabbix, hosts),
    readOwners(context, records, scope),
    readOwners(context, records, { templated: true }),
  ]);
  const owners = new Set([...hosts.map(({ hostid }) => hostid), ...templateids]);
  const related: Record<string, Set<string>> = {
    host: owners,
    template: owners,
    proxy: new Set(hosts.map(({ proxyid }) => proxyid)),
    "host group": new Set(
      hosts.flatMap(({ hostgroups }) => hostgroups.map(({ groupid }) => groupid)),
    ),
    maintenance: new Set(windows.map(({ maintenance }) => maintenance.maintenanceid)),
  };
  const untraceable = records.filter(
    (record) =>
      record.action === "deleted" && (belongsToHost(record) || record.resource in related),
  );
  if (untraceable.length > 0) {
    const deletions = `${plural(untraceable.length, "deletion")} cannot be traced to a host`;
    context.warn(`${deletions}; a timeline without host, group or event lists them.`);
  }
  return records.filter(
    (record) =>
      record.resource === "global macro" ||
      related[record.resource]?.has(record.resourceid) ||
      [...onHosts(record), ...onTemplates(record)].some(({ hostid }) => owners.has(hostid)),
  );
}

export async function readChangeLines(
  context: Context,
  kind: "change" | "discovery",
  window: Window,
  surroundings: Promise<Surroundings>,
): Promise<Line[]> {
  const [records, around] = await Promise.all([readAuditLog(context, kind, window), surroundings]);
  return changeLines(await bearingOn(context, records, around), kind);
}

function hostsOf(names: string[], isAll: boolean): string[] | undefined {
  if (names.length === 0 || (isAll && names.length <= MAX_HOSTS_NAMED)) return some(names);
  if (isAll) return [abridge(names, 1)];
  return [names.length > 1 ? `${names[0]} and others` : (names[0] as string)];
}

async function readHostNamer(
  context: Context,
  lines: Line[],
): Promise<(line: Line) => string[] | undefined> {
  const traced = ({ records = [] }: Line): AuditRecord[] => records.slice(0, MAX_TRACED);
  const ownersOf = await readOwners(context, lines.flatMap(traced), {});
  return (line) => {
    const names = unique(
      traced(line)
        .flatMap(ownersOf)
        .map(({ name }) => name),
    );
    return hostsOf(names, traced(line).length === line.records?.length);
  };
}

/**
 * Gives what only the lines on a page are worth asking for: their hosts, and the fields changed.
 */
export async function readChangeDetails(
  context: Context,
  lines: Line[],
): Promise<(line: Line) => Pick<Entry, "hosts" | "changes">> {
  const updateOf = ({ records: [first] = [] }: Line): AuditRecord | undefined =>
    first?.action === "updated" ? first : undefined;
  const updates = lines.flatMap((line) => updateOf(line) ?? []);
  const [hostNames, fields] = await Promise.all([
    context.optional("the changes' hosts", readHostNamer(context, lines)),
    context.optional("what was changed", readFieldChanges(context, updates)),
  ]);
  const changesOf = ({ auditid }: AuditRecord): Entry["changes"] => {
    const all = fields?.get(auditid) ?? null;
    if (!all || all.length <= MAX_FIELD_CHANGES) return all;
    return [
      ...all.slice(0, MAX_FIELD_CHANGES),
      { field: `${all.length - MAX_FIELD_CHANGES} more` },
    ];
  };
  return (line) => {
    const update = updateOf(line);
    return { hosts: hostNames ? hostNames(line) : null, changes: update && changesOf(update) };
  };
}

/**
 * What people changed on some hosts, newest first, the `most` newest in detail. For a Super admin.
 */
export async function configurationChanges(
  context: Context,
  scope: Scope,
  window: Window,
  most = 10,
): Promise<({ time: string } & Entry)[]> {
  const lines = await readChangeLines(
    context,
    "change",
    window,
    readSurroundings(context, scope, window),
  );
  const newestFirst = lines.sort((a, b) => b.clock - a.clock);
  const detailsOf = await readChangeDetails(context, newestFirst.slice(0, most));
  return newestFirst.map((line, index) => ({
    time: rfc3339(line.clock),
    ...line.entry,
    ...(index < most && detailsOf(line)),
  }));
}
