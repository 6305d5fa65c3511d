import { abridge, plural, some, unique } from "../../core/collections.ts";
import { invalid } from "../../core/errors.ts";
import { text } from "../../core/params.ts";
import { plainName } from "../../domain/names.ts";
import type { HostRef } from "../../zabbix/lookups.ts";
import { defineWrite } from "../define.ts";
import { attempt, Catalogue, type Complain, type TypedEdit } from "./edit/catalogue.ts";
import {
  checkNames,
  draftOnboarding,
  type Onboarding,
  onboard,
  readLikes,
  type Wanted,
} from "./edit/onboard.ts";
import { create_groups } from "./edit/params.ts";
import { TakenNames } from "./edit/taken-names.ts";
import { BadRows } from "./sheet/bad-rows.ts";
import { macrosInCell, namesIn, tagsIn } from "./sheet/cells.ts";
import { COLUMNS, MOST_ROWS, readSheet, type SheetRow } from "./sheet/read.ts";

const LONGEST_FILE = 4 * 1024 * 1024;

function typedEdit(
  { cells }: SheetRow,
  { groups, templates }: Catalogue,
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
    tags: listIn(cells.tags, tagsIn),
    macros: listIn(cells.macros, macrosInCell),
  };
}

interface Lookups {
  catalogue: Catalogue;
  taken: TakenNames;
  findLike(text: string): HostRef;
}

/** The rows that are sound as far as their names go. */
function wantedHosts(rows: SheetRow[], lookups: Lookups, bad: BadRows): Wanted[] {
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

    const edit = catalogue.editOf(typedEdit(row, catalogue, complain), complain);
    const like = original && !existing ? attempt(complain, () => findLike(original)) : undefined;
    const wanted = { host, existing, like, edit, complain };
    if (first === line) checkNames(wanted, taken);
    return bad.has(line) ? [] : wanted;
  });
}

function outcomeOf({ creations, updates }: Onboarding) {
  const names = (isChanged: boolean): string[] =>
    updates.filter(({ changed }) => changed.length > 0 === isChanged).map(({ host }) => host.host);
  return { new: creations.map(({ host }) => host), changed: names(true), same: names(false) };
}

export const hostImport = defineWrite({
  name: "host.import",
  summary: "Create and update hosts from a spreadsheet's CSV",
  details:
    `The columns are ${COLUMNS.join(", ")}. Separate a cell's entries with semicolons. ` +
    `What the file does not mention stays. At most ${MOST_ROWS} rows.`,
  scope: "configuration",
  input: { csv: text("The CSV, with a header", LONGEST_FILE), create_groups },
  file: "csv",
  examples: { "Two columns": { csv: "host,groups\nweb3,Web servers" } },
  async plan(input, context) {
    const { rows, unused } = readSheet(input.csv);
    const names = rows.flatMap(({ cells }) => [cells.host ?? [], cells.name ?? []].flat());
    const [catalogue, taken, findLike] = await Promise.all([
      Catalogue.read(context, input),
      TakenNames.read(context.zabbix, names),
      readLikes(
        context,
        rows.map(({ cells }) => cells.like),
      ),
    ]);
    const bad = new BadRows();
    const wanted = wantedHosts(rows, { catalogue, taken, findLike }, bad);
    const onboarding = await onboard(context, catalogue, wanted);
    bad.requireNone();

    const draft = await draftOnboarding(context, onboarding);
    const outcome = outcomeOf(onboarding);
    const counts = Object.entries(outcome).map(([state, hosts]) => `${hosts.length} ${state}`);
    const secrets = some(unique(onboarding.keptSecrets));
    return {
      ...draft,
      summary: `Import ${plural(rows.length, "host")}: ${counts.join(", ")}`,
      impact: outcome,
      notes: [
        ...(draft.notes ?? []),
        unused.length > 0 && `Columns that are not imported: ${abridge(unused, 10)}.`,
        secrets && `Secret macros that exist are left as they are: ${abridge(secrets, 10)}.`,
      ],
    };
  },
});
