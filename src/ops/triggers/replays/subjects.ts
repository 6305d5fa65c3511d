// Which triggers a backtest is about: existing ones, or one that only its expression describes.
import { uniqueBy } from "../../../core/collections.ts";
import { Failure, invalid } from "../../../core/errors.ts";
import { parseMacro } from "../../../domain/macros.ts";
import { isPattern } from "../../../domain/patterns.ts";
import type { Context } from "../../../zabbix/context.ts";
import { findScope, type Scope } from "../../../zabbix/lookups.ts";
import { type Change, type Host, hostidsOf, type Trigger } from "../model/trigger.ts";
import { meansOwnHost } from "../model/variant.ts";
import { readConfiguration, readNamedItems } from "../queries/configuration.ts";
import {
  macroUsers,
  matchTriggers,
  noSuchTrigger,
  triggerById,
  triggerLoader,
  triggersOnLikeliest,
} from "../queries/search.ts";
import { HOST_FIELDS } from "../queries/triggers.ts";
import type { Typed } from "./typed.ts";

const MAX_TRIGGERS = 1000;

export interface Selection {
  id?: string;
  host?: string;
  group?: string;
  search?: string;
}

export const isFleet = ({ host, group }: Selection): boolean =>
  host === undefined ? group !== undefined : isPattern(host);

function requireFew(count: number): void {
  if (count <= MAX_TRIGGERS) return;
  throw invalid(
    `${count} triggers match, and at most ${MAX_TRIGGERS} are replayed at once`,
    "name a smaller group, or more of the trigger's name",
  );
}

const newTrigger = (host: Host): Trigger => ({
  name: "New trigger",
  priority: "0",
  expression: "",
  ...{ isEnabled: true, neverRecovers: false, opensMany: false, closesByTag: false },
  ...{ isDiscovered: false, dependsOn: [], hosts: [host], items: [] },
});

/** One for each host in the scope that has the expression's own items. */
async function newTriggers(
  context: Context,
  selection: Selection,
  scope: Scope,
  { references }: Typed,
) {
  const isScoped = (scope.hostids ?? scope.groupids) !== undefined;
  const usesOwn = references.some(meansOwnHost);
  if (usesOwn && !isScoped)
    throw invalid("//key needs a host or a group", "name one, or write /host/key");
  const hosts = usesOwn ? await context.zabbix.get("host", { output: HOST_FIELDS, ...scope }) : [];
  requireFew(hosts.length);
  if (usesOwn && !isFleet(selection)) return hosts.map(newTrigger);
  const hostids = hosts.map(({ hostid }) => hostid).sort();
  const items = await readNamedItems(context, references, hostids);
  const owners = uniqueBy(
    items.map(({ owner }) => owner),
    "hostid",
  );
  const chosen = usesOwn
    ? owners.filter(({ hostid }) => hostids.includes(hostid))
    : owners.slice(0, 1);
  if (chosen.length > 0) return chosen.map(newTrigger);
  throw new Failure("NOT_FOUND", "no item that the expression names was found", {
    suggestion: "write /host/key with the host's technical name and the item's exact key",
  });
}

async function usingMacros(
  context: Context,
  scope: Scope,
  { macros = [] }: Change,
): Promise<Trigger[]> {
  const names = macros.map(({ macro }) => parseMacro(macro).name);
  const [users, load] = await Promise.all([
    macroUsers(context, scope),
    triggerLoader(context, scope),
  ]);
  const using = users.filter(({ references }) =>
    references.some((reference) => names.includes(parseMacro(reference).name)),
  );
  requireFew(using.length);
  if (using.length > 0) return load(using.map(({ triggerid }) => triggerid));
  throw invalid(`no trigger there uses ${macros.map(({ macro }) => macro).join(" or ")}`);
}

async function searched(context: Context, selection: Selection, scope: Scope, search: string) {
  const { byName, items, load } = await matchTriggers(context, scope, search);
  const triggerids = byName.length > 0 ? byName : triggersOnLikeliest(items, search);
  if (triggerids.length === 0) throw noSuchTrigger(search, selection);
  requireFew(triggerids.length);
  return load(triggerids);
}

function inScope(
  context: Context,
  selection: Selection,
  scope: Scope,
  typed: Typed,
): Promise<Trigger[]> {
  const { change } = typed;
  if (selection.search !== undefined) return searched(context, selection, scope, selection.search);
  if (change?.expression !== undefined) return newTriggers(context, selection, scope, typed);
  return usingMacros(context, scope, change ?? {});
}

function requireSubject(selection: Selection, { change, references }: Typed): void {
  const { id, host, group, search } = selection;
  const hasPlace = (host ?? group) !== undefined;
  if (id !== undefined && (hasPlace || search !== undefined)) {
    throw invalid("id names one trigger", "leave out host, group and search");
  }
  const hasTopic = search !== undefined || (change?.macros ?? []).length > 0;
  const isNew = search === undefined && change?.expression !== undefined;
  if (id === undefined && !isNew && !(hasPlace && hasTopic)) {
    throw invalid(
      "no trigger is named",
      "give a host or group and search, an id, or an expression",
    );
  }
  if (isFleet(selection) && references.length > 0 && !references.some(meansOwnHost)) {
    throw invalid(
      "the expression would read the same items for every host",
      "write //key for each host's own item",
    );
  }
}

export async function findSubjects(context: Context, selection: Selection, typed: Typed) {
  requireSubject(selection, typed);
  const configurationOf = (hostids: string[]) =>
    readConfiguration(context, hostids, typed.references);
  const find = async (): Promise<Trigger[]> => {
    if (selection.id !== undefined) return [await triggerById(context, selection.id)];
    const scope = await findScope(context, selection);
    const [triggers] = await Promise.all([
      inScope(context, selection, scope, typed),
      scope.hostids?.length === 1 && configurationOf(scope.hostids),
    ]);
    return triggers;
  };
  const triggers = await find();
  return { triggers, configuration: await configurationOf(hostidsOf(triggers)) };
}
