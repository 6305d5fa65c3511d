import { plural, some, unique } from "../core/collections.ts";
import type { SortKey } from "../core/paging.ts";
import { MINUTE } from "../domain/calendar.ts";
import { type Severity, severityName } from "../domain/severity.ts";
import { rfc3339 } from "../domain/time.ts";
import { allEvents } from "./bulk.ts";
import { completeRows } from "./client/reader.ts";
import type { Context } from "./context.ts";
import { rememberSubject, subjectOf } from "./event-subjects.ts";
import { HOST_NAMES, type HostRef, rememberHosts, type Scope } from "./lookups.ts";
import { maintenanceNamer } from "./maintenance.ts";
import { once } from "./once.ts";
import { isSet, ruleNamer, SUPPRESSIONS, suppressionName } from "./suppressions.ts";

export const PROBLEM_FIELDS = [
  "eventid",
  "objectid",
  "clock",
  "name",
  "severity",
  "acknowledged",
  "cause_eventid",
] as const;

export type Problem = Record<(typeof PROBLEM_FIELDS)[number], string>;

export const isAcknowledged = ({ acknowledged }: { acknowledged: string }): boolean =>
  acknowledged === "1";

export interface ProblemRow {
  eventid: string;
  name: string;
  severity: Severity;
  started: string;
  /** Visible names. */
  hosts?: string[] | null;
  acknowledged?: true;
  suppressed_by?: string[] | null;
  symptom_of?: string;
}

export interface OpenProblems {
  /** What the web UI lists when it is set to show suppressed problems and symptoms. */
  shown: Problem[];
  /** Hidden because a trigger that they depend on is firing. */
  dependent: Problem[];
  /** Hidden because their host, trigger or item is disabled. */
  disabled: Problem[];
  /** What suppresses each suppressed problem, by event id. */
  suppressedBy: Map<string, string[]>;
  /** Answer rows, with hosts looked up for just these problems. */
  rowsFor(problems: Problem[]): Promise<ProblemRow[]>;
}

/** Up to this many hosts or triggers are asked about in one light request. */
const FEW = 10;
const JUST_OPENED = MINUTE;
const TRIGGER_FIRING = 1;
const LATEST_TRIGGERS_FIRST = { sortfield: ["lastchange"], sortorder: "DESC" };
const WORST_TRIGGERS_FIRST = {
  sortfield: ["priority", "lastchange", "triggerid"],
  sortorder: "DESC",
};

export const worstFirst = (problem: Problem): SortKey => [
  -Number(problem.severity),
  -Number(problem.clock),
  -Number(problem.eventid),
];

export const problemRow = (
  problem: Problem,
  hosts?: HostRef[] | null,
  suppressedBy?: string[] | null,
): ProblemRow => ({
  eventid: problem.eventid,
  name: problem.name,
  severity: severityName(problem.severity),
  started: rfc3339(problem.clock),
  hosts: hosts && some(unique(hosts.map(({ name }) => name))),
  acknowledged: isAcknowledged(problem) || undefined,
  suppressed_by: suppressedBy && some(suppressedBy),
  symptom_of: isSet(problem.cause_eventid) ? problem.cause_eventid : undefined,
});

type Visibility = "shown" | "dependent" | "disabled";

interface Triggers extends Scope {
  triggerids?: string[];
  filter?: object;
}

const isFew = ({ hostids, triggerids }: Triggers): boolean =>
  (hostids ?? triggerids ?? { length: Infinity }).length <= FEW;

/** Given that filter and a few hosts, the database can start from the estate's firing triggers. */
const likelyFiring = (scope: Scope): Triggers =>
  isFew(scope) ? scope : { ...scope, filter: { value: TRIGGER_FIRING } };

/**
 * The web UI shows the problems of triggers that are monitored, and that no firing trigger hides.
 */
async function triggerVisibility(
  { zabbix }: Context,
  where: Triggers,
): Promise<Map<string, Visibility>> {
  const ids = async (query: object, lane?: string): Promise<Set<string>> => {
    const rows = await zabbix.get(
      "trigger",
      { output: ["triggerid"], ...where, ...query },
      { lane: isFew(where) ? undefined : lane },
    );
    return new Set(rows.map(({ triggerid }) => triggerid));
  };
  const [all, monitored, unhidden, dependents] = await Promise.all([
    ids({}),
    ids({ monitored: true }, "triggers"),
    // In this order, one that stops firing meanwhile is not taken for hidden.
    ids({ dependent: true, skipDependent: true }, "triggers"),
    ids({ dependent: true }, "triggers"),
  ]);
  const visibilityOf = (id: string): Visibility => {
    if (!monitored.has(id)) return "disabled";
    return dependents.has(id) && !unhidden.has(id) ? "dependent" : "shown";
  };
  return new Map([...all.union(monitored)].map((id) => [id, visibilityOf(id)]));
}

/** All that are open and match, whether or not the web UI would show them. */
export const listProblems = ({ zabbix }: Context, where: object): Promise<Problem[]> =>
  once(zabbix, ["problems", where], () =>
    allEvents((page) => zabbix.get("problem", { output: PROBLEM_FIELDS, ...where, ...page })),
  );

/**
 * Every open problem that matches, of any age. Zabbix can sort problems by id only, so a limit
 * there would drop the worst. `expected` is about how many rows will be shown: their hosts are
 * fetched in the same request.
 */
export async function openProblems(
  context: Context,
  scope: Scope,
  filter: object,
  expected: number,
): Promise<OpenProblems> {
  const { zabbix } = context;
  const firing = likelyFiring(scope);
  const order = isFew(scope) ? LATEST_TRIGGERS_FIRST : WORST_TRIGGERS_FIRST;
  const withHosts = (query: object) =>
    zabbix.get("trigger", { output: ["triggerid"], selectHosts: HOST_NAMES, ...query });
  const [problems, suppressed, visibility, nameWindow, likely] = await Promise.all([
    listProblems(context, { ...scope, ...filter }),
    allEvents((page) =>
      zabbix.get("problem", {
        output: ["eventid"],
        ...SUPPRESSIONS,
        ...scope,
        ...filter,
        ...page,
        suppressed: true,
      }),
    ),
    triggerVisibility(context, firing),
    maintenanceNamer(context),
    // Only a guess, so its failure costs nothing but a second request.
    expected > 0 ? withHosts({ ...firing, ...order, limit: expected * 2 }).catch(() => []) : [],
  ]);

  // A problem can outlive its trigger's firing state, or open between two of these calls.
  const isInDoubt = ({ objectid, clock }: Problem): boolean => {
    const seen = visibility.get(objectid);
    return (
      !seen || (seen !== "shown" && !isFew(scope) && context.now - Number(clock) < JUST_OPENED)
    );
  };
  const strays = unique(problems.filter(isInDoubt).map(({ objectid }) => objectid));
  if (strays.length > 0) {
    for (const entry of await triggerVisibility(context, { triggerids: strays }))
      visibility.set(...entry);
  }

  const sorted = Object.groupBy(problems, ({ objectid }) => visibility.get(objectid) ?? "deleted");
  const nameRule = await ruleNamer(
    context,
    suppressed.flatMap((row) => row.suppression_data),
  );
  const suppressedBy = new Map(
    suppressed.map(({ eventid, suppression_data }) => [
      eventid,
      suppression_data.map((one) => suppressionName(one, nameWindow, nameRule)),
    ]),
  );
  return {
    shown: sorted.shown ?? [],
    dependent: sorted.dependent ?? [],
    disabled: sorted.disabled ?? [],
    suppressedBy,
    async rowsFor(chosen) {
      const triggerids = chosen.map(({ objectid }) => objectid);
      const triggers = await completeRows("triggerid", triggerids, likely, async (missing) => {
        return (
          (await context.optional("the problems' hosts", withHosts({ triggerids: missing }))) ?? []
        );
      });
      return chosen.map((problem) => {
        const hosts = triggers.get(problem.objectid)?.hosts ?? null;
        rememberHosts(context, hosts ?? []);
        if (hosts) rememberSubject(context, subjectOf(problem, hosts));
        return problemRow(problem, hosts, suppressedBy.get(problem.eventid));
      });
    },
  };
}

export function leftOutNote({ dependent, disabled }: OpenProblems): string | undefined {
  const parts = [
    dependent.length > 0 && `${plural(dependent.length, "problem")} depending on a firing trigger`,
    disabled.length > 0 &&
      `${plural(disabled.length, "problem")} of disabled hosts, triggers or items`,
  ].filter(Boolean);
  return parts.length > 0 ? `Left out, as in the web UI: ${parts.join(" and ")}.` : undefined;
}

export function warnOfHiddenProblems(context: Context, open: OpenProblems): void {
  const note = leftOutNote(open);
  if (note) context.warn(note);
}
