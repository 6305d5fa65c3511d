import { abridge, plural, unique } from "../../core/collections.ts";
import { type Failure, invalid } from "../../core/errors.ts";
import { text } from "../../core/params.ts";
import { NOTHING_TO_UNDO, pin, type Undo } from "../../domain/change.ts";
import { TEXT_MACRO } from "../../domain/codes.ts";
import {
  isSameMacro,
  type MacroLookup,
  macroName,
  macrosIn,
  parseMacro,
} from "../../domain/macros.ts";
import { isPlainQuantity, suggestsSecret } from "../../domain/secrets.ts";
import { denied } from "../../gate/methods.ts";
import type { Reader } from "../../zabbix/client/reader.ts";
import { loadMacros } from "../../zabbix/macros.ts";
import { probe, requireWritable } from "../../zabbix/probes.ts";
import { exactHost, hostTarget } from "../../zabbix/write-targets.ts";
import { defineWrite } from "../define.ts";

const OWN_MACRO = ["hostmacroid", "macro", "value", "type", "automatic"] as const;
/** Where a number could be a port, an address a command's argument or how long data is kept. */
const ITEM_INPUTS = [
  "key_",
  "url",
  "params",
  "snmp_oid",
  "jmx_endpoint",
  "posts",
  "history",
  "trends",
] as const;
const CALCULATED = "15";

/** A macro without a context also serves each context that has no definition of its own. */
function wouldServe(macro: string, reference: string, lookup: MacroLookup): boolean {
  if (isSameMacro(macro, reference)) return true;
  const [own, wanted, inEffect] = [macro, reference, lookup(reference)?.macro ?? macro].map(
    parseMacro,
  );
  return (
    own?.name === wanted?.name && own?.context === undefined && inEffect?.context === undefined
  );
}

async function triggerMacros(
  zabbix: Reader,
  hostids: string[],
): Promise<{ name: string; references: string[] }[]> {
  const triggers = await zabbix.get("trigger", {
    output: ["description", "expression", "recovery_expression"],
    selectFunctions: ["parameter"],
    hostids,
    expandDescription: true,
  });
  return triggers.map(({ description, expression, recovery_expression, functions }) => ({
    name: description,
    references: [
      expression,
      recovery_expression,
      ...functions.map(({ parameter }) => parameter),
    ].flatMap(macrosIn),
  }));
}

async function steersChecks(zabbix: Reader, hostids: string[], macro: string): Promise<boolean> {
  const { name } = parseMacro(macro);
  const search = Object.fromEntries(ITEM_INPUTS.map((field) => [field, `{$${name}`]));
  const [items, rules, interfaces] = await Promise.all([
    zabbix.get("item", { output: ["type", ...ITEM_INPUTS], hostids, search, searchByAny: true }),
    zabbix.get("discoveryrule", { output: ["key_", "url", "params", "lifetime"], hostids }),
    zabbix.get("hostinterface", { output: ["ip", "dns", "port"], hostids }),
  ]);
  const texts = [
    ...items.filter(({ type }) => type !== CALCULATED),
    ...rules,
    ...interfaces,
  ].flatMap(Object.values);
  return texts.flatMap(macrosIn).some((reference) => parseMacro(reference).name === name);
}

export const thresholdsSet = defineWrite({
  name: "thresholds.set",
  summary: "Override a trigger's numeric macro on one host",
  scope: "configuration",
  input: {
    host: text("The host's exact name"),
    macro: text("The macro, such as {$CPU.UTIL.CRIT}", 255),
    value: text("A number, size or duration: 95, 10G, 5m", 64),
  },
  positional: ["host", "macro", "value"],
  examples: { "A busy database": { host: "db1", macro: "{$CPU.UTIL.CRIT}", value: "95" } },
  async plan({ value, ...input }, context) {
    const { zabbix } = context;
    const macro = macroName(input.macro);
    const notThreshold = (reason: string): Failure =>
      denied(
        `setting ${macro} as a threshold`,
        reason,
        "a person can approve a usermacro call made through api.call",
      );
    if (!isPlainQuantity(value))
      throw invalid(
        "'value' must be a plain number, size or duration",
        "for example 95, 10G or 5m",
      );
    if (suggestsSecret(macro)) throw notThreshold("its name suggests a secret");
    const host = await exactHost(zabbix, input.host);
    const hostids = [host.hostid];
    const [triggers, ownMacros, lookup, isInput] = await Promise.all([
      triggerMacros(zabbix, hostids),
      zabbix.get("usermacro", { output: OWN_MACRO, hostids }),
      loadMacros(zabbix, hostids, [macro, `{$${parseMacro(macro).name}:any}`]),
      steersChecks(zabbix, hostids, macro),
      requireWritable(zabbix, "host", "hostid", [hostTarget(host)]),
    ]);
    const affected = triggers.filter(({ references }) =>
      references.some((reference) => wouldServe(macro, reference, lookup)),
    );
    if (affected.length === 0) {
      const used = unique(triggers.flatMap(({ references }) => references)).sort();
      throw invalid(
        `no trigger of ${host.host} would use ${macro}`,
        `its triggers use: ${abridge(used, 40) || "no macros"}`,
      );
    }
    if (isInput)
      throw notThreshold(
        "an item, discovery rule or interface also uses it, so it could redirect a check or erase data",
      );
    const old = lookup(macro);
    if (old && !isPlainQuantity(old.value ?? ""))
      throw notThreshold("its current value is not a number");
    const isLimited = !(await zabbix.seesEverything());
    if (isLimited && old?.origin !== "host")
      context.warn("A template that this token may not read could be what sets the current value.");

    const own = ownMacros.find((candidate) => isSameMacro(candidate.macro, macro));
    if (own && own.type !== TEXT_MACRO) throw notThreshold("it is a secret");
    const { name } = parseMacro(macro);
    const watch = probe(`${macro} on ${host.host}`, "usermacro", {
      output: OWN_MACRO,
      hostids,
      search: { macro: `{$${name}` },
    });
    const isDiscovered = own?.automatic === "1";
    const setOwn = (to: string) => ({
      method: "usermacro.update",
      params: { hostmacroid: own?.hostmacroid, value: to, ...(isDiscovered && { automatic: 0 }) },
    });
    const undo: Undo = !own
      ? { deletesCreated: "usermacro.delete", watch: [watch] }
      : {
          calls: [setOwn(own.value)],
          watch: [watch],
          leaves: isDiscovered ? "the macro's detachment from discovery" : undefined,
        };
    return {
      summary: `Set ${macro} to ${value} on ${host.host}`,
      targets: [hostTarget(host)],
      changes: [{ field: macro, before: old?.value ?? null, after: value }],
      impactCount: affected.length,
      impact: {
        old_value_from: old?.origin ?? (isLimited ? null : "nowhere: it is undefined"),
        triggers: affected.map((trigger) => trigger.name).sort(),
      },
      notes: [
        !own &&
          `The override is on this host alone; ${plural(affected.length, "trigger")} will use it from the next value on.`,
      ],
      calls: [
        own
          ? setOwn(value)
          : { method: "usermacro.create", params: { hostid: host.hostid, macro, value } },
      ],
      preconditions: [
        pin(
          watch,
          ownMacros.filter((candidate) => candidate.macro.toUpperCase().includes(`{$${name}`)),
        ),
      ],
      undo: own?.value === value && !isDiscovered ? NOTHING_TO_UNDO : undo,
    };
  },
});
