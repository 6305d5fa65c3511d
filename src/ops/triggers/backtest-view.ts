import { terminalChart } from "../../chart/terminal.ts";
import { plural } from "../../core/collections.ts";
import type { Block, Ui } from "../../core/ui.ts";
import { formatDuration } from "../../domain/time.ts";
import type {
  CandidateRow,
  GroupBacktest,
  ProblemList,
  Tally,
  TriggerBacktest,
} from "./answers.ts";
import { thresholdText } from "./views.ts";

const PROBLEMS_SHOWN = 10;

function tallyText(tally: Tally | null | undefined): string | undefined {
  if (!tally) return undefined;
  if (tally.count === 0) return "no problems";
  return `${plural(tally.count, "problem")}, ${formatDuration(tally.seconds_in_problem)} in all`;
}

function problemTable({ count, problems }: ProblemList, ui: Ui): Block {
  const shown = problems.slice(-PROBLEMS_SHOWN);
  const title = shown.length < count ? `The last ${shown.length} replayed` : "Replayed problems";
  const table = ui.table(shown, {
    Started: ({ started }) => ui.time(started),
    Lasted: ({ started, ended }) =>
      ended ? formatDuration((Date.parse(ended) - Date.parse(started)) / 1000) : "still open",
  });
  return ui.section(title, table);
}

function candidateBlocks(candidates: CandidateRow[], ui: Ui): Block[] {
  if (candidates.length === 0) return ["No change that was tried removes any noise."];
  const numbered = candidates.map((candidate, index) => ({ ...candidate, number: index + 1 }));
  const table = ui.table(numbered, {
    "#": (row) => ui.paint("dim", String(row.number)),
    Change: (row) => row.title,
    Problems: (row) => String(row.count),
    "Noise removed": (row) => String(row.noise_removed),
    [`Caught, of ${formatDuration(candidates[0]?.long_from_seconds ?? 0)} or more`]: ({
      long_caught,
      long_problems,
    }) =>
      long_problems > 0 &&
      ui.paint(long_caught < long_problems ? "red" : "green", `${long_caught} of ${long_problems}`),
    Later: (row) => row.long_caught > 0 && formatDuration(row.later_by_seconds),
    "In problem": (row) => formatDuration(row.seconds_in_problem),
  });
  const steps = numbered.map(({ number, command, applies_to, expression, recovery_expression }) => {
    const reach = applies_to === "this host" ? "" : ui.paint("dim", `  # ${applies_to}`);
    return `${number}  ${command ?? expression ?? `recovery: ${recovery_expression}`}${reach}`;
  });
  return [ui.section("Quieter settings", table), ui.section("To apply one", steps.join("\n"))];
}

function viewTrigger(data: TriggerBacktest, ui: Ui): Block[] {
  const { plot, replayed, candidates } = data;
  return [
    ui.paint("bold", `${data.host_name ?? data.host}: ${data.name}`),
    ui.fields({
      Expression: data.expression,
      Recovery: data.recovery_expression,
      Macros: data.thresholds.map(thresholdText).join(", "),
      Window: `${ui.time(data.replayed_from ?? data.from)} to ${ui.time(data.to)}`,
      Recorded: tallyText(data.recorded),
      "As it stands": data.matches_recorded === false && tallyText(data.unchanged),
      Replayed: ui.paint("bold", tallyText(replayed) ?? `not possible: ${data.not_replayed}`),
    }),
    plot && ui.section(plot.title, terminalChart(plot, ui)),
    ...(candidates ? candidateBlocks(candidates, ui) : [replayed && problemTable(replayed, ui)]),
    data.next && `Next: ${data.next}`,
  ];
}

function viewGroup({ hosts, ...data }: GroupBacktest, ui: Ui): Block[] {
  const isOneTrigger = new Set(hosts.map(({ name }) => name)).size === 1;
  return [
    isOneTrigger && ui.paint("bold", hosts[0]?.name ?? ""),
    ui.fields({
      Window: `${ui.time(data.from)} to ${ui.time(data.to)}`,
      Recorded: tallyText(data.recorded),
      Replayed: tallyText(data.replayed) ?? "not possible",
    }),
    ui.table(hosts, {
      Host: (row) => row.host_name ?? row.host,
      Trigger: (row) => !isOneTrigger && row.name,
      Recorded: (row) => row.recorded?.count.toString(),
      Replayed: (row) => (row.replayed ? String(row.replayed.count) : "?"),
      "In problem": (row) => row.replayed && formatDuration(row.replayed.seconds_in_problem),
      Note: (row) => {
        const notes = [
          row.not_replayed,
          row.replayed_from && `from ${ui.time(row.replayed_from)}`,
          row.matches_recorded === false && "unchanged, it differs from the record",
        ];
        return ui.paint("dim", notes.filter(Boolean).join("; "));
      },
    }),
  ];
}

export const viewBacktest = (data: TriggerBacktest | GroupBacktest, ui: Ui): Block[] =>
  "hosts" in data ? viewGroup(data, ui) : viewTrigger(data, ui);
