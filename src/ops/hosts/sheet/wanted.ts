// From the rows of a sheet to the hosts that they ask for.
import { unique } from "../../../core/collections.ts";
import { invalid } from "../../../core/errors.ts";
import { plainName } from "../../../domain/names.ts";
import { ANY_TAG, formatTag } from "../../../domain/tags.ts";
import type { Context } from "../../../zabbix/context.ts";
import type { HostRef } from "../../../zabbix/lookups.ts";
import { attempt, Catalogue, type Complain, type TypedEdit } from "../edit/catalogue.ts";
import { checkNames, readLikes, type Wanted } from "../edit/onboard.ts";
import { guessSettings, type SettingsRow } from "../edit/settings-query.ts";
import { TakenNames } from "../edit/taken-names.ts";
import type { BadRows } from "./bad-rows.ts";
import { isDoubtfulTagList, macrosInCell, namesIn, tagsIn } from "./cells.ts";
import type { Column, SheetRow } from "./read.ts";

/** Of the cells in which a comma leaves doubt, those that some host has as one tag. */
async function readWholeTags({ zabbix }: Context, all: string[]): Promise<Set<string>> {
  const cells = all.filter(isDoubtfulTagList);
  if (cells.length === 0) return new Set();
  const hosts = await zabbix.get("host", {
    output: ["hostid"],
    selectTags: ["tag", "value"],
    tags: unique(cells.map((cell) => cell.replace(/[=:].*/, ""))).map((tag) => ({
      tag,
      value: ",",
    })),
    evaltype: ANY_TAG,
  });
  return new Set(hosts.flatMap(({ tags }) => tags.map(formatTag)));
}

function typedEdit(
  { cells }: SheetRow,
  { catalogue: { groups, templates }, wholeTags }: Lookups,
  complain: Complain,
): TypedEdit {
  const listIn = (cell: string | undefined, split: (cell: string) => string[]) =>
    cell === undefined ? undefined : attempt(complain, () => split(cell));
  return {
    ...cells,
    add_groups: listIn(cells.groups, (cell) =>
      namesIn(cell, (name) => groups.named(name).length > 0),
    ),
    link: listIn(cells.templates, (cell) =>
      namesIn(cell, (name) => templates.named(name).length > 0),
    ),
    tags: listIn(cells.tags, (cell) => tagsIn(cell, wholeTags)),
    macros: listIn(cells.macros, macrosInCell),
  };
}

interface Lookups {
  catalogue: Catalogue;
  taken: TakenNames;
  wholeTags: Set<string>;
  guessed: SettingsRow[];
  findLike(text: string): HostRef;
}

export async function readLookups(
  context: Context,
  rows: SheetRow[],
  { create_groups }: { create_groups?: boolean },
): Promise<Lookups> {
  const column = (name: Column): string[] => rows.flatMap(({ cells }) => cells[name] ?? []);
  const [catalogue, taken, wholeTags, guessed, findLike] = await Promise.all([
    Catalogue.read(context, { create_groups, namesTemplates: column("templates").length > 0 }),
    TakenNames.read(context.zabbix, [...column("host"), ...column("name")]),
    readWholeTags(context, column("tags")),
    guessSettings(context, column("host")),
    readLikes(context, column("like")),
  ]);
  return { catalogue, taken, wholeTags, guessed, findLike };
}

/** The rows that are sound as far as their names go. */
export function wantedHosts(rows: SheetRow[], lookups: Lookups, bad: BadRows): Wanted[] {
  const { catalogue, taken, findLike } = lookups;
  const firstLines = new Map<string, number>();
  return rows.flatMap((row) => {
    const { line, cells, fault } = row;
    const { host, like: original } = cells;
    const complain = bad.complainOf(line);
    if (fault || host === undefined) {
      complain(invalid(fault ?? "it names no host"));
      return [];
    }
    const existing = attempt(complain, () => taken.host(host));
    const first = firstLines.getOrInsert(plainName(existing?.host ?? host), line);
    if (first !== line) complain(invalid(`host '${host}' is also on line ${first}`));

    const edit = catalogue.editOf(typedEdit(row, lookups, complain), complain);
    const like = original && !existing ? attempt(complain, () => findLike(original)) : undefined;
    const wanted = { host, existing, like, edit, complain };
    if (first === line) checkNames(wanted, taken);
    return bad.has(line) ? [] : wanted;
  });
}
