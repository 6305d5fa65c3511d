// Says why a route stops at a gate, and what would open it.
import { abridge, unique } from "../../../core/collections.ts";
import { SEVERITIES } from "../../../domain/severity.ts";
import { formatTag } from "../../../domain/tags.ts";
import { formatDuration, rfc3339 } from "../../../domain/time.ts";
import { denialOf, disablingGroup, filtersOn, groupsWithoutRight } from "./access.ts";
import { TYPE } from "./conditions.ts";
import type { Gate, Hold, Incident, Rules } from "./model.ts";
import { type Route, severityAt } from "./routes.ts";
import { isValidPeriod, zoneOf } from "./schedule.ts";

/** `cause` continues "The action matched, but". */
export type Wording = [cause: string, fix: string];

export const quoted = (names: string[]): string =>
  abridge(unique(names).map((name) => `'${name}'`));

export const severityLabel = (level: number): string =>
  (SEVERITIES[level] ?? "").replace("_", " ").replace(/^./, (letter) => letter.toUpperCase());

export const STATE_THE_ZONE =
  "Set 'timezone' in the profile to the Zabbix server's zone, and ask again.";
export const REVEAL_MACRO = "Make that global macro a plain text one, and ask again.";
export const USE_SUPER_ADMIN = "Ask again with a Super admin's token.";

/** A macro's value is shown only when it is evidently a period. */
export function periodLabel(period: string, rules: Rules): string {
  const expanded = rules.expand(period);
  if (isValidPeriod(expanded) === false) return `${period}, which is not a valid period`;
  return expanded !== undefined && expanded !== period ? `${period} = ${expanded}` : period;
}

export const tagList = ({ tags }: Incident): string =>
  abridge(unique(tags.map(formatTag)).sort(), 6) || "none";

/** A supposed problem has no dates of its own, only delays. */
const when = (at: number, { hypothetical, clock }: Incident): string =>
  hypothetical ? `${formatDuration(at - clock)} after the problem begins` : `at ${rfc3339(at)}`;

export function waitWording({ step }: Route, who: string, incident: Incident): Wording {
  const { hold, at, number } = step;
  if (hold?.certain) return holdWording(hold, incident);
  return [
    `step ${number}, which addresses ${who}, is due ${when(at, incident)}`,
    at > incident.now
      ? "To be told sooner, move the operation to an earlier step."
      : "Ask again in a few seconds.",
  ];
}

function holdWording({ gate, by, to }: Hold, incident: Incident): Wording {
  const until = Number.isFinite(to) ? ` until ${rfc3339(to)}` : "";
  if (gate === "symptom")
    return [
      `messages are paused while this is a symptom of ${by}`,
      "Mark the problem as a cause, or untick 'Pause operations for symptom problems' in the action.",
    ];
  if (gate === "dependency")
    return [
      `${incident.hypothetical ? "Zabbix raises no problem" : "the escalation waits"} while ${by} is firing`,
      "Resolve that problem, or remove the trigger's dependency.",
    ];
  return [
    `messages are paused while the problem is suppressed by ${by}${until}`,
    "End the suppression, or untick 'Pause operations for suppressed problems' in the action.",
  ];
}

export const mediaTypeName = ({ medium, operation }: Route, rules: Rules): string | undefined =>
  rules.mediaTypes.get(medium?.mediatypeid ?? operation.opmessage?.mediatypeid ?? "")?.name;

/** The gates at which Zabbix records a failure, so that these words serve for records too. */
export const recordedWordings = (who: string, type: string | undefined) =>
  ({
    media: [
      `no ${type ? `'${type}' ` : ""}media is defined for ${who}`,
      `Add ${type ? `'${type}' ` : ""}media for them under Users > Media.`,
    ],
    period_valid: [
      `the '${type}' media of ${who} has an invalid active period`,
      "Correct 'When active' in the media, or define the global macro that it uses.",
    ],
    media_type: [`media type '${type}' is disabled`, `Enable media type '${type}'.`],
    template: [
      `media type '${type}' has no message template for problems`,
      `Add a Problem template to media type '${type}', or give the operation a custom message.`,
    ],
  }) satisfies Partial<Record<Gate, Wording>>;

function permissionWording(
  { user }: Route,
  who: string,
  incident: Incident,
  rules: Rules,
): Wording {
  const groups = (ids: string[]): string => quoted(ids.map((id) => rules.nameOf(TYPE.group, id)));
  const denial = denialOf(user, incident);
  if (denial)
    return [
      `user group '${denial.by}' denies ${who} host group ${groups([denial.groupid])}`,
      "Remove the denial or the membership: one denial outweighs every grant.",
    ];
  return [
    `no user group lets ${who} read the host`,
    `Give one of their user groups Read on host group ${groups(groupsWithoutRight(user, incident, rules) ?? [])}.`,
  ];
}

/** For a gate that says no. `who` names the recipients, so the words around it suit one or several. */
export function blockWording(
  gate: Gate,
  route: Route,
  who: string,
  incident: Incident,
  rules: Rules,
): Wording {
  const { user, medium, step, operation } = route;
  const type = mediaTypeName(route, rules);
  const media = `the '${type}' media of ${who}`;
  const actual = (text: string): string => (incident.hypothetical ? "" : text);
  switch (gate) {
    case "monitored":
      return [
        `${incident.cancellation}, which cancels step ${step.number} to ${who}`,
        "Enable it for future problems.",
      ];
    case "suppression":
      return [
        `the problem ended while suppressed by ${step.hold?.by}, so the paused message was dropped`,
        "To hear of such problems, untick 'Pause operations for suppressed problems' in the action.",
      ];
    case "step":
      return [
        `the problem was resolved before step ${step.number}, which addresses ${who}, was due`,
        "To hear of short problems, move the operation to step 1.",
      ];
    case "acknowledgement":
      return [
        `step ${step.number} goes to ${who} only if the problem is ${operation.opconditions[0]?.value === "1" ? "" : "not "}acknowledged`,
        "If that is not intended, remove the operation's condition.",
      ];
    case "user":
      return [
        `user group '${disablingGroup(user)?.name}' is disabled, which disables ${who}`,
        "Take them out of that user group, or enable it.",
      ];
    case "permission":
      return permissionWording(route, who, incident, rules);
    case "tags": {
      const allowed = abridge(unique(filtersOn(user, incident).map(formatTag)));
      return [
        `the tag filters of ${who} ${allowed ? `allow only ${allowed}${actual(` (its tags: ${tagList(incident)})`)}` : "cover other host groups only, which shuts out this one"}`,
        "Add a problem tag filter for this host group to one of their user groups, or remove the filters.",
      ];
    }
    case "media_enabled":
      return [`${media} is disabled`, "Enable it under Users > Media."];
    case "severity": {
      const accepted = SEVERITIES.flatMap((_, level) =>
        (Number(medium?.severity) >> level) & 1 ? level : [],
      );
      const severity = severityLabel(severityAt(step, incident));
      return [
        `${media} accepts ${accepted.length > 0 ? `${accepted.map(severityLabel).join(", ")} only` : "no severity"}${actual(`, and this was ${severity}`)}`,
        `Tick ${incident.hypothetical ? "the missing severities" : severity} in that media, under Users > Media.`,
      ];
    }
    case "period":
      return [
        `${media} is active only ${periodLabel(medium?.period ?? "", rules)} (${zoneOf(user, rules) ?? "server time"})${actual(`, and step ${step.number} fell ${when(step.at, incident)}`)}`,
        "Widen 'When active' in that media, or add a recipient for the other hours.",
      ];
    default:
      return recordedWordings(who, type)[
        gate as "media" | "period_valid" | "media_type" | "template"
      ];
  }
}

/** For a gate whose answer is unknown; undefined if that is because the token cannot see. */
export function doubtWording(
  gate: Gate,
  route: Route,
  who: string,
  incident: Incident,
  rules: Rules,
): Wording | undefined {
  const { user, medium, step } = route;

  switch (gate) {
    case "monitored":
      return [
        `${incident.cancellation}, which may have cancelled step ${step.number}`,
        "Enable it for future problems.",
      ];
    case "suppression":
      return [
        `messages are paused for suppressed problems, and ${step.hold?.by} may ${incident.hypothetical ? "apply" : "have applied"}`,
        rules.serverZone ? "Check that window's schedule and tags." : STATE_THE_ZONE,
      ];

    case "tags":
      return [
        `the tag filters of ${who} depend on tags that are known only when the trigger fires`,
        "Compare the filters with a past problem's tags.",
      ];
    case "period": {
      const period = medium?.period ?? "";
      const active = `the '${mediaTypeName(route, rules)}' media of ${who} is active only ${periodLabel(period, rules)}`;
      if (rules.expand(period) === undefined) return [`${active}, a secret macro`, REVEAL_MACRO];
      return user.timezone
        ? [`${active} in the server's time zone, which is not known`, STATE_THE_ZONE]
        : undefined;
    }
    default:
      return undefined;
  }
}
