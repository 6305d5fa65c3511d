// Where each route that told nobody stands, and which of them explain the silence best.
import { compareKeys, type SortKey } from "../../../core/paging.ts";
import { MINUTE } from "../../../domain/calendar.ts";
import { CHECKPOINT_ORDER, type Checkpoint, checkpointsThatSay } from "../model/checkpoints.ts";
import type { Step } from "../model/escalation.ts";
import type { Firing } from "../model/firing.ts";
import type { Route } from "../model/routes.ts";

/** The escalator works in rounds, and rechecks a paused escalation once a minute. */
const GRACE = 2 * MINUTE;

/**
 * In the order in which they explain a silence. `overdue` is a route with nothing in its way whose
 * time has come, and `blocked later` one that will be stopped at a step that is not yet due.
 */
const STANDINGS = ["overdue", "blocked", "doubtful", "waiting", "blocked later"] as const;
export type Standing = (typeof STANDINGS)[number];
const NEAREST_TO_SENDING: Standing[] = [
  "overdue",
  "waiting",
  "doubtful",
  "blocked",
  "blocked later",
];

export interface Finding {
  route: Route;
  standing: Standing;
  /** The first checkpoint that says no, or may. */
  checkpoint?: Checkpoint;
  /** When a message is still expected. */
  due?: number;
}

function hasRun({ number, at }: Step, { now, clock, resolved = now }: Firing): boolean {
  return at <= Math.min(now, resolved) || (number === 1 && at === clock);
}

const isStillToCome = (step: Step, { now, hypothetical }: Firing): boolean =>
  step.at > now || Boolean(hypothetical && step.hold?.certain);

/** A message is still expected. If an earlier try was stopped, that is what explains the wait. */
function waitingFinding(route: Route, firing: Firing, isInDoubt: boolean): Finding {
  const { step, outcomes, firstTry } = route;
  const stopped = firstTry && hasRun(firstTry.step, firing);
  if (!stopped) return { route, standing: "waiting", due: step.at };
  return {
    route: { ...route, step: firstTry.step, outcomes: { ...outcomes, ...firstTry.outcomes } },
    checkpoint: checkpointsThatSay(false, firstTry.outcomes)[0],
    standing: "waiting",
    due: isInDoubt ? undefined : step.at,
  };
}

export function findingOf(route: Route, firing: Firing): Finding {
  const { step, outcomes } = route;
  const [shut] = checkpointsThatSay(false, outcomes);
  if (shut) {
    const isPast = hasRun(step, firing) || shut === "suppression";
    return { route, checkpoint: shut, standing: isPast ? "blocked" : "blocked later" };
  }
  const [doubt] = checkpointsThatSay(null, outcomes);
  if (isStillToCome(step, firing)) return waitingFinding(route, firing, doubt !== undefined);
  if (doubt) return { route, checkpoint: doubt, standing: "doubtful" };
  if (firing.hypothetical || step.at <= firing.now - GRACE) return { route, standing: "overdue" };
  return waitingFinding(route, firing, false);
}

/** Of one person's routes, only those that come nearest to sending explain anything. */
function nearestOf(own: Finding[]): Finding[] {
  const standings = own.map(({ standing }) => standing);
  const nearest = NEAREST_TO_SENDING.find((standing) => standings.includes(standing));
  // A step that is merely waiting does not excuse an earlier one that was blocked.
  const keepsBlocked = nearest === "waiting";
  return own.filter(
    ({ standing }) => standing === nearest || (keepsBlocked && standing === "blocked"),
  );
}

const rankOf = ({ standing, checkpoint, due = 0, route }: Finding): SortKey => [
  STANDINGS.indexOf(standing),
  due,
  checkpointsThatSay(false, route.outcomes).length,
  checkpoint ? -CHECKPOINT_ORDER.indexOf(checkpoint) : 0,
];

/** Each person's nearest routes, the real cause first. */
export function findingsOf(routes: Route[], firing: Firing): Finding[] {
  const findings = routes.map((route) => findingOf(route, firing));
  const byUser = Map.groupBy(findings, ({ route }) => route.user.userid);
  return [...byUser.values()]
    .flatMap(nearestOf)
    .map((finding) => ({ finding, rank: rankOf(finding) }))
    .sort((a, b) => compareKeys(a.rank, b.rank))
    .map(({ finding }) => finding);
}
