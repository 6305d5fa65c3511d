// From the names that a person typed to the groups, templates and proxy that they stand for.
import { Failure, invalid } from "../../../core/errors.ts";
import { createdId } from "../../../domain/change.ts";
import { DISCOVERED } from "../../../domain/codes.ts";
import { macroName } from "../../../domain/macros.ts";
import { type NameIndex, plainName } from "../../../domain/names.ts";
import { isPattern } from "../../../domain/patterns.ts";
import { parseTag } from "../../../domain/tags.ts";
import { Collectors, onlyCollector } from "../../../zabbix/collectors.ts";
import type { Context } from "../../../zabbix/context.ts";
import { ambiguous, type Group } from "../../../zabbix/lookups.ts";
import { Templates } from "../../../zabbix/templates.ts";
import { groupIndex, groupNotFound } from "../../../zabbix/write-targets.ts";
import { parseAddress, parseKind, parsePort } from "./interfaces.ts";
import { type Edit, limited, macroToSet, type Named, tagToSet, visibleName } from "./settings.ts";

const LONGEST_GROUP_NAME = 255;

export interface TypedEdit {
  name?: string;
  add_groups?: string[];
  remove_groups?: string[];
  link?: string[];
  unlink?: string[];
  tags?: string[];
  remove_tags?: string[];
  macros?: string[];
  remove_macros?: string[];
  address?: string;
  port?: string;
  interface?: string;
  proxy?: string;
}

/** Hears of each thing that is wrong with an edit. It may throw, or collect them all. */
export type Complain = (failure: Failure) => void;

export const refuse: Complain = (failure) => {
  throw failure;
};

/** The result of `work`, or undefined once its failure has been complained of. */
export function attempt<Value>(complain: Complain, work: () => Value): Value | undefined {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    complain(error);
    return undefined;
  }
}

export class Catalogue {
  /** The groups to create, by their plain names. */
  readonly #newGroups = new Map<string, Named>();

  constructor(
    readonly groups: NameIndex<Group & { flags: string }>,
    readonly templates: Templates,
    readonly collectors: Collectors,
    readonly allows: { newGroups: boolean; editingDiscovered: boolean },
  ) {}

  /** Unless `namesTemplates`, it knows no template. */
  static async read(
    context: Context,
    { create_groups = false, namesTemplates }: { create_groups?: boolean; namesTemplates: boolean },
  ): Promise<Catalogue> {
    const { zabbix } = context;
    const [groups, templates, collectors] = await Promise.all([
      zabbix.get("hostgroup", { output: ["groupid", "name", "flags"] }),
      namesTemplates ? Templates.read(zabbix) : new Templates([]),
      Collectors.read(context),
    ]);
    const editingDiscovered = await zabbix.supports("editable discovered hosts");
    const allows = { newGroups: create_groups, editingDiscovered };
    return new Catalogue(groupIndex(groups), templates, collectors, allows);
  }

  get newGroups(): Named[] {
    return [...this.#newGroups.values()];
  }

  editOf(typed: TypedEdit, complain: Complain): Edit {
    const one = <Value>(text: string | undefined, read: (text: string) => Value) =>
      text === undefined ? undefined : attempt(complain, () => read(text));
    const each = <Value>(texts: string[] | undefined, read: (text: string) => Value | Value[]) =>
      (texts ?? []).flatMap((text) => one(text, read) ?? []) as Value[];
    const { address, port } = one(typed.address, parseAddress) ?? {};
    return {
      name: one(typed.name, visibleName),
      addGroups: each(typed.add_groups, (text) => this.#groupToJoin(text)),
      removeGroups: each(typed.remove_groups, (text) => this.#groupsToLeave(text)),
      link: each(typed.link, (text) => this.#template(text)),
      unlink: each(typed.unlink, (text) => this.#templatesToUnlink(text)),
      tags: each(typed.tags, tagToSet),
      removeTags: each(typed.remove_tags, parseTag),
      macros: each(typed.macros, macroToSet),
      removeMacros: each(typed.remove_macros, macroName),
      interface: {
        kind: one(typed.interface, parseKind),
        address,
        port: one(typed.port, parsePort) ?? port,
      },
      collector: one(typed.proxy, (text) => onlyCollector(text, this.collectors.named(text))),
    };
  }

  #groupToJoin(text: string): Named {
    const [group, ...others] = this.groups.named(text);
    if (!group) return this.#newGroup(text);
    const names = [group, ...others].map(({ name }) => name);
    if (others.length > 0) throw ambiguous("host groups", text, names);
    if (group.flags === DISCOVERED)
      throw invalid(`host group '${group.name}' is filled by discovery, and takes no other host`);
    return { id: group.groupid, name: group.name };
  }

  /** Groups decide who sees a host and who is paged for it, so a typing slip must not make one. */
  #newGroup(name: string): Named {
    if (!this.allows.newGroups) {
      throw new Failure("NOT_FOUND", groupNotFound(name, this.groups).message, {
        suggestion: (suggest) => `see ${suggest("groups.list")}, or add create_groups to make it`,
      });
    }
    if (/^\/|\/\/|\/$/.test(name))
      throw invalid(`the host group '${name}' has an empty part before or after a slash`);
    return this.#newGroups.getOrInsertComputed(plainName(name), () => ({
      id: createdId("hostgroup", this.#newGroups.size, name),
      name: limited("a host group's name", name, LONGEST_GROUP_NAME),
    }));
  }

  #groupsToLeave(text: string): Named[] {
    const groups = this.groups.matching(text);
    const names = groups.map(({ name }) => name);
    if (groups.length === 0) throw groupNotFound(text, this.groups);
    if (groups.length > 1 && !isPattern(text)) throw ambiguous("host groups", text, names);
    return groups.map(({ groupid: id, name }) => ({ id, name }));
  }

  #template(text: string): Named {
    const { templateid: id, name } = this.templates.only(text);
    return { id, name };
  }

  #templatesToUnlink(text: string): Named[] {
    const matching = isPattern(text) ? this.templates.matching(text) : [];
    if (matching.length === 0) return [this.#template(text)];
    return matching.map(({ templateid: id, name }) => ({ id, name }));
  }
}
