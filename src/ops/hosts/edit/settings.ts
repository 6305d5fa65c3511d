// What can be set on a host, and what an edit makes of it.
import { uniqueBy } from "../../../core/collections.ts";
import { invalid } from "../../../core/errors.ts";
import { TEXT_MACRO } from "../../../domain/codes.ts";
import { isSameMacro, MACRO_REFERENCE, macroName } from "../../../domain/macros.ts";
import { formatTag, parseTag, type Tag } from "../../../domain/tags.ts";
import type { Collector } from "../../../zabbix/collectors.ts";
import type { Interface, InterfaceEdit } from "./interfaces.ts";

/** A group or a template. */
export interface Named {
  id: string;
  name: string;
}

export interface Macro {
  /** Absent until it exists. */
  hostmacroid?: string;
  macro: string;
  /** Zabbix withholds the value of a secret macro. */
  value?: string;
  type: string;
  description?: string;
}

export interface Settings {
  /** The visible name. */
  name: string;
  groups: Named[];
  templates: Named[];
  tags: Tag[];
  macros: Macro[];
  interfaces: Interface[];
  collector: Collector;
}

export interface Edit {
  name?: string;
  addGroups: Named[];
  removeGroups: Named[];
  link: Named[];
  unlink: Named[];
  tags: Tag[];
  removeTags: { tag: string; value?: string }[];
  macros: Macro[];
  removeMacros: string[];
  interface: InterfaceEdit;
  collector?: Collector;
}

const LONGEST_NAME = 128;
const LONGEST_TAG = 255;
const LONGEST_MACRO_VALUE = 2048;
const ASSIGNMENT = new RegExp(`^(?<name>${MACRO_REFERENCE.source}|[^={]+?)\\s*=(?<value>.*)$`, "s");

export function limited(what: string, text: string, most: number): string {
  if ([...text].length <= most) return text;
  throw invalid(`${what} is longer than ${most} characters`);
}

export function technicalName(text: string): string {
  const [stray] = /[^\w. -]/u.exec(text) ?? [];
  if (stray === undefined) return limited("the host's name", text, LONGEST_NAME);
  throw invalid(
    `the technical name '${text}' holds '${stray}'; Zabbix allows only A-Z a-z 0-9 . _ - and spaces`,
    "give such a name as name, and a plain one as host",
  );
}

export const visibleName = (text: string): string =>
  limited("the visible name", text.normalize().replace(/\s+/g, " "), LONGEST_NAME);

export function tagToSet(text: string): Tag {
  const { tag, value = "" } = parseTag(text);
  return {
    tag: limited("a tag's name", tag, LONGEST_TAG),
    value: limited(`the value of tag '${tag}'`, value, LONGEST_TAG),
  };
}

/** `{$NAME}=VALUE`. An error quotes no value, which could be a password. */
export function macroToSet(text: string): Macro {
  const { name, value } = ASSIGNMENT.exec(text)?.groups ?? {};
  if (name === undefined || value === undefined)
    throw invalid("a macro must be written {$NAME}=VALUE, with its name in capitals");
  const macro = macroName(name);
  const kept = limited(`the value of ${macro}`, value.trim(), LONGEST_MACRO_VALUE);
  return { macro, value: kept, type: TEXT_MACRO };
}

export const joined = (some: Named[], others: Named[]): Named[] =>
  uniqueBy([...some, ...others], "id");

export function without(some: Named[], others: Named[]): Named[] {
  const ids = new Set(others.map(({ id }) => id));
  return uniqueBy(some, "id").filter(({ id }) => !ids.has(id));
}

/** A new value replaces a tag's only value. A tag that has several gains one more. */
export function editTags(before: Tag[], { tags, removeTags }: Edit): Tag[] {
  const isRemoved = ({ tag, value }: Tag): boolean =>
    removeTags.some((one) => one.tag === tag && (one.value ?? value) === value);
  const isReplaced = ({ tag }: Tag): boolean =>
    tags.some((one) => one.tag === tag && one.value !== "") &&
    before.filter((one) => one.tag === tag).length === 1;
  const kept = before.filter((one) => !isRemoved(one) && !isReplaced(one));
  return [...new Map([...kept, ...tags].map((one) => [formatTag(one), one])).values()];
}

/** A macro that exists keeps its type and description. */
export function editMacros(before: Macro[], { macros, removeMacros }: Edit): Macro[] {
  const after = before.filter(({ macro }) => !removeMacros.some((one) => isSameMacro(one, macro)));
  for (const wanted of macros) {
    const at = after.findIndex(({ macro }) => isSameMacro(macro, wanted.macro));
    const old = after[at];
    if (old) after[at] = { ...old, value: wanted.value };
    else after.push(wanted);
  }
  return after;
}
