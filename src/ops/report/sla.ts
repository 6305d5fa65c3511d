import { abridge, indexBy, plural } from "../../core/collections.ts";
import { type Paging, paginate } from "../../core/paging.ts";
import type { Block, Ui } from "../../core/ui.ts";
import { HOUR, wallText } from "../../domain/calendar.ts";
import type { resolveWindow } from "../../domain/instants.ts";
import { plainName, searchMatcher } from "../../domain/names.ts";
import { formatDuration, rfc3339, type Window } from "../../domain/time.ts";
import type { Row } from "../../zabbix/client/rows.ts";
import type { Context } from "../../zabbix/context.ts";
import { cannotFail, readServices, type Service } from "../../zabbix/services.ts";
import { boundedWindow } from "../scope.ts";
import { warnOfHidden } from "../sight.ts";
import { duration } from "../wording.ts";
import { onlyTouches, type Sli, slaFigures } from "./model/sla.ts";

/** Unlike most objects, an SLA is enabled at 1. */
const SLA_ENABLED = "1";
/** The zone of the frontend's PHP, which the API does not name. */
const SYSTEM_ZONE = "system";
const MOST_PERIODS = 100;
const HALF_DAY = 12 * HOUR;
const PERIOD_NAMES = ["daily", "weekly", "monthly", "quarterly", "annually"];
const SLA_QUERY = { output: ["slaid", "name", "period", "slo", "timezone", "status"] } as const;

type Sla = Row<typeof SLA_QUERY>;
type WindowInput = Parameters<typeof resolveWindow>[0] & { period?: string };
type SlaInput = Paging & WindowInput & { search?: string; host?: string; group?: string };

interface SliTable {
  periods: { period_from: number; period_to: number }[];
  serviceids: (string | number)[];
  /** By period, then by service. */
  sli: Sli[][];
}

/** A month or a day means the SLA's own. Undefined asks for its current period. */
function askedWindow(context: Context, input: WindowInput, sla: Sla): Window | undefined {
  const { period, last, from, to } = input;
  if ((period ?? last ?? from ?? to) === undefined) return undefined;
  const zone = sla.timezone === SYSTEM_ZONE ? (context.serverZone ?? context.zone) : sla.timezone;
  return boundedWindow(input, "1s", { ...context, now: context.now, zone });
}

/** A row for each of the SLA's periods in the window, and each of `services` that it covers. */
async function measure(context: Context, input: WindowInput, sla: Sla, services: Service[]) {
  const asked = askedWindow(context, input, sla);
  const table = (await context.zabbix.call("sla.getsli", {
    slaid: sla.slaid,
    serviceids: services.map(({ serviceid }) => serviceid),
    ...(asked ? { period_from: asked.from, period_to: asked.to - 1 } : { periods: 1 }),
  })) as SliTable;
  const periods = table.periods.map(({ period_from: from, period_to: to }) => ({ from, to }));
  if (asked && periods[0] && periods[0].from > asked.from)
    context.incomplete(`Zabbix reports only the last ${MOST_PERIODS} periods of '${sla.name}'.`);

  const byId = indexBy(services, "serviceid");
  return periods.flatMap((period, index) => {
    if (asked && input.period !== undefined && onlyTouches(period, asked)) return [];
    return (table.sli[index] ?? []).map((cell, column) => {
      const service = byId.get(String(table.serviceids[column])) as Service;
      return {
        slaid: sla.slaid,
        sla: sla.name,
        serviceid: service.serviceid,
        service: service.name,
        period: PERIOD_NAMES[Number(sla.period)],
        timezone: sla.timezone === SYSTEM_ZONE ? undefined : sla.timezone,
        from: rfc3339(period.from),
        to: rfc3339(period.to),
        in_progress: period.to > context.now || undefined,
        ...slaFigures(cell, Number(sla.slo)),
        cannot_fail: cannotFail(service) || undefined,
      };
    });
  });
}

export async function slaReport(context: Context, input: SlaInput) {
  const [slas, services] = await Promise.all([
    context.zabbix.get("sla", SLA_QUERY),
    readServices(context, input),
    warnOfHidden(context, "SLAs and services"),
  ]);
  const matches = searchMatcher(input.search);
  const named = services.filter(({ name }) => matches(name));
  const enabled = slas.filter(({ status }) => status === SLA_ENABLED);
  const measured = await Promise.all(
    enabled.map((sla) => {
      const wanted = matches(sla.name) ? services : named;
      return wanted.length > 0 ? measure(context, input, sla, wanted) : [];
    }),
  );
  const all = measured.flat();

  const isUnfiltered = input.host === undefined && input.group === undefined;
  const warnOf = (some: Sla[], fact: string): void => {
    const names = some.map(({ name }) => name).filter((name) => matches(name));
    if (names.length > 0) context.warn(`${fact}: ${abridge(names, 5)}.`);
  };
  if (slas.length === 0) context.warn("There is no SLA to report on.");
  warnOf(
    slas.filter(({ status }) => status !== SLA_ENABLED),
    "Disabled, and so not reported",
  );
  warnOf(
    enabled.filter((_, index) => isUnfiltered && measured[index]?.length === 0),
    "No service or period to report",
  );

  const { rows, page } = paginate(all, input, (row) => [
    row.met === false ? 0 : 1,
    plainName(row.sla),
    plainName(row.service),
    row.from,
    `${row.slaid} ${row.serviceid}`,
  ]);
  const count = (met: boolean | null): number => all.filter((row) => row.met === met).length;
  const summary = { met: count(true), missed: count(false), not_measured: count(null) };
  const [starts, ends] = [all.map(({ from }) => from).sort(), all.map(({ to }) => to).sort()];
  const data = { kind: "sla" as const, from: starts[0], to: ends.at(-1), summary, rows };
  return { data, page: { ...page, field: "rows" } };
}

type SlaReport = Awaited<ReturnType<typeof slaReport>>["data"];
type SlaRow = SlaReport["rows"][number];

function periodText({ from, to, timezone, in_progress }: SlaRow, ui: Ui): string {
  // Noon keeps the date right where the SLA's zone is not known.
  const day = (time: string, shift: number): string =>
    wallText(Date.parse(time) / 1000 + shift * HALF_DAY, timezone ?? ui.zone).slice(0, 10);
  const [first, last] = [day(from, 1), day(to, -1)];
  return `${first}${first === last ? "" : ` to ${last}`}${in_progress ? " (so far)" : ""}`;
}

function budgetText({ error_budget_seconds: seconds }: SlaRow, ui: Ui): string {
  if (seconds === null) return "";
  if (seconds < 0) return ui.paint("red", `${formatDuration(-seconds)} over`);
  return `${formatDuration(seconds)} left`;
}

export function slaView({ summary, rows }: SlaReport, ui: Ui): Block[] {
  if (rows.length === 0) return ["No SLA results match."];
  const counts = [
    `${plural(summary.met, "result")} met the objective`,
    `${summary.missed} missed it`,
    summary.not_measured > 0 && `${summary.not_measured} not measured`,
  ];
  return [
    `${ui.paint("bold", "SLAs")}  ${counts.filter(Boolean).join(", ")}`,
    ui.table(rows, {
      SLA: (row) => row.sla,
      Service: (row) => row.service,
      Period: (row) => periodText(row, ui),
      Objective: (row) => `${row.objective_percent}%`,
      Result: (row) =>
        row.met === null
          ? ui.paint("dim", "not measured")
          : ui.paint(row.met ? "green" : "red", `${row.result_percent}%`),
      Downtime: (row) => duration(row.downtime_seconds),
      "Error budget": (row) => budgetText(row, ui),
      Notes: (row) => row.cannot_fail && "no problem can reach it",
    }),
  ];
}
