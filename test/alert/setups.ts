// Each set-up gets a host group, a host, a High trigger, a user in a user group, and an action aimed at that host
// group. Left alone it delivers; its fields say what is different, and `expect` what the answer must be.
import { ANOTHER_DAY, condition, DENY, hoursAround, READ } from "./stage.ts";

const [GROUP, HOST, TRIGGER, NAME, SEVERITY, TIME, TEMPLATE, SUPPRESSED, TAG, VALUE] = [
  0, 1, 2, 3, 4, 6, 13, 16, 25, 26,
];
const [IS, NOT, HAS, LACKS, IN, AT_LEAST, AT_MOST, OUTSIDE, YES, NO] = [
  0, 1, 2, 3, 4, 5, 6, 7, 10, 11,
];

const DELIVERED = ["delivered"];
const MISSED = ["not_sent", "conditions_not_met"];
const ALWAYS = "1-7,00:00-24:00";
const TAGS = { team: "database", tier: "" };

/** One more condition beside the host group, as a type, an operator and values; a function is given the set-up's ids. */
const needing = (expect, parts, more = {}) => ({
  conditions: (ids) => [
    condition(...parts.map((part) => (typeof part === "function" ? part(ids) : part))),
  ],
  tags: TAGS,
  expect,
  ...more,
});
const inherited = { origin: "inherited" };
const discovered = { origin: "discovered" };
const template = (name) => (ids) => ids.templates[name];
const filtering = (expect, filter) => ({
  tags: TAGS,
  group: (ids) => ({ tag_filters: [{ groupid: ids.groupid, ...filter(ids) }] }),
  expect,
});
const lateStep = { operation: { from: 2 }, action: { esc_period: "{$STEP}" }, isSlow: true };
const unacknowledged = { from: 2, opconditions: [condition(14, IS, 0)] };
const update = (fields) => (lab, ids) =>
  lab.rpc("event.acknowledge", { eventids: ids.eventid, ...fields });
const resolve = async (lab, { host, eventid }) => {
  await lab.send([{ host, key: "fault", value: 0 }]);
  await lab.until(
    () => lab.sql(`select 1 from event_recovery where eventid = ${eventid}`),
    "the recovery",
  );
};
const fireParent = async (lab, { host, parentid }) => {
  await lab.send([{ host, key: "parent", value: 1 }]);
  await lab.problemOf(parentid);
};
const formula = (text, expect) => ({
  conditions: () => [condition(SEVERITY, IS, 5), condition(TAG, IS, "team")],
  filter: { evaltype: 3, formula: text },
  tags: TAGS,
  expect,
});

export const SETUPS = {
  "nothing in the way": { expect: DELIVERED },

  "a subgroup of the action's group": { subgroup: true, expect: DELIVERED },
  "group ≠ another": needing(DELIVERED, [GROUP, NOT, (ids) => ids.otherGroupid]),
  "group ≠ its own": needing(MISSED, [GROUP, NOT, (ids) => ids.groupid]),
  "host = its own": needing(DELIVERED, [HOST, IS, (ids) => ids.hostid]),
  "host ≠ its own": needing(MISSED, [HOST, NOT, (ids) => ids.hostid], {
    says: /needs host ≠ 'case-\d+'/,
  }),
  "host ≠ one of two": needing(DELIVERED, [HOST, NOT, (ids) => ids.hostid], {
    twoHosts: true,
    readsBoth: true,
  }),
  "trigger = its own": needing(DELIVERED, [TRIGGER, IS, (ids) => ids.triggerid]),
  "trigger = its template's": needing(DELIVERED, [TRIGGER, IS, template("trigger")], inherited),
  "trigger ≠ its template's": needing(MISSED, [TRIGGER, NOT, template("trigger")], inherited),
  "template = two levels up": needing(DELIVERED, [TEMPLATE, IS, template("inner")], inherited),
  "template = its prototype's": needing(DELIVERED, [TEMPLATE, IS, template("inner")], discovered),
  "template ≠ its prototype's": needing(MISSED, [TEMPLATE, NOT, template("outer")], discovered),
  "template = one that only the host links": needing(
    MISSED,
    [TEMPLATE, IS, template("bystander")],
    {
      ...inherited,
      says: /needs template = 'Bystander'/,
    },
  ),
  "name contains": needing(DELIVERED, [NAME, HAS, "Fault"]),
  "name contains, in another case": needing(MISSED, [NAME, HAS, "FAULT"]),
  "name lacks": needing(MISSED, [NAME, LACKS, "Fault"]),
  "severity =": needing(DELIVERED, [SEVERITY, IS, 4]),
  "severity ≠": needing(MISSED, [SEVERITY, NOT, 4]),
  "severity ≥": needing(MISSED, [SEVERITY, AT_LEAST, 5], {
    says: /needs severity ≥ Disaster; this was High/,
  }),
  "severity ≤": needing(DELIVERED, [SEVERITY, AT_MOST, 4]),
  "severity raised by hand afterwards": needing(MISSED, [SEVERITY, AT_LEAST, 5], {
    after: update({ action: 8, severity: 5 }),
  }),
  "time in these hours": needing(DELIVERED, [TIME, IN, hoursAround("UTC")]),
  "time in another day, by macro": needing(MISSED, [TIME, IN, "{$ANOTHER_DAY}"]),
  "time outside": needing(MISSED, [TIME, OUTSIDE, ALWAYS]),
  "time outside an undefined macro": needing(MISSED, [TIME, OUTSIDE, "{$UNDEFINED}"], {
    says: /not a valid period/,
  }),
  "suppressed: yes, outside maintenance": needing(MISSED, [SUPPRESSED, YES]),
  "suppressed: no, in maintenance": needing(MISSED, [SUPPRESSED, NO], {
    maintenance: {},
    says: /began during maintenance/,
  }),
  "tag =": needing(DELIVERED, [TAG, IS, "tier"]),
  "tag ≠ one of two": needing(MISSED, [TAG, NOT, "team"]),
  "tag contains": needing(DELIVERED, [TAG, HAS, "ea"]),
  "tag lacks": needing(MISSED, [TAG, LACKS, "ie"]),
  "tag of the item's template": needing(DELIVERED, [TAG, IS, "layer"], discovered),
  "tag of a template that only the host links": needing(MISSED, [TAG, IS, "bystander"], inherited),
  "tag value =": needing(MISSED, [VALUE, IS, "web", "team"], {
    says: /tag team = 'web'; its tags: team=database/,
  }),
  "tag value ≠, of an absent tag": needing(DELIVERED, [VALUE, NOT, "eu", "region"]),
  "tag value contains": needing(DELIVERED, [VALUE, HAS, "data", "team"]),
  "tag value lacks": needing(MISSED, [VALUE, LACKS, "base", "team"]),

  "and/or, with two of one type": {
    conditions: () => [condition(SEVERITY, NOT, 4), condition(SEVERITY, NOT, 5)],
    filter: { evaltype: 0 },
    expect: DELIVERED,
  },
  "or, with one that holds": needing(DELIVERED, [NAME, HAS, "no such text"], {
    filter: { evaltype: 2 },
  }),
  "a formula that holds": formula("A and (B or C)", DELIVERED),
  "a formula that fails": formula("(A and B) or (A and B and C)", MISSED),
  "a formula with not": {
    ...formula("A and not (B or C)", MISSED),
    says: /not \(tag name = 'team'\)/,
  },

  "a disabled action": { action: { status: 1 }, expect: ["not_sent", "action_disabled"] },
  "no action for this host": {
    action: null,
    expect: MISSED,
    says: /^No action is aimed at this problem/,
  },
  "an empty user group": { toEmptyGroup: true, expect: ["not_sent", "no_recipients"] },
  "closed by correlation": {
    tags: { correlate: "now" },
    expect: ["not_sent", "closed_by_correlation"],
  },

  "in maintenance": {
    maintenance: {},
    expect: ["pending", "suppressed"],
    says: /maintenance 'case \d+' until/,
  },
  "in maintenance, without pausing": {
    maintenance: {},
    action: { pause_suppressed: 0 },
    expect: DELIVERED,
  },
  "in maintenance for other tags": {
    maintenance: { tags: [{ tag: "team", value: "web" }] },
    tags: TAGS,
    expect: DELIVERED,
  },
  "in maintenance for its tag": {
    maintenance: { tags: [{ tag: "team", value: "data" }] },
    tags: TAGS,
    expect: ["pending", "suppressed"],
  },
  "one of two hosts in maintenance": {
    maintenance: {},
    twoHosts: true,
    readsBoth: true,
    expect: DELIVERED,
  },
  "resolved in maintenance": {
    maintenance: {},
    after: resolve,
    expect: ["not_sent", "suppressed"],
  },
  "resolved at once": { after: resolve, expect: DELIVERED },

  "step 3 is hours away": { operation: { from: 3 }, expect: ["pending", "escalation_pending"] },
  "step 2 has come": { ...lateStep, expect: DELIVERED },
  "resolved before step 2": {
    operation: { from: 2 },
    after: resolve,
    expect: ["not_sent", "resolved_before_step"],
  },
  "unacknowledged at step 2": { ...lateStep, operation: unacknowledged, expect: DELIVERED },
  "acknowledged before step 2": {
    ...lateStep,
    operation: unacknowledged,
    after: update({ action: 2 }),
    expect: ["not_sent", "operation_conditions_not_met"],
  },
  "suppressed by hand before step 2": {
    ...lateStep,
    since: "6.2",
    after: update({ action: 32, suppress_until: 0 }),
    expect: ["pending", "suppressed"],
  },
  "made a symptom before step 2": {
    ...lateStep,
    since: "6.4",
    after: (lab, ids) => update({ action: 256, cause_eventid: ids.firstEventid })(lab, ids),
    expect: ["pending", "symptom_paused"],
  },
  "its dependency fires before step 2": {
    ...lateStep,
    hasParent: true,
    after: fireParent,
    expect: ["pending", "dependency_firing"],
  },
  "its dependency fires behind a disabled trigger": {
    ...lateStep,
    hasParent: true,
    viaDisabled: true,
    after: fireParent,
    expect: ["pending", "dependency_firing"],
    says: /'Upstream is down' on \S+, which its trigger depends on indirectly/,
  },
  "its trigger is disabled before step 2": {
    ...lateStep,
    after: (lab, { triggerid }) => lab.rpc("trigger.update", { triggerid, status: 1 }),
    expect: ["not_sent", "escalation_cancelled"],
  },

  "named directly": { toUser: true, expect: DELIVERED },
  "a disabled user": { group: () => ({ users_status: 1 }), expect: ["not_sent", "user_disabled"] },
  "no rights": { rights: () => [], expect: ["not_sent", "no_host_permission"] },
  "rights on the parent group only": {
    subgroup: true,
    rights: (ids) => [[ids.groupid, READ]],
    expect: ["not_sent", "no_host_permission"],
  },
  "a denial on the host's other group": {
    alsoInOtherGroup: true,
    rights: (ids) => [
      [ids.groupid, READ],
      [ids.otherGroupid, DENY],
    ],
    expect: ["not_sent", "no_host_permission"],
    says: /denies user-\d+ host group 'Other'/,
  },
  "rights on one of two hosts": {
    twoHosts: true,
    expect: (lab) => (lab.atLeast("7.0") ? ["not_sent", "no_host_permission"] : DELIVERED),
  },
  "a Super admin without rights": { rights: () => [], user: { roleid: 3 }, expect: DELIVERED },
  "a tag filter that fits": filtering(DELIVERED, () => ({ tag: "team", value: "database" })),
  "a tag filter for another value": filtering(["not_sent", "tag_filtered"], () => ({
    tag: "team",
    value: "web",
  })),
  "a tag filter on another group": filtering(["not_sent", "tag_filtered"], (ids) => ({
    groupid: ids.otherGroupid,
  })),

  "no media": { media: [], expect: ["failed", "no_media"] },
  "no media of the operation's type": {
    only: "Phone",
    says: /no 'Phone' media is defined/,
    expect: ["failed", "no_media"],
  },
  "disabled media": { media: [{ active: 1 }], expect: ["not_sent", "media_disabled"] },
  "media for disasters": {
    media: [{ severity: 32 }],
    expect: ["not_sent", "severity_filtered"],
    says: /^Action 'case \d+' matched, but the 'Chat' media of user-\d+ accepts Disaster only, and this was High\.$/,
  },
  "media for another day": {
    media: [{ period: ANOTHER_DAY }],
    expect: ["not_sent", "outside_media_period"],
  },
  "media for another day, with repeats": {
    media: [{ period: "{$ANOTHER_DAY}" }],
    operation: { until: 0 },
    expect: ["pending", "outside_media_period"],
    says: /A repeat is due at/,
  },
  "media for these hours in the user's zone": {
    media: [{ period: hoursAround("Asia/Tokyo") }],
    user: { timezone: "Asia/Tokyo" },
    expect: DELIVERED,
  },
  "media for these hours in the server's zone only": {
    media: [{ period: hoursAround("UTC") }],
    user: { timezone: "Asia/Tokyo" },
    expect: ["not_sent", "outside_media_period"],
  },
  "media for other hours in the server's zone": {
    media: [{ period: hoursAround("Asia/Tokyo") }],
    expect: ["not_sent", "outside_media_period"],
  },
  "media with an undefined macro": {
    media: [{ period: "{$UNDEFINED}" }],
    expect: ["failed", "invalid_media_period"],
  },
  "a disabled media type": {
    media: [{ type: "Retired" }],
    expect: ["failed", "media_type_disabled"],
  },
  "no template": { media: [{ type: "Blank" }], expect: ["failed", "no_message_template"] },
  "no template, but a custom message": {
    media: [{ type: "Blank" }],
    operation: { custom: true },
    expect: DELIVERED,
  },
  "a transport that fails": {
    media: [{ type: "Broken" }],
    expect: ["failed", "delivery_failed"],
    says: /gateway refused/,
  },
  "a transport that is retrying": {
    media: [{ type: "Flaky" }],
    expect: ["pending", "delivery_pending"],
  },
  "one of two transports fails": {
    media: [{}, { type: "Broken" }],
    expect: ["partly_delivered", "delivery_failed"],
  },
  "one of two media is filtered": {
    media: [{}, { type: "Phone", severity: 32 }],
    expect: DELIVERED,
  },
  "a colleague is told": {
    media: [{ severity: 32 }],
    colleague: true,
    expect: ["partly_delivered", "severity_filtered"],
  },
  "two faults in a row": {
    media: [{ active: 1, severity: 32 }],
    expect: ["not_sent", "media_disabled", "severity_filtered"],
  },
  "a missed condition before media for disasters": needing(
    ["not_sent", "conditions_not_met", "severity_filtered"],
    [SEVERITY, AT_LEAST, 5],
    { media: [{ severity: 32 }] },
  ),
  "no media of a type that is disabled and has no template": {
    only: "Shelved",
    expect: ["failed", "no_media", "media_type_disabled", "no_message_template"],
  },
  "a disabled action that addresses nobody": {
    action: { status: 1 },
    toEmptyGroup: true,
    expect: ["not_sent", "action_disabled", "no_recipients"],
  },
  "everything in the way": {
    conditions: () => [condition(SEVERITY, AT_LEAST, 5)],
    action: { status: 1 },
    maintenance: {},
    rights: (ids) => [[ids.groupid, DENY]],
    group: (ids) => ({ users_status: 1, tag_filters: [{ groupid: ids.otherGroupid }] }),
    media: [{ type: "Shelved", active: 1, severity: 32, period: ANOTHER_DAY }],
    expect: ["not_sent", "action_disabled", "user_disabled", "no_host_permission", "tag_filtered"],
  },
  "step 3 is due to a manager with media for disasters": {
    toUser: true,
    manager: { media: [{ severity: 32 }] },
    expect: ["delivered", "severity_filtered"],
  },
};
