import { paginate } from "../../core/paging.ts";
import { flag, group, host, optional, paging, text } from "../../core/params.ts";
import { distinctName, plainName } from "../../domain/names.ts";
import type { Context } from "../../zabbix/context.ts";
import { findScope, HOST_NAMES, type HostRef } from "../../zabbix/lookups.ts";
import { loadMacroDefinitions, type StoredMacro } from "../../zabbix/macros.ts";
import { showMacro } from "../../zabbix/shown.ts";
import { defineRead } from "../define.ts";
import { type Effective, effectiveMacros, GLOBAL, ON_HOST } from "./model/effective.ts";

const HIDDEN_TYPES: Record<string, string> = { 1: "secret", 2: "vault" };

type Entry = Effective<StoredMacro> & { host?: HostRef };

async function readHosts(context: Context, input: { host?: string; group?: string }) {
  const { zabbix } = context;
  const scope = await findScope(context, input);
  const hosts = zabbix.get("host", { output: HOST_NAMES, ...scope });
  const load = async () =>
    loadMacroDefinitions(zabbix, scope.hostids ?? (await hosts).map(({ hostid }) => hostid));
  return Promise.all([hosts, load()]);
}

function rowOf(context: Context, { host, definition, overridden }: Entry) {
  const shown = ({ macro, value }: StoredMacro): string => showMacro(context, macro, value);
  return {
    host: host?.host,
    host_name: distinctName(host),
    macro: definition.macro,
    value: shown(definition),
    type: HIDDEN_TYPES[definition.type],
    origin: definition.origin,
    overrides: overridden?.origin,
    overridden_value: overridden && shown(overridden),
  };
}

export const macrosList = defineRead({
  name: "macros.list",
  summary: "Each host's macros in effect, and where each is set",
  details: "Those set on a host come first. With no filter, only those and the global ones.",
  input: {
    search: optional(text('Part of the name, or a whole macro such as {$LOW_SPACE:"/var"}')),
    host: optional(host),
    group,
    own: flag("Only those set on the host itself"),
    ...paging,
  },
  positional: ["search"],
  examples: {
    "Of one host": { host: "web1" },
    "Who overrides a threshold": { search: "CPU.UTIL", own: true },
  },
  async run(input, context) {
    const [hosts, definitionsOf] = await readHosts(context, input);
    if (!(await context.zabbix.seesEverything())) {
      context.incomplete(
        "A template that this token may not read could set other values than these.",
      );
    }
    const isUnfiltered = (input.search ?? input.host ?? input.group) === undefined;
    const effective = effectiveMacros<StoredMacro>(input.search);
    const globals: Entry[] = isUnfiltered && !input.own ? effective(definitionsOf([])) : [];
    const onHosts = hosts.flatMap((one) =>
      effective(definitionsOf([one.hostid]))
        .filter(({ definition }) => definition.origin === ON_HOST || !(input.own || isUnfiltered))
        .map((entry) => ({ ...entry, host: one })),
    );
    const { rows, page } = paginate([...globals, ...onHosts], input, (entry) => [
      entry.host && entry.definition.origin !== ON_HOST ? 1 : 0,
      plainName(entry.host?.name ?? ""),
      entry.definition.macro,
      entry.host?.hostid ?? GLOBAL,
    ]);
    return { data: rows.map((entry) => rowOf(context, entry)), page };
  },
  view: (rows, ui) => [
    ui.table(rows, {
      Host: (row) => row.host_name ?? row.host,
      Macro: (row) => row.macro,
      Value: (row) => (row.type ? ui.paint("dim", row.type) : row.value),
      "Set on": (row) => ui.paint(row.origin === ON_HOST ? "cyan" : "dim", row.origin),
      Overrides: (row) => row.overrides && `${row.overridden_value} (${row.overrides})`,
    }) || "No macros match.",
  ],
});
