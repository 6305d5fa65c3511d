// The plan of `thresholds set`.
import { abridge, plural, unique } from "../../../core/collections.ts";
import { type Failure, invalid } from "../../../core/errors.ts";
import { type Draft, NOTHING_TO_UNDO, pin } from "../../../domain/change.ts";
import { TEXT_MACRO } from "../../../domain/codes.ts";
import {
  isSameMacro,
  type MacroLookup,
  macroLookup,
  macroName,
  parseMacro,
} from "../../../domain/macros.ts";
import { isPlainQuantity, maskMacro, suggestsSecret } from "../../../domain/masking/secrets.ts";
import { foreseeMacros } from "../../../gate/effects/macros.ts";
import { denied } from "../../../gate/methods.ts";
import type { Context } from "../../../zabbix/context.ts";
import type { HostRef } from "../../../zabbix/lookups.ts";
import { macroUses } from "../../../zabbix/macro-uses.ts";
import { probe, requireWritable } from "../../../zabbix/probes.ts";
import { exactHost, hostTarget } from "../../../zabbix/write-targets.ts";
import { wouldServe } from "../model/macro-reach.ts";
import { hostidsOf, type Trigger } from "../model/trigger.ts";
import { GIVEN } from "../model/variant.ts";
import { readConfiguration } from "../queries/configuration.ts";
import { type MacroUser, macroUsers, triggerLoader } from "../queries/search.ts";
import { impactOf } from "./impact.ts";

const OWN_MACRO = ["hostmacroid", "macro", "value", "type", "automatic"] as const;
const SET_BY_DISCOVERY = "1";

type OwnMacro = Record<(typeof OWN_MACRO)[number], string>;

interface Threshold {
  host: HostRef;
  macro: string;
  value: string;
}

/** What every reference to it begins with, whatever its context. */
const startOf = (macro: string): string => `{$${parseMacro(macro).name}`;

const notThreshold = (macro: string, reason: string): Failure =>
  denied(
    `setting ${macro} as a threshold`,
    reason,
    "a person can approve a usermacro call made through api.call",
  );

function affectedIds(
  { host, macro }: Threshold,
  users: MacroUser[],
  lookup: MacroLookup,
): string[] {
  const affected = users.filter(({ references }) =>
    references.some((reference) => wouldServe(macro, reference, lookup)),
  );
  if (affected.length > 0) return affected.map(({ triggerid }) => triggerid);
  const used = unique(users.flatMap(({ references }) => references)).sort();
  throw invalid(
    `no trigger of ${host.name} would use ${macro}`,
    `its triggers use: ${abridge(used, 40) || "no macros"}`,
  );
}

/**
 * Creates the host's own macro, or updates it. `named` are the host's macros whose names begin
 * alike.
 */
function writing({ host, macro, value }: Threshold, named: OwnMacro[], query: object) {
  const watch = probe(`${macro} on ${host.name}`, "usermacro", { output: OWN_MACRO, ...query });
  const preconditions = [pin(watch, named)];
  const own = named.find((candidate) => isSameMacro(candidate.macro, macro));
  if (!own) {
    const calls = [{ method: "usermacro.create", params: { hostid: host.hostid, macro, value } }];
    return { preconditions, calls, undo: { deletesCreated: "usermacro.delete", watch: [watch] } };
  }
  if (own.type !== TEXT_MACRO) throw notThreshold(macro, "it is a secret");
  const isDiscovered = own.automatic === SET_BY_DISCOVERY;
  const setTo = (to: string) => ({
    method: "usermacro.update",
    params: { hostmacroid: own.hostmacroid, value: to, ...(isDiscovered && { automatic: 0 }) },
  });
  const leaves = isDiscovered ? "the macro's detachment from discovery" : undefined;
  const isSame = own.value === value && !isDiscovered;
  const undo = isSame ? NOTHING_TO_UNDO : { calls: [setTo(own.value)], watch: [watch], leaves };
  return { preconditions, calls: [setTo(value)], undo };
}

/** Most macros stand in an expression, which Zabbix can search. Any other user is read later. */
function usersLoader(context: Context, { host, macro }: Threshold) {
  const search = { expression: startOf(macro), recovery_expression: startOf(macro) };
  const likely = { hostids: [host.hostid], search, searchByAny: true };
  return triggerLoader(context, likely);
}

async function requireOnlyThreshold({ zabbix }: Context, { host, macro }: Threshold) {
  const { others } = await macroUses(zabbix, host.hostid, macro);
  if (others.length === 0) return;
  throw notThreshold(
    macro,
    `it is also used by ${abridge(others)}, so it could redirect a check or erase data`,
  );
}

async function replayed(context: Context, { macro, value }: Threshold, triggers: Trigger[]) {
  const configuration = await readConfiguration(context, hostidsOf(triggers));
  return impactOf(context, triggers, { macros: [{ macro, value, origin: GIVEN }] }, configuration);
}

export async function planThreshold(
  input: Record<"host" | "macro" | "value", string>,
  context: Context,
): Promise<Draft> {
  const { zabbix } = context;
  const [macro, value] = [macroName(input.macro), input.value];
  if (!isPlainQuantity(value)) {
    throw invalid("'value' must be a plain number, size or duration", "for example 95, 10G or 5m");
  }
  if (suggestsSecret(macro)) throw notThreshold(macro, "its name suggests a secret");
  const host = await exactHost(zabbix, input.host);
  const threshold = { host, macro, value };
  const hostids = [host.hostid];
  const ownQuery = { hostids, search: { macro: startOf(macro) } };
  // The slowest read, which the replay need not wait for.
  const examining = requireOnlyThreshold(context, threshold);
  examining.catch(() => {});
  const [users, load, named, { definitions }, seesEverything] = await Promise.all([
    macroUsers(context, { hostids }),
    usersLoader(context, threshold),
    zabbix.get("usermacro", { output: OWN_MACRO, ...ownQuery }),
    readConfiguration(context, hostids),
    zabbix.seesEverything(),
    foreseeMacros(zabbix, hostids),
    requireWritable(zabbix, "host", "hostid", [hostTarget(host)]),
  ]);
  const lookup = macroLookup(definitions(hostids));
  const triggerids = affectedIds(threshold, users, lookup);
  const triggers = await load(triggerids);
  const [{ backtest, notes }] = await Promise.all([
    replayed(context, threshold, triggers),
    examining,
  ]);
  const old = lookup(macro);
  // A mistyped number, such as 90%, is what most needs setting right.
  if (old && maskMacro(macro, old.value) !== old.value) {
    throw notThreshold(macro, "its current value is not a number");
  }
  if (!seesEverything && old?.origin !== "host") {
    context.warn("A template that this token may not read could be what sets the current value.");
  }
  const change = writing(threshold, named, ownQuery);

  const undefinedFrom = seesEverything ? "nowhere: it is undefined" : null;
  const isNew = !named.some((own) => isSameMacro(own.macro, macro));
  const reach =
    `The override is on this host alone; ` +
    `${plural(triggers.length, "trigger")} will use it from the next value on.`;
  return {
    summary: `Set ${macro} to ${value} on ${host.name}`,
    targets: [hostTarget(host)],
    changes: [{ field: macro, before: old?.value ?? null, after: value }],
    impactCount: triggers.length,
    impact: {
      old_value_from: old?.origin ?? undefinedFrom,
      triggers: triggers.map(({ name }) => name).sort(),
      backtest,
    },
    notes: [...notes, isNew && reach],
    ...change,
  };
}
