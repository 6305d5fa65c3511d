import { abridge, plural } from "../../core/collections.ts";
import type { Block, Style, Ui } from "../../core/ui.ts";
import { duration, windowTitle } from "../wording.ts";
import type { FieldChange } from "./model/audit.ts";
import type { Entry } from "./sources.ts";
import type { Timeline } from "./timeline.ts";

const LABELS: Record<Exclude<Entry["kind"], "problem">, [Style, string]> = {
  flapping: ["yellow", "flapping"],
  resolved: ["green", "resolved"],
  update: ["cyan", "update"],
  change: ["bold", "change"],
  maintenance_start: ["yellow", "maintenance"],
  maintenance_end: ["dim", "maintenance"],
};

const fieldText = ({ field, before, after }: FieldChange): string =>
  after === undefined ? field : `${field} ${before === undefined ? "" : `${before} `}→ ${after}`;

function sentence(entry: Entry, ui: Ui): string {
  const { name, user, count, until = "", operations = [] } = entry;
  const open = entry.open ? ui.paint("red", " (still open)") : "";
  switch (entry.kind) {
    case "problem":
      return (
        name +
        open +
        (entry.duration_seconds ? ` (lasted ${duration(entry.duration_seconds)})` : "")
      );
    case "resolved":
      return `${name} ${ui.paint("dim", `after ${duration(entry.duration_seconds)}`)}`;
    case "flapping":
      return `${name}: fired ${count} times until ${ui.time(until)}${open}`;
    case "update": {
      const did = operations
        .map((what) => (what === "severity" ? `severity → ${entry.severity}` : what))
        .join(", ");
      return `${name}: ${did} by ${user}${entry.message ? `: "${entry.message}"` : ""}`;
    }
    case "maintenance_start":
      return `${name} began, to last until ${ui.time(until)}`;
    case "maintenance_end":
      return `${name} ended after ${duration(entry.duration_seconds)}`;
    case "change": {
      const fields = entry.changes?.length ? `: ${entry.changes.map(fieldText).join(", ")}` : "";
      return `${user} ${entry.action} ${entry.resource} ${name}${count ? ` (${count} in all${fields && "; the first"})` : ""}${fields}`;
    }
  }
}

export function timelineView(data: Timeline, ui: Ui): Block[] {
  const { summary, entries, event } = data;
  const tally = [
    `${plural(summary.opened, "problem")} opened`,
    `${summary.resolved} resolved`,
    summary.open_throughout && `${summary.open_throughout} open throughout`,
    summary.updates && plural(summary.updates, "update"),
    summary.changes && plural(summary.changes, "configuration change"),
    summary.maintenance_throughout &&
      `in maintenance throughout: ${abridge(summary.maintenance_throughout)}`,
  ];
  const rows = entries.map((entry, index) => {
    const [day = "", clock] = ui.time(entry.time).split(" ");
    const previous = entries[index - 1];
    return {
      ...entry,
      clock,
      day: previous && ui.time(previous.time).startsWith(day) ? "" : day.slice(5),
    };
  });
  return [
    `${windowTitle(ui, "Timeline", data)}\n${ui.bullets([tally.filter(Boolean).join(" · ")], "")}`,
    ui.table(rows, {
      Day: (row) => row.day,
      Time: (row) => row.clock,
      What: (row) =>
        row.kind === "problem" ? ui.severity(row.severity ?? "") : ui.paint(...LABELS[row.kind]),
      Host: (row) => row.hosts && abridge(row.hosts),
      Detail: (row) => sentence(row, ui),
      Event: ({ eventid }) =>
        eventid &&
        (eventid === event ? ui.paint("bold", `${eventid} ◀`) : ui.paint("dim", eventid)),
    }) || "Nothing was recorded in this window.",
    ui.fields({ Link: data.url }),
  ];
}
