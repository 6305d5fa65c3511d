import { DAY } from "../../../domain/calendar.ts";
import { lengthOf, overlapOf, type Window } from "../../../domain/time.ts";

/** Zabbix's result for a period in which nothing was measured. */
const NOT_MEASURED = -1;

/** One service in one period, as `sla.getsli` gives it. */
export interface Sli {
  sli: number;
  uptime: number;
  downtime: number;
  error_budget: number;
  excluded_downtimes: { period_from: number; period_to: number }[];
}

/**
 * Whether a reporting period only touches the edge of a calendar period. That comes of their
 * zones differing, or of an SLA's week starting on Sunday, and it is not the period that is meant.
 */
export function onlyTouches(period: Window, asked: Window): boolean {
  const shared = lengthOf(overlapOf(period, asked));
  const shorter = Math.min(lengthOf(period), lengthOf(asked));
  return shared <= 1.5 * DAY && shared < shorter / 2;
}

/** The figures of Zabbix's own report, which cuts the result off at four decimals. */
export function slaFigures(cell: Sli, objective: number) {
  const isMeasured = cell.sli !== NOT_MEASURED;
  const excluded = cell.excluded_downtimes.length;
  return {
    objective_percent: objective,
    result_percent: isMeasured ? Math.floor(cell.sli * 10_000) / 10_000 : null,
    met: isMeasured ? cell.sli >= objective : null,
    uptime_seconds: isMeasured ? cell.uptime : null,
    downtime_seconds: isMeasured ? cell.downtime : null,
    error_budget_seconds: isMeasured ? cell.error_budget : null,
    excluded_downtimes: excluded || undefined,
  };
}
