// A real problem, and the configuration that bears on it, as the alerting model takes them.

import { unique } from "../../../core/collections.ts";
import { Failure } from "../../../core/errors.ts";
import { DAY } from "../../../domain/calendar.ts";
import { ENABLED, MANUAL_SUPPRESSION } from "../../../domain/codes.ts";
import type { Reader } from "../../../zabbix/client/reader.ts";
import type { Context } from "../../../zabbix/context.ts";
import type { ProblemEvent } from "../../../zabbix/events.ts";
import { updateNames } from "../../../zabbix/updates.ts";
import { eventMeets, filterHolds, type Judge, meets } from "../model/conditions.ts";
import type { Action, EventFacts, Hold, Incident, MaintenanceHold, Rules } from "../model/model.ts";
import { recipientsOf } from "../model/routes.ts";
import { contains } from "../model/schedule.ts";
import { maintenanceHolds } from "../model/suppression.ts";
import { readDependencyHolds } from "./dependency-holds.ts";
import { completeRules, type Outline } from "./rules.ts";
import {
  HOST_QUERY,
  hostMaker,
  readLineages,
  TRIGGER_ORIGIN,
  type TriggerOrigin,
} from "./subjects.ts";

/** Reading up to this many possible recipients takes less time than one more request to narrow them down. */
const MAX_USERS_ON_SPEC = 1000;
/** Recipients of disabled actions are read only to improve a fix. */
const MAX_IDLE_USERS = 50;
const NEVER = Number.POSITIVE_INFINITY;

type TriggerRow = TriggerOrigin &
  Record<"priority" | "status", string> & { items: { status: string }[] };

interface History {
  eventid: string;
  clock: string;
  c_eventid: string;
  suppression_data: Record<"maintenanceid" | "suppress_until", string>[];
  acknowledges: { clock: string; action: string; suppress_until?: string }[];
}

const UNEVENTFUL: History = {
  eventid: "",
  clock: "",
  c_eventid: "",
  suppression_data: [],
  acknowledges: [],
};

/** The problem's row and its recovery's, unless nothing has happened to it. */
async function readHistory(zabbix: Reader, event: ProblemEvent): Promise<(History | undefined)[]> {
  const { eventid, r_eventid } = event;
  if (r_eventid === "0" && event.suppression_data.length + event.acknowledges.length === 0)
    return [];
  const rows = await zabbix.list<History>("event", {
    output: ["eventid", "clock", "c_eventid"],
    eventids: [eventid, r_eventid],
    selectSuppressionData: ["maintenanceid", "suppress_until"],
    selectAcknowledges: [
      "clock",
      "action",
      ...((await zabbix.supports("manual suppression")) ? ["suppress_until"] : []),
    ],
  });
  return [eventid, r_eventid].map((id) => rows.find((row) => row.eventid === id));
}

/** Oldest first; Zabbix lists them newest first. */
const updatesOf = <Update extends { clock: string; action: string }>(
  updates: Update[],
  ...names: string[]
): Update[] =>
  updates
    .toReversed()
    .sort((a, b) => Number(a.clock) - Number(b.clock))
    .filter(({ action }) => updateNames(action).some((name) => names.includes(name)));

const did = ({ action }: { action: string }, name: string): boolean =>
  updateNames(action).includes(name);

/** Suppressions by hand and spells as a symptom, each of which lasts until the next update of its kind. */
function manualHolds(event: ProblemEvent, { acknowledges }: History): Hold[] {
  const spells = (gate: Hold["gate"], by: string, start: string, end: string): Hold[] =>
    updatesOf(acknowledges, start, end).flatMap((update, index, updates) => {
      const from = Math.max(Number(update.clock), Number(event.clock) + 1);
      const to = Math.min(
        Number(update.suppress_until) || NEVER,
        Number(updates[index + 1]?.clock ?? NEVER),
      );
      return did(update, start) ? { gate, by, from, to, certain: true } : [];
    });
  const symptoms = spells("symptom", `problem ${event.cause_eventid}`, "symptom", "cause");
  return [
    ...spells("suppression", "a manual suppression", "suppress", "unsuppress"),
    ...symptoms.filter(({ to }) => to < NEVER || event.cause_eventid !== "0"),
  ];
}

/** Zabbix knows what suppresses a problem at this moment; for the past there are only the windows' schedules. */
function reconcile(
  scheduled: MaintenanceHold[],
  history: History,
  now: number,
  isOpen: boolean,
): Hold[] {
  const current = history.suppression_data.filter(
    ({ maintenanceid }) => maintenanceid !== MANUAL_SUPPRESSION,
  );
  const facts = current.map(({ maintenanceid, suppress_until }): Hold => {
    const own = scheduled.filter((hold) => hold.maintenanceid === maintenanceid);
    const run = own.find((hold) => contains(hold, now)) ?? own[0];
    const to = Math.max(Number(suppress_until) || NEVER, now + 1);
    return {
      gate: "suppression",
      by: run?.by ?? `maintenance ${maintenanceid}`,
      from: run?.from ?? 0,
      to,
      certain: true,
    };
  });
  const doubted = (hold: MaintenanceHold): Hold => ({ ...hold, to: now, certain: false });
  return [
    ...facts,
    ...scheduled.map((hold) =>
      isOpen && facts.length === 0 && contains(hold, now) ? doubted(hold) : hold,
    ),
  ];
}

function cancellationOf(trigger: TriggerRow, hosts: { status: string }[]): string | undefined {
  const parts = { trigger: [trigger], host: hosts, item: trigger.items };
  const [part] =
    Object.entries(parts).find(([, rows]) => rows.some(({ status }) => status !== ENABLED)) ?? [];
  return part && `its ${part} is disabled`;
}

async function readIncident(
  context: Context,
  event: ProblemEvent,
  facts: EventFacts,
  outline: Outline,
): Promise<Incident> {
  const { zabbix } = context;
  const now = context.now;
  const clock = Number(event.clock);
  const triggerids = [event.objectid];
  const hostids = event.hosts.map(({ hostid }) => hostid);
  const isOpen = event.r_eventid === "0";
  const [[trigger], hostRows, maker, dependencies, [history = UNEVENTFUL, recovery]] =
    await Promise.all([
      zabbix.list<TriggerRow>("trigger", {
        output: ["triggerid", "templateid", "priority", "status"],
        triggerids,
        selectItems: ["status"],
        ...TRIGGER_ORIGIN,
      }),
      zabbix.get("host", { ...HOST_QUERY, hostids }),
      hostMaker(context, outline, { from: clock, to: Math.max(now, clock) + DAY }),
      isOpen ? readDependencyHolds(context, { triggerids }, hostids) : undefined,
      readHistory(zabbix, event),
    ]);
  if (!trigger) throw new Failure("NOT_FOUND", "the problem's trigger has just been deleted");
  const hosts = hostRows.map(maker.make);
  // The problem exists, so nothing that it depends on was firing as it began.
  const dependency = [...(dependencies?.values() ?? [])].map((hold) => ({
    ...hold,
    from: Math.max(hold.from, clock + 1),
  }));
  const maintenance = reconcile(maintenanceHolds(facts, hosts), history, now, isOpen);
  return {
    ...facts,
    ...{ clock, now, hosts },
    resolved: isOpen ? undefined : Number(recovery?.clock ?? now),
    priority: Number(trigger.priority),
    lineage: (await readLineages(zabbix, [trigger], outline.actions))(trigger),
    holds: [...maintenance, ...manualHolds(event, history), ...dependency],
    acknowledgements: updatesOf(event.acknowledges, "ack", "unack").map((update) => ({
      clock: Number(update.clock),
      acknowledged: did(update, "ack"),
    })),
    closedByCorrelation: recovery?.c_eventid === event.eventid,
    cancellation: cancellationOf(trigger, hostRows),
  };
}

/** With `userid`, that person is the only recipient read. `recorded` are actions that are known to have matched. */
export async function readModel(
  context: Context,
  event: ProblemEvent,
  outline: Outline,
  { userid, recorded = [] }: { userid?: string; recorded?: string[] } = {},
): Promise<{ incident: Incident; rules: Rules }> {
  const [firstChange] = updatesOf(event.acknowledges, "severity");
  const facts = {
    name: event.name,
    tags: event.tags,
    severity: Number(firstChange?.old_severity ?? event.severity),
  };
  const possible = (judge: Judge): Action[] =>
    outline.actions.filter(
      (action) => recorded.includes(action.actionid) || filterHolds(action, judge) !== false,
    );
  const recipients = (actions: Action[], enabled = true): string[] =>
    unique(
      actions.flatMap((one) =>
        (one.status === ENABLED) === enabled ? recipientsOf(one, outline.members) : [],
      ),
    );

  const candidates = possible((condition) => eventMeets(facts, condition));
  const onSpec = userid ? [userid] : recipients(candidates);
  const idle = userid ? [] : recipients(candidates, false).slice(0, MAX_IDLE_USERS);
  const reading = readIncident(context, event, facts, outline);
  const narrowed = (incident: Incident): Promise<Rules> =>
    completeRules(
      context.zabbix,
      outline,
      recipients(possible((condition) => meets(incident, condition, outline))),
    );
  const [incident, rules] = await Promise.all([
    reading,
    onSpec.length > MAX_USERS_ON_SPEC
      ? reading.then(narrowed)
      : completeRules(context.zabbix, outline, unique([...onSpec, ...idle])),
  ]);
  return { incident, rules };
}
