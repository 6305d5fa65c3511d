// A trigger as it stands, and a change to try on it.
import { unique } from "../../../core/collections.ts";
import type { MacroDefinition } from "../../../domain/macros.ts";

export type Host = Record<"hostid" | "host" | "name" | "status", string>;

type ItemField = "itemid" | "hostid" | "name" | "key_" | "type" | "value_type" | "units";

/** `host` is its host's technical name. */
export type Item = Record<
  ItemField | "status" | "history" | "trends" | "master_itemid" | "host",
  string
>;

export interface Trigger {
  /** Undefined for one that is only being tried. */
  triggerid?: string;
  /** As the web UI shows it. */
  name: string;
  priority: string;
  isEnabled: boolean;
  /** As written, with its macros unexpanded and its keys unmasked. */
  expression: string;
  recoveryExpression?: string;
  neverRecovers: boolean;
  opensMany: boolean;
  closesByTag: boolean;
  isDiscovered: boolean;
  /** The id of the template's trigger that it is a copy of. */
  inheritedFrom?: string;
  dependsOn: string[];
  /** The one that was asked about comes first. */
  hosts: [Host, ...Host[]];
  items: Item[];
}

export interface Change {
  expression?: string;
  /** Empty for none. */
  recoveryExpression?: string;
  /** As if set on the host. */
  macros?: MacroDefinition[];
}

export const itemPath = ({ host, key_ }: Item): string => `/${host}/${key_}`;

export const expressionsOf = (trigger: Trigger, change: Change = {}) => ({
  expression: change.expression ?? trigger.expression,
  recoveryExpression: (change.recoveryExpression ?? trigger.recoveryExpression) || undefined,
});

export const hostidsOf = (triggers: Trigger[]): string[] =>
  unique(triggers.flatMap(({ hosts }) => hosts.map(({ hostid }) => hostid)));
