import { abridge, joined, plural } from "../../core/collections.ts";
import type { Block, Style, Ui } from "../../core/ui.ts";
import { duration, windowTitle } from "../wording.ts";
import type { AuditedField } from "./model/audit.ts";
import type { Entry } from "./model/entries.ts";
import type { Timeline } from "./timeline.ts";

const LABELS: Record<Exclude<Entry["kind"], "problem">, [Style, string]> = {
  flapping: ["yellow", "flapping"],
  resolved: ["green", "resolved"],
  update: ["cyan", "update"],
  change: ["bold", "change"],
  own_change: ["magenta", "own change"],
  discovery: ["dim", "discovery"],
  notification: ["cyan", "notified"],
  maintenance_start: ["yellow", "maintenance"],
  maintenance_end: ["dim", "maintenance"],
};

export function fieldText({ field, before, after }: AuditedField): string {
  if (after === undefined) return field;
  return before === undefined ? `${field} → ${after}` : `${field} ${before} → ${after}`;
}

function whoWasTold({ notified, not_reached, media_types = [] }: Entry, ui: Ui): string {
  const told = notified && `told ${notified.join(", ")} by ${media_types.join(", ")}`;
  const missed = not_reached && ui.paint("red", `could not reach ${not_reached.join(", ")}`);
  return joined([told, missed], "; ");
}

function withRemarks(text: string, entry: Entry, ui: Ui): string {
  const { open, duration_seconds, depends_on } = entry;
  const remarks = [
    open && ui.paint("red", "still open"),
    duration_seconds && `lasted ${duration(duration_seconds)}`,
    depends_on && `depends on ${depends_on}`,
    whoWasTold(entry, ui),
  ];
  return remarks.some(Boolean) ? `${text} (${joined(remarks, "; ")})` : text;
}

function updateSentence({ name, user, message, severity, operations = [] }: Entry): string {
  const did = operations.map((what) => (what === "severity" ? `severity → ${severity}` : what));
  return joined([`${name}: ${did.join(", ")} by ${user}`, message && `"${message}"`], ": ");
}

function changeSentence({ user, action, resource, name, count, changes }: Entry): string {
  const fields = changes?.map(fieldText).join(", ");
  const size = count && `(${count} in all${fields ? "; the first" : ""})`;
  return joined([joined([user, action, resource, name, size], " "), fields], ": ");
}

const SENTENCES: Record<Entry["kind"], (entry: Entry, ui: Ui) => string> = {
  problem: (entry, ui) => withRemarks(entry.name, entry, ui),
  flapping: (entry, ui) =>
    withRemarks(
      `${entry.name}: fired ${entry.count} times until ${ui.time(entry.until ?? "")}`,
      entry,
      ui,
    ),
  resolved: ({ name, duration_seconds }, ui) =>
    `${name} ${ui.paint("dim", `after ${duration(duration_seconds)}`)}`,
  notification: (entry, ui) => `${entry.name}: step ${entry.step} ${whoWasTold(entry, ui)}`,
  update: updateSentence,
  maintenance_start: ({ name, until = "" }, ui) => `${name} began, to last until ${ui.time(until)}`,
  maintenance_end: ({ name, duration_seconds }) =>
    `${name} ended after ${duration(duration_seconds)}`,
  change: changeSentence,
  discovery: changeSentence,
  own_change: ({ name, plan_id, action, undone }, ui) => {
    const state = joined([plan_id, action !== "applied" && action, undone && "since undone"], ", ");
    return `${name} ${ui.paint("dim", `(${state})`)}`;
  },
};

function tallyOf(summary: Timeline["summary"]): string {
  const { opened, resolved, open_throughout, updates, changes, discovery_changes } = summary;
  const throughout = summary.maintenance_throughout;
  const parts = [
    opened !== undefined && `${plural(opened, "problem")} opened · ${resolved} resolved`,
    open_throughout && `${open_throughout} open throughout`,
    updates && plural(updates, "update"),
    changes && plural(changes, "configuration change"),
    discovery_changes && `${discovery_changes} by discovery, shown with --kind discovery`,
    throughout && `in maintenance throughout: ${abridge(throughout)}`,
  ];
  return joined(parts, " · ");
}

export function timelineView(data: Timeline, ui: Ui): Block[] {
  const { summary, entries, event } = data;
  const tally = tallyOf(summary);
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
    joined([windowTitle(ui, "Timeline", data), tally && ui.bullets([tally], "")], "\n"),
    ui.table(rows, {
      Day: (row) => row.day,
      Time: (row) => row.clock,
      What: (row) =>
        row.kind === "problem" ? ui.severity(row.severity ?? "") : ui.paint(...LABELS[row.kind]),
      Host: (row) => row.hosts && abridge(row.hosts),
      Detail: (row) => SENTENCES[row.kind](row, ui),
      Event: ({ eventid }) =>
        eventid &&
        (eventid === event ? ui.paint("bold", `${eventid} ◀`) : ui.paint("dim", eventid)),
    }) || "No entries match in this window.",
    ui.fields({ Link: data.url }),
  ];
}
