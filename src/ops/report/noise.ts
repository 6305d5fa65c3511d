import { abridge, plural } from "../../core/collections.ts";
import { type Paging, paginate } from "../../core/paging.ts";
import type { Block, Ui } from "../../core/ui.ts";
import { flappingRuns } from "../../domain/flapping.ts";
import { severitiesFrom, severityName } from "../../domain/severity.ts";
import { sum } from "../../domain/statistics.ts";
import { rfc3339, type Window } from "../../domain/time.ts";
import type { Context } from "../../zabbix/context.ts";
import type { Scope } from "../../zabbix/lookups.ts";
import { hostsByTrigger, type ProblemPeriod, problemPeriods } from "../../zabbix/outages.ts";
import { problemUpdates, updateNames } from "../../zabbix/updates.ts";
import { duration } from "../wording.ts";
import { measureNoise, responseTimes } from "./model/noise.ts";

const TOP = 10;

/** The command that looks for a quieter threshold. */
function backtestOf(
  { suggest }: Context,
  loudest: { objectid: string } | undefined,
  window: Window,
) {
  const span = { from: rfc3339(window.from), to: rfc3339(window.to) };
  return loudest && suggest("triggers.backtest", { id: loudest.objectid, ...span, suggest: true });
}

export async function noiseReport(
  context: Context,
  scope: Scope,
  window: Window,
  { severity = "0", ...paging }: Paging & { severity?: string },
) {
  const severities = severitiesFrom(severity) as number[];
  const raised = { ...scope, severities, time_from: window.from };
  const [periods, updates] = await Promise.all([
    problemPeriods(context, raised, window),
    problemUpdates(context, { ...raised, time_till: window.to, value: 1, acknowledged: true }),
  ]);
  const firstAcks = new Map(
    updates
      .filter(({ action }) => updateNames(action).includes("ack"))
      .sort((a, b) => Number(b.clock) - Number(a.clock))
      .map(({ eventid, clock }) => [eventid, Number(clock)]),
  );
  const problems = periods.map((period) => ({
    ...period,
    acknowledgedAt: firstAcks.get(period.eventid),
  }));
  const triggers = [...Map.groupBy(problems, ({ objectid }) => objectid)].map(
    ([objectid, own]) => ({ objectid, own }),
  );
  const { rows, page } = paginate(triggers, paging, ({ objectid, own }) => [
    -own.length,
    Number(objectid),
  ]);
  const hosts = await hostsByTrigger(context, rows);

  const loudest = triggers.map(({ own }) => own.length).sort((a, b) => b - a);
  const data = {
    kind: "noise" as const,
    severities: severities.map(severityName),
    summary: {
      ...responseTimes(problems),
      triggers: triggers.length,
      flapping_triggers: triggers.filter(({ own }) => flappingRuns(own).length > 0).length,
      top_10_percent:
        loudest.length > TOP
          ? Math.round((100 * sum(loudest.slice(0, TOP))) / problems.length)
          : undefined,
    },
    next: backtestOf(
      context,
      rows.find(({ objectid }) => hosts.has(objectid)),
      window,
    ),
    rows: rows.map(({ objectid, own }) => {
      const { name, severity, eventid, to } = own.at(-1) as ProblemPeriod;
      const { flaps, acknowledged, median_ack_seconds, ...noise } = measureNoise(own, window);
      return {
        triggerid: objectid,
        name,
        severity,
        hosts: hosts.get(objectid)?.map((host) => host.name) ?? null,
        ...noise,
        ...(flaps > 0 && { flapping: true, flaps }),
        ...(acknowledged > 0 && { acknowledged, median_ack_seconds }),
        last_eventid: eventid,
        // Its events stay until the housekeeper comes, and nothing will close an open one.
        trigger_deleted: !hosts.has(objectid) || undefined,
        open: (to === undefined && hosts.has(objectid)) || undefined,
      };
    }),
  };
  return { data, page };
}

export function noiseView(
  { summary, rows, next }: Awaited<ReturnType<typeof noiseReport>>["data"],
  ui: Ui,
): Block[] {
  if (summary.problems === 0) return ["No problems were raised in this window."];
  const share =
    summary.top_10_percent === undefined
      ? ""
      : `; the loudest ${TOP} raised ${summary.top_10_percent}%`;
  const wait =
    summary.acknowledged > 0 ? `, after ${duration(summary.median_ack_seconds)} (median)` : "";
  return [
    ui.fields({
      Problems: `${summary.problems} from ${plural(summary.triggers, "trigger")}${share}`,
      Flapping: plural(summary.flapping_triggers, "trigger"),
      "Median length": duration(summary.median_duration_seconds),
      Acknowledged: `${summary.acknowledged} of ${summary.problems}${wait}`,
    }),
    ui.table(rows, {
      Fired: (row) => row.problems,
      Severity: (row) => ui.severity(row.severity),
      Host: (row) => row.hosts && abridge(row.hosts),
      Trigger: (row) => row.name,
      Lasts: (row) => duration(row.median_duration_seconds),
      Acked: (row) =>
        row.acknowledged && `${row.acknowledged} in ${duration(row.median_ack_seconds)}`,
      State: (row) =>
        [
          row.flapping && ui.paint("yellow", "flapping"),
          row.open && "open",
          row.trigger_deleted && "trigger deleted",
        ]
          .filter(Boolean)
          .join(", "),
    }),
    ui.fields({ "To quieten the first": next }),
  ];
}
