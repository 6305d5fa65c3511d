// The one source of guidance for agents. A skill names operations, and whoever offers it spells
// them as commands or as tool calls.
import type { Suggest } from "../core/errors.ts";

export interface Skill {
  name: string;
  title: string;
  /** An agent chooses a skill by this alone. */
  description: string;
  /** What the skill works on; a prompt takes it as its argument. */
  subject: { name: string; description: string };
  steps(run: Suggest): string[];
}

const triage: Skill = {
  name: "triage",
  title: "Triage what is broken",
  description:
    "Find what needs attention in Zabbix now. Use for 'what is broken', a handover or a pasted alert.",
  subject: {
    name: "focus",
    description: "A host group or a pasted alert; everything if left out",
  },
  steps: (run) => [
    `Given a pasted alert, start with ${run("resolve", { text: "TEXT" })} and go to step 3. If it gives candidates and no certain match, ask which is meant.`,
    `Run ${run("triage")}, with a group if one was named. If it says that the Zabbix server is stopped, report that first: nothing else is current. Read its blind spots too, since what Zabbix cannot see raises nothing; ${run("report", { kind: "health" })} lists them all by cause.`,
    `For that event, or the first of each top incident, run ${run("problems.get", { event: "EVENT" })}. The value that fired and the value now are different facts; report both.`,
    `${run("metrics.changed", { event: "EVENT" })} shows what else moved, and ${run("timeline", { event: "EVENT" })} what came first. Order in time is a hint, not a cause.`,
    "Report each incident in a line: what, where, since when, whether anyone was told or has acknowledged it, and the next step. Say what is suppressed by maintenance, and what could not be seen.",
    `Only when asked to, acknowledge with ${run("events.acknowledge", { event: ["EVENT"], operations: ["ack", "message"], message: "TEXT" })}.`,
  ],
};

const investigateHost: Skill = {
  name: "investigate-host",
  title: "Investigate a host",
  description:
    "Work out what is wrong with one host in Zabbix. Use when a host is slow, down or alerting.",
  subject: { name: "host", description: "A host's name or address" },
  steps: (run) => [
    `Run ${run("host.investigate", { host: "HOST" })} and start from its findings. If several hosts match, ask which is meant.`,
    `Run ${run("metrics.changed", { host: "HOST", last: "1h" })} to see which of its metrics behave unusually.`,
    `For each metric that stands out, run ${run("metrics.history", { host: "HOST", search: "ITEM", last: "24h" })}. Its summary covers the whole window; take the peak from there, not from the points.`,
    `Run ${run("timeline", { host: "HOST", last: "24h" })} to see what happened just before.`,
    `To tell whether it is this host alone, compare with ${run("metrics.top", { search: "ITEM", group: "GROUP" })}.`,
    "Report the likeliest cause with its values and times, apart from what is only a guess. A stale value says nothing about now, and unknown availability does not mean down.",
  ],
};

const missingAlert: Skill = {
  name: "missing-alert",
  title: "Explain a missing alert",
  description:
    "Explain why a Zabbix trigger did not fire or a notification did not arrive. Use for 'nobody was paged' or 'would we be told'.",
  subject: { name: "event", description: "An event id, or the host and roughly when" },
  steps: (run) => [
    `Without an event id, run ${run("triggers.why", { host: "HOST", search: "METRIC", last: "24h" })}. If nothing fired, report its first reason and fix, and stop. If a trigger fired, it gives the event.`,
    `Run ${run("alert.why", { event: "EVENT" })}, with a user if one person missed it. Report the verdict, then the first reason and every part of its fix.`,
    "A verdict of delivered means that Zabbix handed the message over, so look at the receiving end. Unknown means that this token cannot see enough; do not guess past it.",
    `Run ${run("alert.coverage", { host: "HOST" })} to see who would be told next time, and which other triggers have the same gap.`,
    `If the threshold was the cause, try another on the past with ${run("triggers.backtest", { host: "HOST", search: "METRIC", macros: ["{$NAME}=VALUE"] })}.`,
  ],
};

const missingData: Skill = {
  name: "missing-data",
  title: "Explain missing data",
  description:
    "Explain why Zabbix has no fresh data for a host or item. Use for gaps in graphs or unsupported items.",
  subject: { name: "host", description: "A host's name or address, and the item if it is one" },
  steps: (run) => [
    `Run ${run("host.investigate", { host: "HOST" })}. It names the first broken link between the server and the item, with Zabbix's reason and the fix.`,
    `To see whether other hosts share the cause, run ${run("report", { kind: "health" })}. Many at once point to a proxy, a template or the network.`,
    `If nothing is broken, check ${run("metrics.latest", { host: "HOST", search: "ITEM" })}. An item that discards unchanged values can be old and healthy: go by \`stale\`, not by age.`,
    `Find when the data stopped with ${run("metrics.history", { host: "HOST", search: "ITEM", last: "7d" })}. A gap is not a zero.`,
    `Once the cause is fixed, and if asked to, poll again with ${run("items.recheck", { host: "HOST" })}.`,
  ],
};

const tuneTrigger: Skill = {
  name: "tune-trigger",
  title: "Quieten a noisy trigger",
  description:
    "Find and test a better threshold for a Zabbix trigger. Use for 'this keeps firing' or 'what is noisy'.",
  subject: { name: "trigger", description: "A host and a trigger; the noisiest if left out" },
  steps: (run) => [
    `If no trigger was named, find the noisiest with ${run("report", { kind: "noise" })}.`,
    `Run ${run("triggers.backtest", { host: "HOST", search: "TRIGGER", suggest: true })}. If the replay differs from what was recorded, or part of the window could not be replayed, say so before anything else.`,
    "Compare the candidates by the noise that each removes, the long problems that it still catches and how much later. Prefer one that misses no long problem.",
    `Before changing what several hosts share, check them all with ${run("triggers.backtest", { group: "GROUP", search: "TRIGGER", macros: ["{$NAME}=VALUE"] })}.`,
    `Only when asked to, plan the candidate's own command, such as ${run("thresholds.set", { host: "HOST", macro: "{$NAME}", value: "VALUE" })}. Report the plan's backtest with it.`,
  ],
};

const postMortem: Skill = {
  name: "post-mortem",
  title: "Write a post-mortem",
  description:
    "Reconstruct an incident from Zabbix, from the page to a written account. Use for 'what happened' after a problem.",
  subject: { name: "incident", description: "An event id, or the pasted page" },
  steps: (run) => [
    `Find the event with ${run("resolve", { text: "TEXT" })}, then run ${run("problems.get", { event: "EVENT" })} for what fired and when it ended.`,
    `Run ${run("metrics.changed", { event: "EVENT" })}, and order its rows by \`since\`. If nothing stands out, try the host's group or a longer window. It shows what changed, never the cause.`,
    `Run ${run("timeline", { event: "EVENT" })} for the other problems, who was notified, the notes and the configuration changes.`,
    `For the leading rows, see whether the behaviour is new with ${run("metrics.history", { host: "HOST", search: "ITEM", from: "START", to: "END", compare: "7d" })}.`,
    `If the page was late or missing, run ${run("alert.why", { event: "EVENT" })}. For a metric that moved earlier with no problem, run ${run("triggers.why", { host: "HOST", search: "ITEM", from: "START", to: "END" })}.`,
    "Write the impact and its length, the timeline in one zone, what changed and from what to what, what is not known (every warning), and the follow-ups. Keep facts apart from guesses.",
  ],
};

const maintenance: Skill = {
  name: "maintenance",
  title: "Schedule maintenance",
  description:
    "Silence hosts in Zabbix for planned work, once or on a schedule, or extend or end a maintenance window.",
  subject: { name: "work", description: "Which hosts, from when and for how long" },
  steps: (run) => [
    "Settle the hosts, the start and the length. Ask for what is missing; never widen a pattern to make it match.",
    `Look for a window that already covers them with ${run("maintenance.list", { host: "HOST" })}.`,
    `Plan it with ${run("maintenance.create", { hosts: ["HOST"], for: "2h", description: "REASON" })}, or on a schedule with ${run("maintenance.create", { groups: ["GROUP"], repeat: "tuesday", start_at: "02:00", for: "2h" })}. Leave data collection on unless told otherwise.`,
    "Check the plan's hosts, its times and their zone, and the open problems that it hides, against what was asked. Then apply it, or hand it over, by the rule below.",
    `To lengthen a window, use ${run("maintenance.extend", { id: "ID", by: "1h" })}. To end it early, use ${run("maintenance.expire", { id: "ID" })}, which keeps its record.`,
    `Zabbix takes a minute or two to start a window. Confirm with ${run("host.status", { host: "HOST" })}.`,
  ],
};

const manageHosts: Skill = {
  name: "manage-hosts",
  title: "Add and change hosts",
  description:
    "Add, copy, regroup, link, tag, move or disable hosts in Zabbix, or take such a change back.",
  subject: { name: "change", description: "Which hosts, and what should change" },
  steps: (run) => [
    `Find the exact names with ${run("host.list", { search: "TEXT" })}, ${run("groups.list")}, ${run("templates.list", { search: "TEXT" })} and ${run("proxies.list")}. No id is needed.`,
    `Add a host with ${run("host.create", { host: "HOST", address: "ADDRESS", groups: ["GROUP"], templates: ["TEMPLATE"] })}, or copy one with ${run("host.create", { host: "HOST", address: "ADDRESS", like: "OTHER" })}. For many, import a CSV whose columns have those names.`,
    `Change hosts with ${run("host.update", { hosts: ["HOST"], add_groups: ["GROUP"], link: ["TEMPLATE"] })}. To stop monitoring one and keep its history, use ${run("host.disable", { hosts: ["HOST"] })}.`,
    "Check the plan's hosts and notes against what was asked. Then apply it, or hand it over, by the rule below.",
    `After a few minutes, confirm with ${run("host.investigate", { host: "HOST" })} that data arrives.`,
    `To take a change back, find its plan with ${run("changes.list")} and use ${run("undo", { plan_id: "PLAN" })}.`,
  ],
};

export const SKILLS: readonly Skill[] = [
  triage,
  investigateHost,
  missingAlert,
  missingData,
  tuneTrigger,
  postMortem,
  maintenance,
  manageHosts,
];
