// The calls that create and update hosts, in steps small enough for the frontend's time and memory.
import { abridge, plural, some, unique } from "../../../core/collections.ts";
import { type FieldChange, pin, type StepDraft, type Undo } from "../../../domain/change.ts";
import { LEFT_BY_UNLINKING, LOST_BY_RELINKING } from "../../../gate/preview/links.ts";
import type { Reader } from "../../../zabbix/client/reader.ts";
import { collectorLabel } from "../../../zabbix/collectors.ts";
import { probe, requireWritable } from "../../../zabbix/probes.ts";
import { hostTarget } from "../../../zabbix/write-targets.ts";
import type { Original } from "../copy/original.ts";
import type { Catalogue } from "./catalogue.ts";
import { changesBetween, fieldsBetween, hiddenMacrosLost } from "./differences.ts";
import { blankSettings, type Revision, type Rules, type Update } from "./revision.ts";
import { type Named, without } from "./settings.ts";
import { SETTINGS_QUERY, settingsProbe } from "./settings-query.ts";

const HOSTS_PER_STEP = 200;
const ITEMS_PER_STEP = 3000;

export interface Creation extends Revision {
  /** The technical name. */
  host: string;
  original?: Original;
}

export const hostsText = (names: string[]): string =>
  names.length === 1 ? `host ${names[0]}` : `${plural(names.length, "host")}: ${abridge(names)}`;

/** Linking is what takes time, so hosts with large templates go in smaller batches. */
function inBatches<Host extends Revision>(hosts: Host[]): Host[][] {
  const batches: Host[][] = [];
  let items = Infinity;
  for (const host of hosts) {
    if (items + host.work > ITEMS_PER_STEP || batches.at(-1)?.length === HOSTS_PER_STEP) {
      batches.push([]);
      items = 0;
    }
    batches.at(-1)?.push(host);
    items += host.work;
  }
  return batches;
}

export function groupStep({ newGroups }: Catalogue): StepDraft[] {
  if (newGroups.length === 0) return [];
  const names = newGroups.map(({ name }) => name);
  const watch = probe("a host group", "hostgroup", { output: ["name"], filter: { name: names } });
  return [
    {
      summary: `Create ${plural(names.length, "host group")}: ${abridge(names)}`,
      changes: [{ field: "new host groups", before: [], after: names }],
      notes: [
        "Check that the right user groups may read a new group, and that an action covers it.",
      ],
      calls: [{ method: "hostgroup.create", params: names.map((name) => ({ name })) }],
      preconditions: [pin(watch, [])],
      undo: { deletesCreated: "hostgroup.delete", watch: [watch] },
    },
  ];
}

const deadCollectorNotes = (hosts: Revision[]): string[] =>
  unique(hosts.map(({ after }) => after.collector))
    .filter(({ isDown }) => isDown)
    .map((one) => `Nothing is collected through ${collectorLabel(one)} now: it is not reporting.`);

function creationChanges({ host, after }: Creation): FieldChange[] {
  const changes = changesBetween(blankSettings(host), after);
  return [
    { field: "host", before: null, after: host },
    ...changes.map((change) => ({ ...change, before: Array.isArray(change.before) ? [] : null })),
  ];
}

export function createSteps(creations: Creation[], rules: Rules, isAlone: boolean): StepDraft[] {
  return inBatches(creations).map((batch) => {
    const rows = batch.map(({ host, after, original }) => ({
      host,
      ...original?.fields,
      ...fieldsBetween(blankSettings(host), after, rules.catalogue.collectors),
    }));
    const filter = { host: batch.map(({ host }) => host) };
    // Without ids, so that a later change which has itself been undone does not count.
    const watch = probe("a new host", "host", {
      ...SETTINGS_QUERY,
      selectMacros: ["macro", "value"],
      filter,
    });
    return {
      summary: `Create ${hostsText(batch.map(({ after }) => after.name))}`,
      targets: batch.map(({ host }) => ({ kind: "host", name: host })),
      changes: batch.flatMap((creation) =>
        creationChanges(creation).map((change) => ({
          target: isAlone ? undefined : creation.after.name,
          ...change,
        })),
      ),
      notes: deadCollectorNotes(batch),
      calls: [{ method: "host.create", params: rows }],
      preconditions: [pin(probe("a host of that name", "host", { output: ["host"], filter }), [])],
      undo: { deletesCreated: "host.delete", watch: [watch] },
    };
  });
}

const clearing = (templates: Named[]): object =>
  templates.length > 0 ? { templates_clear: templates.map(({ id }) => ({ templateid: id })) } : {};

/** The host.update rows that take an update back. */
function reversalOf({ host: { hostid }, before, after, linked }: Update, rules: Rules) {
  const { collectors } = rules.catalogue;
  // Clearing a template that took over existing items would delete their history.
  const cleared = linked.filter((template) => !rules.links.adopts(template, hostid));
  const adopts = cleared.length < linked.length;
  // An interface can go only once the items that use it have gone.
  const waits = linked.length > 0 && after.interfaces.length > before.interfaces.length;
  const midway = waits ? { ...before, interfaces: after.interfaces } : before;
  return {
    adopts,
    first: { hostid, ...fieldsBetween(after, midway, collectors), ...clearing(cleared) },
    last: waits && !adopts ? { hostid, ...fieldsBetween(midway, before, collectors) } : undefined,
  };
}

function undoOfUpdates(batch: Update[], rules: Rules, clears: boolean): Undo {
  const hidden = unique(batch.flatMap(({ before, after }) => hiddenMacrosLost(before, after)));
  if (hidden.length > 0)
    return { impossible: `the old value of ${abridge(hidden)} could be a secret, and is not kept` };
  if (clears && batch.some(({ unlinked }) => unlinked.length > 0))
    return { impossible: "the cleared items and their history are deleted" };

  const reversals = batch.map((update) => reversalOf(update, rules));
  const calls = [reversals.map(({ first }) => first), reversals.flatMap(({ last }) => last ?? [])]
    .filter((rows) => rows.length > 0)
    .map((params) => ({ method: "host.update", params }));
  const left = [
    ...(reversals.some(({ adopts }) => adopts) ? [LEFT_BY_UNLINKING] : []),
    ...(batch.some(({ unlinked }) => unlinked.length > 0) ? [LOST_BY_RELINKING] : []),
  ];
  return { calls, watch: [probeOf(batch)], leaves: some(left)?.join("; ") };
}

const probeOf = (batch: Update[]) =>
  settingsProbe(
    batch.flatMap(({ changed }) => changed),
    batch.map(({ host }) => host.hostid),
  );

export function updateSteps(
  updates: Update[],
  rules: Rules,
  { isAlone = false, clears = false } = {},
): StepDraft[] {
  return inBatches(updates).map((batch) => {
    const rows = batch.map(({ host, before, after, unlinked }) => ({
      hostid: host.hostid,
      ...fieldsBetween(before, after, rules.catalogue.collectors),
      ...clearing(clears ? unlinked : []),
    }));
    const read = batch.map(({ host }) => host.row);
    return {
      summary: `Update ${hostsText(batch.map(({ host }) => host.name))}`,
      targets: batch.map(({ host }) => hostTarget(host)),
      changes: batch.flatMap(({ host, before, after }) =>
        changesBetween(before, after).map((change) => ({
          target: isAlone ? undefined : host.name,
          ...change,
        })),
      ),
      notes: deadCollectorNotes(batch.filter(({ changed }) => changed.includes("collector"))),
      calls: [{ method: "host.update", params: rows }],
      preconditions: [pin(probeOf(batch), read)],
      undo: undoOfUpdates(batch, rules, clears),
    };
  });
}

/** A token needs the right to change each host, and each group that a host joins or leaves. */
export async function requireRights(
  zabbix: Reader,
  { newGroups }: Catalogue,
  creations: Creation[],
  updates: Update[],
): Promise<void> {
  const touched = [
    ...creations.flatMap(({ after }) => after.groups),
    ...updates.flatMap(({ before, after }) => [
      ...without(after.groups, before.groups),
      ...without(before.groups, after.groups),
    ]),
  ];
  const hosts = updates.map(({ host }) => hostTarget(host));
  await Promise.all([
    requireWritable(zabbix, "host", "hostid", hosts),
    requireWritable(zabbix, "hostgroup", "groupid", without(touched, newGroups)),
  ]);
}
