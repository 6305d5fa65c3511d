import { TEXT_MACRO } from "../domain/codes.ts";
import { type MacroDefinition, type MacroLookup, macroLookup, macrosIn } from "../domain/macros.ts";
import type { Reader } from "./client/reader.ts";
import { parentIds } from "./templates.ts";

const SELECTS = {
  selectMacros: ["macro", "value", "type"],
  selectParentTemplates: ["templateid"],
} as const;

type StoredMacro = Record<"macro" | "value" | "type", string>;

const definitionsOf = (macros: StoredMacro[], origin: string): MacroDefinition[] =>
  macros.map(({ macro, value, type }) => ({
    macro,
    value: type === TEXT_MACRO ? value : undefined,
    origin,
  }));

async function inheritedMacros(zabbix: Reader, templateids: string[]): Promise<MacroDefinition[]> {
  if (templateids.length === 0) return [];
  const templates = await zabbix.get("template", {
    output: ["templateid", "name"],
    templateids,
    ...SELECTS,
  });
  templates.sort((a, b) => Number(a.templateid) - Number(b.templateid));
  return [
    ...templates.flatMap(({ macros, name }) => definitionsOf(macros, `template ${name}`)),
    ...(await inheritedMacros(zabbix, templates.flatMap(parentIds))),
  ];
}

/** The user macros in effect on some hosts, as far as the token can see. Nothing is fetched unless `texts` use one. */
export async function loadMacros(
  zabbix: Reader,
  hostids: string[],
  texts: string[],
): Promise<MacroLookup> {
  if (texts.flatMap(macrosIn).length === 0) return () => undefined;
  const [hosts, global] = await Promise.all([
    zabbix.get("host", { output: ["hostid", "host"], hostids, ...SELECTS }),
    zabbix.get("usermacro", { output: SELECTS.selectMacros, globalmacro: true }),
  ]);
  // In a trigger over several hosts, the server takes a macro from the one with the lowest id.
  hosts.sort((a, b) => Number(a.hostid) - Number(b.hostid));
  const definitions = [
    ...hosts.flatMap(({ macros, host }) =>
      definitionsOf(macros, hosts.length > 1 ? `host ${host}` : "host"),
    ),
    ...(await inheritedMacros(zabbix, hosts.flatMap(parentIds))),
    ...definitionsOf(global, "global"),
  ];
  return macroLookup(definitions);
}
