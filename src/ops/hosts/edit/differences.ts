// The step from one host's settings to another's: for Zabbix, and for the person who approves it.
import { type FieldChange, isSame } from "../../../domain/change.ts";
import { MASK, maskMacro } from "../../../domain/masking/secrets.ts";
import { formatTag } from "../../../domain/tags.ts";
import { type Collectors, collectorLabel } from "../../../zabbix/collectors.ts";
import { describeInterface, type Interface } from "./interfaces.ts";
import type { Macro, Named, Settings } from "./settings.ts";

export type Setting = keyof Settings;

const SETTINGS: Setting[] = [
  "name",
  "groups",
  "templates",
  "interfaces",
  "collector",
  "tags",
  "macros",
];

export const differing = (from: Settings, to: Settings): Setting[] =>
  SETTINGS.filter((setting) => !isSame(from[setting], to[setting]));

/** Zabbix keeps an entry that is named by its id, so no value that stays is sent or stored. */
function macroEntry(from: Macro[], { hostmacroid, ...macro }: Macro): object {
  const old = from.find((one) => hostmacroid && one.hostmacroid === hostmacroid);
  if (!old) return macro;
  return old.value === macro.value ? { hostmacroid } : { hostmacroid, ...macro };
}

function interfaceEntry(from: Interface[], { interfaceid, ...fields }: Interface): object {
  if (!from.some((one) => interfaceid && one.interfaceid === interfaceid)) return fields;
  const { useip, ip, dns, port } = fields;
  return { interfaceid, useip, ip, dns, port };
}

/** The fields of a host.create or host.update that turn `from` into `to`. */
export function fieldsBetween(from: Settings, to: Settings, collectors: Collectors): object {
  const fields: Record<Setting, () => object> = {
    name: () => ({ name: to.name }),
    groups: () => ({ groups: to.groups.map(({ id }) => ({ groupid: id })) }),
    templates: () => ({ templates: to.templates.map(({ id }) => ({ templateid: id })) }),
    interfaces: () => ({
      interfaces: to.interfaces.map((one) => interfaceEntry(from.interfaces, one)),
    }),
    collector: () => collectors.fieldsFor(to.collector),
    tags: () => ({ tags: to.tags }),
    macros: () => ({ macros: to.macros.map((one) => macroEntry(from.macros, one)) }),
  };
  return Object.assign({}, ...differing(from, to).map((setting) => fields[setting]()));
}

const isShown = ({ macro, value }: Macro): boolean =>
  value === "" || maskMacro(macro, value) === value;

const macrosLost = (from: Macro[], to: Macro[]): Macro[] =>
  from.filter((old) => !to.some((one) => isSame(one, old)));

/** The macros whose old values an undo would need, and which must not be stored. */
export const hiddenMacrosLost = (from: Settings, to: Settings): string[] =>
  macrosLost(from.macros, to.macros)
    .filter((old) => !isShown(old))
    .map(({ macro }) => macro);

function macroLines(from: Macro[], to: Macro[]): [string[], string[]] {
  const line = (one: Macro, hidden: string): string =>
    `${one.macro} is ${isShown(one) ? one.value || "empty" : hidden}`;
  return [
    macrosLost(from, to).map((one) => line(one, MASK)),
    macrosLost(to, from).map((one) => line(one, `${MASK} (new)`)),
  ];
}

export function changesBetween(from: Settings, to: Settings): FieldChange[] {
  const namesOf = (list: Named[]): string[] => list.map(({ name }) => name).sort();
  const both = <Shown>(show: (settings: Settings) => Shown) => [show(from), show(to)];
  const sides: Record<Setting, () => unknown[]> = {
    name: () => both(({ name }) => name),
    groups: () => both(({ groups }) => namesOf(groups)),
    templates: () => both(({ templates }) => namesOf(templates)),
    interfaces: () => both(({ interfaces }) => interfaces.map(describeInterface)),
    collector: () => both(({ collector }) => collectorLabel(collector)),
    tags: () => both(({ tags }) => tags.map(formatTag).sort()),
    macros: () => macroLines(from.macros, to.macros),
  };
  return differing(from, to).map((setting) => {
    const [before, after] = sides[setting]();
    return { field: setting === "collector" ? "proxy" : setting, before, after };
  });
}
