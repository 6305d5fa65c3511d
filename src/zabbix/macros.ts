import { indexBy } from "../core/collections.ts";
import { TEXT_MACRO } from "../domain/codes.ts";
import {
  inheritedDefinitions,
  type MacroDefinition,
  type MacroLookup,
  type MacroOwner,
  macroLookup,
  macrosIn,
} from "../domain/macros.ts";
import type { Reader } from "./client/reader.ts";
import { parentIds } from "./templates.ts";
import { walkLinks } from "./walk.ts";

const FIELDS = ["macro", "value", "type"] as const;

type MacroRow = Record<(typeof FIELDS)[number], string> & { description?: string };

export interface StoredMacro extends MacroDefinition {
  type: string;
  description?: string;
}

/** Every definition that bears on some of the loaded hosts, in order of precedence. */
export type MacroDefinitions = (hostids: string[]) => StoredMacro[];

const definitionsOf = (macros: MacroRow[], origin: string): StoredMacro[] =>
  macros.map(({ macro, value, type, description }) => ({
    macro,
    value: type === TEXT_MACRO ? value : undefined,
    origin,
    type,
    description,
  }));

/**
 * The macros of some hosts, as far as the token can see. One round, and one more for each level of
 * nested templates.
 */
export async function loadMacroDefinitions(
  zabbix: Reader,
  hostids: string[],
  { descriptions = false } = {},
): Promise<MacroDefinitions> {
  const fields = descriptions ? ([...FIELDS, "description"] as const) : FIELDS;
  const selects = { selectMacros: fields, selectParentTemplates: ["templateid"] } as const;
  const readTemplates = (where: object) =>
    zabbix.get("template", { output: ["templateid", "name"], ...selects, ...where });
  const [hosts, linked, global] = await Promise.all([
    zabbix.get("host", { output: ["hostid", "host"], hostids, ...selects }),
    readTemplates({ hostids }),
    zabbix.get("usermacro", { output: fields, globalmacro: true }),
  ]);
  const known = indexBy(linked, "templateid");
  await walkLinks<"templateid", (typeof linked)[number]>(hosts.flatMap(parentIds), {
    key: "templateid",
    known,
    read: (templateids) => readTemplates({ templateids }),
    next: parentIds,
  });
  const templates = new Map<string, MacroOwner<StoredMacro>>();
  for (const [id, template] of known) {
    const definitions = definitionsOf(template.macros, `template ${template.name}`);
    templates.set(id, { definitions, templateids: parentIds(template) });
  }
  const hostsById = indexBy(hosts, "hostid");
  const globals = definitionsOf(global, "global");

  return (ids) => {
    // In a trigger over several hosts, the server takes a macro from the one with the lowest id.
    const own = ids
      .toSorted((a, b) => Number(a) - Number(b))
      .flatMap((id) => hostsById.get(id) ?? []);
    return [
      ...own.flatMap(({ macros, host }) =>
        definitionsOf(macros, own.length > 1 ? `host ${host}` : "host"),
      ),
      ...inheritedDefinitions(own.flatMap(parentIds), templates),
      ...globals,
    ];
  };
}

/** The user macros in effect on some hosts. Nothing is fetched unless `texts` use one. */
export async function loadMacros(
  zabbix: Reader,
  hostids: string[],
  texts: string[],
): Promise<MacroLookup> {
  if (texts.flatMap(macrosIn).length === 0) return () => undefined;
  const definitions = await loadMacroDefinitions(zabbix, hostids);
  return macroLookup(definitions(hostids));
}
