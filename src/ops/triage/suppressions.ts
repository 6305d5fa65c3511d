// Maintenance of more than a day that hides problems or stops data collection, and other old
// suppressions.
import { plural, unique } from "../../core/collections.ts";
import { DAY } from "../../domain/calendar.ts";
import { scheduleState } from "../../domain/schedules.ts";
import { severityName, worstLevel } from "../../domain/severity.ts";
import { formatDuration, rfc3339 } from "../../domain/time.ts";
import { scheduleZone } from "../../zabbix/clock.ts";
import type { Context } from "../../zabbix/context.ts";
import { type Maintenance, readMaintenances } from "../../zabbix/maintenance.ts";
import type { OpenProblems, Problem } from "../../zabbix/problems.ts";
import type { TroubledHost } from "../../zabbix/watch/hosts.ts";
import { clip } from "../wording.ts";
import { type BlindSpot, firstFew } from "./blind-spots.ts";

const LONG_SILENCE = DAY;
const SCHEDULE_ONLY = {
  selectHosts: undefined,
  selectHostGroups: undefined,
  selectTags: undefined,
};

type Suppressed = Pick<OpenProblems, "shown" | "suppressedBy">;

const hides = (hidden: Problem[]): string =>
  `hides ${plural(hidden.length, "problem")} (worst: ${severityName(worstLevel(hidden))})`;

function bySuppressor({ shown, suppressedBy }: Suppressed): Map<string, Problem[]> {
  const hiddenBy = new Map<string, Problem[]>();
  for (const problem of shown) {
    for (const name of unique(suppressedBy.get(problem.eventid) ?? []))
      hiddenBy.getOrInsert(name, []).push(problem);
  }
  return hiddenBy;
}

function windowSpot(
  context: Context,
  window: Maintenance,
  hidden?: Problem[],
  hosts?: number,
): BlindSpot[] {
  if (!hidden && !hosts) return [];
  const { now, suggest } = context;
  const { state, from = now, to = now } = scheduleState(window, now, scheduleZone(context));
  if (state !== "active" || to - from <= LONG_SILENCE) return [];
  const effects = [
    hidden && hides(hidden),
    hosts && `stops data collection on ${plural(hosts, "host")}`,
  ];
  const message =
    `Maintenance '${clip(window.name, 60)}' began ${formatDuration(now - from)} ago, has ` +
    `${formatDuration(to - now)} to go, and ${effects.filter(Boolean).join(" and ")}.`;
  const next = suggest("maintenance.list", { active: true });
  return [
    { kind: "maintenance", message, problems: hidden?.length, hosts, since: rfc3339(from), next },
  ];
}

/** By hand or by a window that the token cannot read, and so for a time that is not known. */
function unknownSpot({ now, suggest }: Context, name: string, hidden: Problem[]): BlindSpot[] {
  const oldest = hidden.reduce((a, b) => (Number(b.clock) < Number(a.clock) ? b : a));
  const age = now - Number(oldest.clock);
  if (age <= LONG_SILENCE) return [];
  const title = name.replace(/^m/, "M");
  const message = `${title} ${hides(hidden)}, the oldest open for ${formatDuration(age)}.`;
  const next = suggest("problems.get", { event: oldest.eventid });
  return [{ kind: "maintenance", message, problems: hidden.length, next }];
}

export async function maintenanceSpots(
  context: Context,
  problems: Promise<Suppressed>,
  troubled: Promise<TroubledHost[] | null>,
): Promise<BlindSpot[]> {
  const [windows, hiddenBy, hosts] = await Promise.all([
    readMaintenances(context, SCHEDULE_ONLY),
    problems.then(bySuppressor),
    troubled,
  ]);
  const paused = Map.groupBy(hosts ?? [], ({ watched }) => watched.pausedBy);
  const names = new Set(windows.map(({ name }) => name));
  const spots = [
    ...windows.flatMap((window) =>
      windowSpot(context, window, hiddenBy.get(window.name), paused.get(window.name)?.length),
    ),
    ...[...hiddenBy].flatMap(([name, hidden]) =>
      names.has(name) ? [] : unknownSpot(context, name, hidden),
    ),
  ];
  return firstFew(spots, "problems", "long suppressions");
}
