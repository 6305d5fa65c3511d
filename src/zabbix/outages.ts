import { plural, unique } from "../core/collections.ts";
import { invalid } from "../core/errors.ts";
import { DAY } from "../domain/calendar.ts";
import { type Severity, severityName } from "../domain/severity.ts";
import { formatDuration, type Window, zabbixSeconds } from "../domain/time.ts";
import { allEvents, inChunks, rowsById, UNHURRIED } from "./bulk.ts";
import type { Query, Row } from "./client/rows.ts";
import type { Context } from "./context.ts";
import { recoveryClocks, TRIGGER_EVENTS } from "./events.ts";
import { HOST_NAMES, type HostRef, type Scope } from "./lookups.ts";

const MAX_PROBLEMS = 200_000;
const IDS_PER_CALL = 10_000;

export interface PeriodQuery extends Scope {
  objectids?: string[];
  severities?: number[];
  /** Leaves out problems that began earlier. */
  time_from?: number;
}

/** A trigger's problem from start to end, not cut to any window. */
export interface ProblemPeriod {
  eventid: string;
  objectid: string;
  name: string;
  severity: Severity;
  from: number;
  /** Undefined while it is open. */
  to: number | undefined;
}

/** The event.get filter for the problems that were open at some time in a window. */
export const overlapping = ({ from, to }: Window): object => ({
  value: 1,
  problem_time_from: from,
  problem_time_till: to,
});

/** All the problem events that match `where`, or a refusal if there are too many. */
export function problemEvents<const Q extends Query>(
  context: Context,
  where: object,
  query: Q,
  lane?: string,
): Promise<Row<Q>[]> {
  const { zabbix } = context;
  let total: number | undefined;
  return allEvents(async (page) => {
    // Only a reading that outgrows its first chunk pays for a count.
    if ("eventid_till" in page) {
      total ??= await zabbix.count("event", where, { lane });
      if (total > MAX_PROBLEMS) {
        throw invalid(
          `${total} problems overlap this window, and the most that can be read is ${MAX_PROBLEMS}`,
          "use a shorter window, or name a host or group",
        );
      }
      context.progress(`Reading ${total} problems`);
    }
    return zabbix.get<Q>("event", { ...query, ...where, ...page }, { lane }) as Promise<
      (Row<Q> & { eventid: string })[]
    >;
  });
}

type Recovery = Record<"eventid" | "clock", string>;

/** Most problems of a window also end in it, and asking for those ends at once saves a round trip. */
export const recoveriesDuring = (
  { zabbix }: Context,
  { hostids, groupids, objectids }: PeriodQuery,
  window: Window,
): Promise<Recovery[]> =>
  zabbix.get(
    "event",
    {
      output: ["eventid", "clock"],
      ...{ hostids, groupids, objectids },
      value: 0,
      time_from: window.from,
      time_till: window.to,
      limit: IDS_PER_CALL * 2,
    },
    { lane: hostids || objectids ? undefined : UNHURRIED },
  );

/**
 * Every trigger problem that overlaps the window, oldest first: also those that began before it or
 * are still open.
 */
export async function problemPeriods(
  context: Context,
  query: PeriodQuery,
  window: Window,
  recoveries = recoveriesDuring(context, query, window),
): Promise<ProblemPeriod[]> {
  const { zabbix } = context;
  const output = ["eventid", "objectid", "clock", "name", "severity", "r_eventid"] as const;
  const [problems, inWindow] = await Promise.all([
    problemEvents(context, { ...query, ...overlapping(window) }, { output }),
    recoveries,
  ]);

  const ends = new Map(inWindow.map(({ eventid, clock }) => [eventid, Number(clock)]));
  const lacksEnd = ({ r_eventid }: { r_eventid: string }): boolean =>
    r_eventid !== "0" && !ends.has(r_eventid);
  const others = await inChunks(
    context,
    "recoveries",
    problems.filter(lacksEnd),
    IDS_PER_CALL,
    async (part, lane) => [...(await recoveryClocks(zabbix, part, TRIGGER_EVENTS, lane))],
  );
  for (const entry of others) ends.set(...entry);
  const unknown = problems.filter(lacksEnd).length;
  if (unknown > 0)
    context.incomplete(`Left out: ${plural(unknown, "problem")} whose recovery could not be read.`);

  return problems
    .filter((problem) => !lacksEnd(problem))
    .map(({ eventid, objectid, name, severity, clock, r_eventid }) => {
      const [from, end] = [Number(clock), ends.get(r_eventid)];
      // Values carry their sender's clock, so a recovery can be stamped before its problem.
      return {
        eventid,
        objectid,
        name,
        severity: severityName(severity),
        from,
        to: end && Math.max(from, end),
      };
    })
    .sort((a, b) => a.from - b.from || Number(a.eventid) - Number(b.eventid));
}

/** The hosts of some problems' triggers, by trigger id. */
export async function hostsByTrigger(
  context: Context,
  problems: { objectid: string }[],
): Promise<Map<string, HostRef[]>> {
  const triggerids = unique(problems.map(({ objectid }) => objectid));
  const triggers = await rowsById(context, "trigger", triggerids, {
    output: ["triggerid"],
    selectHosts: HOST_NAMES,
  });
  return new Map(triggers.map(({ triggerid, hosts }) => [triggerid, hosts]));
}

/** Warns if the housekeeper may already have deleted some of a window's events. */
export async function warnOfRetention(context: Context, window: Window): Promise<void> {
  // Events are kept for at least a day.
  if (window.from >= context.now - DAY) return;
  const settings = (await context.optional(
    "how long events are kept",
    context.zabbix.call("housekeeping.get", { output: ["hk_events_mode", "hk_events_trigger"] }),
  )) as Record<string, string> | null;
  const kept = settings?.hk_events_mode === "1" && zabbixSeconds(settings.hk_events_trigger ?? "");
  if (kept && window.from < context.now - kept) {
    context.incomplete(
      `Zabbix keeps resolved problems for ${formatDuration(kept)}, so earlier ones are missing.`,
    );
  }
}
