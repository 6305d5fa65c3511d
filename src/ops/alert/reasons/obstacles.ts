// For each checkpoint of a route: why it stops a message, and what would open it.
import { abridge, unique } from "../../../core/collections.ts";
import { SEVERITIES } from "../../../domain/severity.ts";
import { formatTag } from "../../../domain/tags.ts";
import { formatDuration, rfc3339 } from "../../../domain/time.ts";
import { denialsOf, disablingGroups, filtersOn, groupsWithoutRight } from "../model/access.ts";
import { CHECKPOINTS, type Checkpoint } from "../model/checkpoints.ts";
import { TYPE } from "../model/conditions.ts";
import { needsAcknowledged } from "../model/escalation.ts";
import type { Firing, Hold } from "../model/firing.ts";
import type { Refusal } from "../model/records.ts";
import { acceptsSeverity, mediaTypeOf, type Route, severityAt } from "../model/routes.ts";
import type { Rules } from "../model/rules.ts";
import { zoneOf } from "../model/schedule.ts";
import type { Obstacle } from "./reason.ts";
import {
  periodLabel,
  quoted,
  REVEAL_MACRO,
  STATE_THE_ZONE,
  severityLabel,
  tagList,
} from "./wording.ts";

/** A fix must name all that needs changing, so its lists are cut only at this length. */
const MAX_NAMED_IN_FIX = 10;

export interface Situation {
  route: Route;
  /** One recipient or several, so the words around it must suit both. */
  who: string;
  firing: Firing;
  rules: Rules;
}

type Words = Pick<Obstacle, "cause" | "fix">;
type WordsByCheckpoint = Partial<Record<Checkpoint, (situation: Situation) => Words | undefined>>;

/** A supposed problem has no dates of its own, only delays. */
const when = (at: number, { hypothetical, clock }: Firing): string =>
  hypothetical ? `${formatDuration(at - clock)} after the problem begins` : `at ${rfc3339(at)}`;

/** Supposed problems share a cause only if its words leave out what differs between them. */
const ifReal = ({ hypothetical }: Firing, text: string): string => (hypothetical ? "" : text);

const mediaOf = ({ route, who, rules }: Situation): string =>
  `the '${mediaTypeOf(route, rules)?.name}' media of ${who}`;

const hostGroupNames = (groupids: string[], rules: Rules): string[] =>
  groupids.map((groupid) => rules.nameOf(TYPE.group, groupid));

/** The failures that Zabbix also records, so that these words serve for its records too. */
export function refusalWords(refusal: Refusal, who: string, type: string | undefined): Words {
  const media = type ? `'${type}' media` : "media";
  const words: Record<Refusal, Words> = {
    media: {
      cause: `no ${media} is defined for ${who}`,
      fix: `Add ${media} for them under Users > Media.`,
    },
    period_valid: {
      cause: `the ${media} of ${who} has an invalid active period`,
      fix: "Correct 'When active' in the media, or define the global macro that it uses.",
    },
    media_type: { cause: `media type '${type}' is disabled`, fix: `Enable media type '${type}'.` },
    template: {
      cause: `media type '${type}' has no message template for problems`,
      fix: `Add a Problem template to media type '${type}', or give the operation a custom message.`,
    },
  };
  return words[refusal];
}

const refused =
  (refusal: Refusal) =>
  ({ route, who, rules }: Situation): Words =>
    refusalWords(refusal, who, mediaTypeOf(route, rules)?.name);

/** Where the operation takes any media, the fix says which types would work. */
function noMedia(situation: Situation): Words {
  const { route, rules } = situation;
  const words = refused("media")(situation);
  if (mediaTypeOf(route, rules)) return words;
  const working = [...rules.mediaTypes.values()]
    .filter((type) => type.enabled && type.hasProblemTemplate !== false && !type.isFailing)
    .map(({ name }) => name);
  const fix =
    working.length > 0
      ? `Add media of type ${quoted(working)} for them under Users > Media.`
      : `Set up and enable a media type, since none can send a problem now. ${words.fix}`;
  return { ...words, fix };
}

function userDisabled({ route: { user, operation }, who }: Situation): Words {
  const groups = disablingGroups(user);
  const names = quoted(
    groups.map(({ name }) => name),
    MAX_NAMED_IN_FIX,
  );
  // Leaving a group that addresses them, or gives them rights, would only make another obstacle.
  const isNeeded = groups.some(
    ({ usrgrpid, hostgroup_rights }) =>
      hostgroup_rights.length > 0 ||
      operation.opmessage_grp?.some((addressed) => addressed.usrgrpid === usrgrpid),
  );
  return {
    cause: `user group ${names} is disabled, which disables ${who}`,
    fix: isNeeded ? `Enable user group ${names}.` : `Take them out of user group ${names}.`,
  };
}

function noPermission({ route: { user }, who, firing, rules }: Situation): Words {
  const denials = denialsOf(user, firing).map(({ by, groupid }) => ({
    by,
    hostGroup: rules.nameOf(TYPE.group, groupid),
  }));
  const ungranted = groupsWithoutRight(user, firing, rules).flatMap((ids) => ids.slice(0, 1));
  const toGrant = quoted(hostGroupNames(ungranted, rules), MAX_NAMED_IN_FIX);
  const causes = denials.map(
    ({ by, hostGroup }) => `user group '${by}' denies ${who} host group '${hostGroup}'`,
  );
  const fixes = denials.map(
    ({ by, hostGroup }) =>
      `Change Deny to Read for host group '${hostGroup}' in user group '${by}'.`,
  );
  if (toGrant) {
    causes.push(`no user group lets ${who} read the host`);
    fixes.push(`Give one of their user groups Read on host group ${toGrant}.`);
  }
  return { cause: causes.join(", and "), fix: fixes.join(" ") };
}

function tagFiltered({ route: { user }, who, firing, rules }: Situation): Words {
  const allowed = abridge(unique(filtersOn(user, firing).map(formatTag)));
  const effect = allowed
    ? `allow only ${allowed}${ifReal(firing, ` (its tags: ${tagList(firing)})`)}`
    : "cover other host groups only, which shuts out this one";
  const hostGroup = quoted(hostGroupNames(firing.hosts[0]?.groupids.slice(0, 1) ?? [], rules));
  return {
    cause: `the tag filters of ${who} ${effect}`,
    fix: `Add a problem tag filter for all tags of host group ${hostGroup} to one of their user groups.`,
  };
}

function severityFiltered(situation: Situation): Words {
  const { route, firing } = situation;
  const accepted = [...SEVERITIES.keys()]
    .filter((level) => route.medium && acceptsSeverity(route.medium, level))
    .map(severityLabel);
  const accepts = accepted.length > 0 ? `${accepted.join(", ")} only` : "no severity";
  const severity = severityLabel(severityAt(route.step, firing));
  return {
    cause: `${mediaOf(situation)} accepts ${accepts}${ifReal(firing, `, and this was ${severity}`)}`,
    fix: `Tick ${ifReal(firing, severity) || "the missing severities"} in that media, under Users > Media.`,
  };
}

const activeOnly = (situation: Situation): string =>
  `${mediaOf(situation)} is active only ${periodLabel(situation.route.medium?.period ?? "", situation.rules)}`;

function outsidePeriod(situation: Situation): Words {
  const { route, firing, rules } = situation;
  const { number, at } = route.step;
  const zone = zoneOf(route.user, rules) ?? "server time";
  const fell = ifReal(firing, `, and step ${number} fell ${when(at, firing)}`);
  return {
    cause: `${activeOnly(situation)} (${zone})${fell}`,
    fix: "Widen 'When active' in that media, or add a recipient for the other hours.",
  };
}

const WHEN_SHUT: WordsByCheckpoint = {
  monitored: ({ route, who, firing }) => ({
    cause: `${firing.cancellation}, which cancels step ${route.step.number} to ${who}`,
    fix: "Enable it for future problems.",
  }),
  suppression: ({ route }) => ({
    cause: `the problem ended while suppressed by ${route.step.hold?.by}, so the paused message was dropped`,
    fix: "To hear of such problems, untick 'Pause operations for suppressed problems' in the action.",
  }),
  step: ({ route, who }) => ({
    cause: `the problem was resolved before step ${route.step.number}, which addresses ${who}, was due`,
    fix: "To hear of short problems, move the operation to step 1.",
  }),
  acknowledgement: ({ route: { step, operation }, who }) => {
    const state = operation.opconditions.some(needsAcknowledged) ? "" : "not ";
    return {
      cause: `step ${step.number} goes to ${who} only if the problem is ${state}acknowledged`,
      fix: "If that is not intended, remove the operation's condition.",
    };
  },
  user: userDisabled,
  permission: noPermission,
  tags: tagFiltered,
  media: noMedia,
  media_enabled: (situation) => ({
    cause: `${mediaOf(situation)} is disabled`,
    fix: "Enable it under Users > Media.",
  }),
  severity: severityFiltered,
  period_valid: refused("period_valid"),
  period: outsidePeriod,
  media_type: refused("media_type"),
  template: refused("template"),
};

const WHEN_IN_DOUBT: WordsByCheckpoint = {
  monitored: ({ route, firing }) => ({
    cause: `${firing.cancellation}, which may have cancelled step ${route.step.number}`,
    fix: "Enable it for future problems.",
  }),
  suppression: ({ route, firing, rules }) => {
    const apply = firing.hypothetical ? "apply" : "have applied";
    return {
      cause: `messages are paused for suppressed problems, and ${route.step.hold?.by} may ${apply}`,
      fix: rules.serverZone ? "Check that window's schedule and tags." : STATE_THE_ZONE,
    };
  },
  step: ({ route }) => ({
    cause: `a secret macro hides when step ${route.step.number} is due`,
    fix: REVEAL_MACRO,
  }),
  tags: ({ who }) => ({
    cause: `the tag filters of ${who} depend on tags that are known only when the trigger fires`,
    fix: "Compare the filters with a past problem's tags.",
  }),
  period: (situation) => {
    const { route, rules } = situation;
    if (rules.expand(route.medium?.period ?? "") === undefined)
      return { cause: `${activeOnly(situation)}, a secret macro`, fix: REVEAL_MACRO };
    if (!route.user.timezone || !Number.isFinite(route.step.at)) return undefined;
    const cause = `${activeOnly(situation)} in the server's time zone, which is not known`;
    return { cause, fix: STATE_THE_ZONE };
  },
};

/** Undefined where the checkpoint is open, or unknown only because the token cannot see. */
export function obstacleAt(checkpoint: Checkpoint, situation: Situation): Obstacle | undefined {
  const outcome = situation.route.outcomes[checkpoint];
  const code = CHECKPOINTS[checkpoint];
  if (outcome === false) {
    const words = WHEN_SHUT[checkpoint]?.(situation);
    return words && { code, ...words };
  }
  const words = outcome === null ? WHEN_IN_DOUBT[checkpoint]?.(situation) : undefined;
  const doubt = checkpoint === "step" ? "escalation_pending" : code;
  return words && { code: doubt, ...words, uncertain: true };
}

export function holdObstacle({ checkpoint, by, to }: Hold, { hypothetical }: Firing): Obstacle {
  const until = Number.isFinite(to) ? ` until ${rfc3339(to)}` : "";
  const words: Record<Hold["checkpoint"], Words> = {
    symptom: {
      cause: `messages are paused while this is a symptom of ${by}`,
      fix: "Mark the problem as a cause, or untick 'Pause operations for symptom problems' in the action.",
    },
    dependency: {
      cause: `${hypothetical ? "Zabbix raises no problem" : "the escalation waits"} while ${by} is firing`,
      fix: "Resolve that problem, or remove the trigger's dependency.",
    },
    suppression: {
      cause: `messages are paused while the problem is suppressed by ${by}${until}`,
      fix: "End the suppression, or untick 'Pause operations for suppressed problems' in the action.",
    },
  };
  return { code: CHECKPOINTS[checkpoint], ...words[checkpoint] };
}

/** For a step that nothing holds back but its own time. */
export const stepObstacle = ({ route: { step }, who, firing }: Situation): Obstacle => ({
  code: "escalation_pending",
  cause: `step ${step.number}, which addresses ${who}, is due ${when(step.at, firing)}`,
  fix:
    step.at > firing.now
      ? "To be told sooner, move the operation to an earlier step."
      : "Ask again in a few seconds.",
});
