// What a failed check, trigger or delivery was given. It is read only so that it can be struck out.
import type { Origin } from "../../domain/masking/errors.ts";

/** An origin whose macros are still to be looked up. */
export interface Given extends Origin {
  id: string;
  hostids: string[];
  /** Texts in which Zabbix expands macros, besides the secrets. */
  expanded: string[];
  /** Its error now. An earlier one may quote what it was given before. */
  error?: string;
  /** Zabbix itself keeps secret macros out of this kind of error. */
  hidesSecretMacros?: boolean;
}

export type Fields = Record<string, unknown>;
export type Host = Record<"hostid" | "host" | "name", string>;
export type Check = Fields & { hosts: Host[] };

export const HOSTS = { selectHosts: ["hostid", "host", "name"] };

/** The texts in a field. Headers and parameters are pairs, whose names are no secret. */
export function textsOf(value: unknown): string[] {
  if (typeof value === "string") return value.split(/[\r\n]+/);
  if (typeof value !== "object" || value === null) return [];
  return "value" in value ? textsOf(value.value) : Object.values(value).flatMap(textsOf);
}

export const textsIn = (row: Fields, fields: string[]): string[] =>
  fields.flatMap((field) => textsOf(row[field]));

const URL_PARTS = /^(?:\w+:\/\/)?(?:(?<login>[^/]*)@)?(?<site>[^/?#]*)(?<rest>.*)$/s;

export const siteOf = (url: unknown): string => URL_PARTS.exec(String(url))?.groups?.site ?? "";

/** All of an address but its site. */
export function urlSecrets(url: unknown): string[] {
  const { login = "", rest = "" } = URL_PARTS.exec(String(url))?.groups ?? {};
  return [login, rest, rest.split("?")[0] ?? ""];
}

/** Of a script's literals, the addresses and what looks like a key. The rest is its prose. */
export function scriptSecrets(lines: string[]): string[] {
  const literals = lines.flatMap((line) => line.match(/(?<=['"])[^\s'"]{8,}(?=['"])/g) ?? []);
  return literals.flatMap((text) => {
    if (text.includes("://")) return urlSecrets(text);
    return /[a-z]\d+[a-z]|\d[a-z]+\d/i.test(text) ? text : [];
  });
}

export const namesOf = (hosts: Host[]): string[] => hosts.flatMap(({ host, name }) => [host, name]);
export const idsOf = (hosts: Host[]): string[] => hosts.map(({ hostid }) => hostid);
