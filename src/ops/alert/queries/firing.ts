// A real problem, and the configuration that bears on it, as the alerting model takes them.
import { unique } from "../../../core/collections.ts";
import { Failure } from "../../../core/errors.ts";
import { DAY } from "../../../domain/calendar.ts";
import { ENABLED, NOT_INHERITED } from "../../../domain/codes.ts";
import type { Context } from "../../../zabbix/context.ts";
import { isResolved, type ProblemEvent } from "../../../zabbix/events.ts";
import { filterHolds, meets, PLACES } from "../model/conditions.ts";
import type { Ancestry, Firing } from "../model/firing.ts";
import { recipientsOf } from "../model/routes.ts";
import type { Action, Rules } from "../model/rules.ts";
import { maintenanceHolds } from "../model/suppression.ts";
import {
  NO_ANCESTRY,
  readTriggerAncestry,
  TRIGGER_ORIGIN,
  type TriggerOrigin,
  testsAncestry,
} from "./ancestry.ts";
import { readDependencyHolds } from "./dependency-holds.ts";
import { did, manualHolds, readRuleHolds, suppressionHolds, updatesOf } from "./holds.ts";
import { HOST_QUERY, readCalendar } from "./hosts.ts";
import { completeRules, type Outline } from "./rules.ts";

/** Reading this many possible recipients is quicker than another request to narrow them down. */
const MAX_USERS_UNNARROWED = 1000;

type TriggerRow = TriggerOrigin &
  Record<"priority" | "status", string> & { items: { status: string }[] };

function cancellationOf(trigger: TriggerRow, hosts: { status: string }[]): string | undefined {
  const isDisabled = ({ status }: { status: string }): boolean => status !== ENABLED;
  if (isDisabled(trigger)) return "its trigger is disabled";
  if (hosts.some(isDisabled)) return "its host is disabled";
  return trigger.items.some(isDisabled) ? "its item is disabled" : undefined;
}

async function readTrigger(context: Context, event: ProblemEvent, { actions }: Outline) {
  const query = {
    output: ["templateid", "priority", "status"],
    triggerids: [event.objectid],
    selectItems: ["status"],
    ...TRIGGER_ORIGIN,
  };
  const ancestryOf = async (origin: TriggerOrigin): Promise<Ancestry> =>
    testsAncestry(actions) ? (await readTriggerAncestry(context, [origin]))(origin) : NO_ANCESTRY;
  // The event names the template's trigger, so the climb need not wait. It cannot name a prototype.
  const [[trigger], inherited] = await Promise.all([
    context.zabbix.list<TriggerRow>("trigger", query),
    ancestryOf({ templateid: event.relatedObject?.templateid ?? NOT_INHERITED }),
  ]);
  if (!trigger) throw new Failure("NOT_FOUND", "the problem's trigger has just been deleted");
  const isDiscovered = trigger.triggerDiscovery?.parent_triggerid !== undefined;
  return { ...trigger, ancestry: isDiscovered ? await ancestryOf(trigger) : inherited };
}

async function readFiring(
  context: Context,
  event: ProblemEvent,
  outline: Outline,
): Promise<Firing> {
  const { zabbix, now } = context;
  const clock = Number(event.clock);
  const hostids = event.hosts.map(({ hostid }) => hostid);
  const [trigger, hostRows, calendar, dependencies, ruleHolds, [recovery]] = await Promise.all([
    readTrigger(context, event, outline),
    zabbix.get("host", { ...HOST_QUERY, hostids }),
    readCalendar(context, outline, { from: clock, to: Math.max(now, clock) + DAY }),
    isResolved(event)
      ? undefined
      : readDependencyHolds(context, { triggerids: [event.objectid] }, { nearHosts: hostids }),
    readRuleHolds(context, event),
    // A recovery that a correlation rule made names the event that set the rule off.
    isResolved(event)
      ? zabbix.get("event", { output: ["clock", "c_eventid"], eventids: [event.r_eventid] })
      : [],
  ]);

  const [firstRegrading] = updatesOf(event, "severity");
  const severity = Number(firstRegrading?.old_severity ?? event.severity);
  const facts = { name: event.name, tags: event.tags, severity, triggerid: event.objectid };
  const hosts = hostRows.map(calendar.hostOf);
  const holds = [
    ...suppressionHolds(
      maintenanceHolds(facts, hosts, calendar.ofTrigger(facts.triggerid)),
      event,
      now,
    ),
    ...manualHolds(event),
    ...ruleHolds,
  ];
  const dependency = dependencies?.get(event.objectid);
  // The problem exists, so nothing that it depends on was firing as it began.
  if (dependency) holds.push({ ...dependency, from: Math.max(dependency.from, clock + 1) });
  return {
    ...facts,
    clock,
    now,
    hosts,
    holds,
    resolved: isResolved(event) ? Number(recovery?.clock ?? now) : undefined,
    priority: Number(trigger.priority),
    ancestry: trigger.ancestry,
    acknowledgements: updatesOf(event, "ack", "unack").map((update) => ({
      clock: Number(update.clock),
      acknowledged: did(update, "ack"),
    })),
    closedByCorrelation: recovery?.c_eventid === event.eventid,
    cancellation: cancellationOf(trigger, hostRows),
  };
}

/** An action for other hosts is never named in a reason, so its recipients do not matter. */
const mayConcern = (action: Action, firing: Firing, outline: Outline): boolean =>
  filterHolds(action, (condition) =>
    PLACES.includes(condition.conditiontype) ? meets(firing, condition, outline) : null,
  ) !== false;

/**
 * With `userid`, only that recipient is read. `recorded` are the ids of actions known to have
 * matched.
 */
export async function readModel(
  context: Context,
  event: ProblemEvent,
  outline: Outline,
  { userid, recorded = [] }: { userid?: string; recorded?: string[] } = {},
): Promise<{ firing: Firing; rules: Rules }> {
  const recipients = (actions: Action[]): string[] =>
    unique(actions.flatMap((action) => recipientsOf(action, outline.members)));
  const reading = readFiring(context, event, outline);
  let userids = userid ? [userid] : recipients(outline.actions);
  if (userids.length > MAX_USERS_UNNARROWED) {
    const firing = await reading;
    const matters = (action: Action): boolean =>
      recorded.includes(action.actionid) || mayConcern(action, firing, outline);
    userids = recipients(outline.actions.filter(matters));
  }
  const [firing, rules] = await Promise.all([reading, completeRules(context, outline, userids)]);
  return { firing, rules };
}
