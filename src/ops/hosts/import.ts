import { abridge, plural, some, unique } from "../../core/collections.ts";
import { text } from "../../core/params.ts";
import { defineWrite } from "../define.ts";
import { draftOnboarding, type Onboarding, onboard } from "./edit/onboard.ts";
import { create_groups } from "./edit/params.ts";
import { BadRows, badRowsView } from "./sheet/bad-rows.ts";
import { COLUMNS, MOST_ROWS, readSheet } from "./sheet/read.ts";
import { readLookups, wantedHosts } from "./sheet/wanted.ts";

const LONGEST_FILE = 4 * 1024 * 1024;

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
  viewFailure: badRowsView,
  async plan(input, context) {
    const { rows, unused } = readSheet(input.csv);
    const lookups = await readLookups(context, rows, input);
    const bad = new BadRows();
    const wanted = wantedHosts(rows, lookups, bad);
    const onboarding = await onboard(context, lookups.catalogue, wanted, lookups.guessed);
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
