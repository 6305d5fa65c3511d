import { firstOf, joined, plural } from "../../core/collections.ts";
import type { Block, Ui } from "../../core/ui.ts";
import { SEVERITIES } from "../../domain/severity.ts";
import type { IncidentRow } from "./incident-rows.ts";
import type { Triage } from "./triage.ts";

const DOT = " · ";

/** Never wrapped, so that it can be copied. */
const nextStep = (ui: Ui, command: string, indent: number): string =>
  `${" ".repeat(indent)}${ui.paint("cyan", `→ ${command}`)}`;

function headline({ counts, blind_spots }: Triage, ui: Ui): string {
  const states = joined(
    [
      counts.unacknowledged && `${counts.unacknowledged} unacknowledged`,
      counts.suppressed && `${counts.suppressed} suppressed`,
      counts.hidden && `${counts.hidden} more hidden by dependencies`,
    ],
    DOT,
  );
  const severities = SEVERITIES.toReversed().map(
    (name) => counts[name] && `${counts[name]} ${ui.severity(name)}`,
  );
  const total =
    counts.total > 0 ? ui.paint("bold", plural(counts.total, "open problem")) : "No open problems.";
  const isCalm = counts.total + counts.hidden === 0 && blind_spots?.length === 0;
  const first = `${isCalm ? ui.paint("green", total) : total}  ${joined(severities, DOT)}`;
  return ui.bullets([first.trimEnd(), ui.paint("dim", states)].filter(Boolean), "");
}

function incidentBlock(row: IncidentRow, ui: Ui, indent: number): string {
  const { hosts, host_count, problems, acknowledged, suppressed_by, evidence } = row;
  const listed = problems - (row.hidden ?? 0);
  const facts = joined(
    [
      firstOf(hosts, host_count),
      problems > 1 && `${problems} problems`,
      `for ${ui.age(row.started)}`,
      acknowledged &&
        ui.paint("green", acknowledged < listed ? `${acknowledged} acknowledged` : "acknowledged"),
      row.nobody_told && ui.paint("red", "nobody was told"),
      suppressed_by && ui.paint("yellow", `suppressed by ${suppressed_by.join(", ")}`),
    ],
    DOT,
  );
  const label = ui.severity(row.severity) + " ".repeat(Math.max(1, indent - row.severity.length));
  return [
    ui.bullets([ui.link(ui.paint("bold", row.title), row.url)], label),
    ui.bullets(evidence ? [facts, ui.paint("dim", evidence)] : [facts], " ".repeat(indent)),
    nextStep(ui, row.next, indent),
  ].join("\n");
}

function moreBlock(
  { incidents, problems, worst, next }: NonNullable<Triage["more"]>,
  ui: Ui,
): string {
  const rest = `${plural(incidents, "more incident")} with ${plural(problems, "problem")}`;
  return `${rest}, the worst ${ui.severity(worst)}\n${nextStep(ui, next, 0)}`;
}

export function triageView(data: Triage, ui: Ui): Block[] {
  const { incidents, more, blind_spots } = data;
  const indent = Math.max(0, ...incidents.map(({ severity }) => severity.length)) + 2;
  const spots = blind_spots?.map(
    ({ message, next }) => `${ui.bullets([message])}\n${nextStep(ui, next, 2)}`,
  );
  return [
    headline(data, ui),
    ...incidents.map((row) => incidentBlock(row, ui, indent)),
    more && moreBlock(more, ui),
    ui.section(
      "Blind spots",
      spots ? spots.join("\n") || ui.paint("dim", "None found.") : "Could not be read.",
    ),
  ];
}
