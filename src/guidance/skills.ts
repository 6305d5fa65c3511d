// The one source of guidance for agents. A skill names operations, and whoever offers it spells them as commands or tools.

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

export const SKILLS: readonly Skill[] = [
  {
    name: "triage",
    title: "Triage what is broken",
    description:
      "Find what needs attention in Zabbix now. Use for 'what is broken', a handover or a pasted alert.",
    subject: {
      name: "focus",
      description: "A host group or a pasted alert; everything if left out",
    },
    steps: (run) => [
      `Given a pasted alert, start with ${run("resolve", { text: "TEXT" })} and go to step 3.`,
      `Run ${run("triage")}, with a group if one was named. It gathers problems into incidents, worst first. Read its blind spots too: a host that Zabbix cannot hear from raises nothing.`,
      `For that event, or the first of each top incident, run ${run("problems.get", { event: "EVENT" })}. The value that fired and the value now are different facts; report both.`,
      `If several began together, ${run("timeline", { event: "EVENT" })} shows what came first. Order in time is a hint, not a cause.`,
      "Report each incident in a line: what, where, since when, whether anyone has acknowledged it, and the next step. Say what is suppressed by maintenance, and what could not be seen.",
      `Only when asked to, acknowledge with ${run("events.acknowledge", { event: ["EVENT"], operations: ["ack", "message"], message: "TEXT" })}.`,
    ],
  },
  {
    name: "investigate-host",
    title: "Investigate a host",
    description:
      "Work out what is wrong with one host in Zabbix. Use when a host is slow, down or alerting.",
    subject: { name: "host", description: "A host's name or address" },
    steps: (run) => [
      `Run ${run("host.investigate", { host: "HOST" })} and start from its findings. If several hosts match, ask which is meant.`,
      `For each metric that a finding points to, run ${run("metrics.history", { host: "HOST", search: "ITEM", last: "24h" })}. Its summary covers the whole window; take the peak from there, not from the points.`,
      `Run ${run("timeline", { host: "HOST", last: "24h" })} to see what happened just before.`,
      `To tell whether it is this host alone, compare with ${run("metrics.top", { search: "ITEM", group: "GROUP" })}.`,
      "Report the likeliest cause with its values and times, apart from what is only a guess. A stale value says nothing about now, and unknown availability does not mean down.",
    ],
  },
  {
    name: "missing-alert",
    title: "Explain a missing alert",
    description:
      "Explain why a Zabbix notification did not arrive. Use for 'nobody was paged' or 'would we be told'.",
    subject: { name: "event", description: "An event id, or the host and roughly when" },
    steps: (run) => [
      `Find the event id with ${run("problems.list", { host: "HOST" })}, or ${run("timeline", { host: "HOST", last: "24h" })} if it has been resolved.`,
      `If there is no event, no trigger fired. Check ${run("triggers.list", { host: "HOST" })} for a disabled trigger, and ${run("host.investigate", { host: "HOST" })} for missing data.`,
      `Run ${run("alert.why", { event: "EVENT" })}, with a user if one person missed it. Report the verdict, then the first reason and its fix.`,
      "A verdict of delivered means that Zabbix handed the message over, so look at the receiving end. Unknown means that this token cannot see enough; do not guess past it.",
      `Run ${run("alert.coverage", { host: "HOST" })} to find other triggers with the same gap.`,
    ],
  },
  {
    name: "missing-data",
    title: "Explain missing data",
    description:
      "Explain why Zabbix has no fresh data for a host or item. Use for gaps in graphs or unsupported items.",
    subject: { name: "host", description: "A host's name or address, and the item if it is one" },
    steps: (run) => [
      `Run ${run("host.investigate", { host: "HOST" })}. Rule out a disabled host, and maintenance without data collection.`,
      `If everything is silent, run ${run("unreachable")}. Many hosts at once point to a proxy or the network, and one alone to its agent.`,
      `If only some items are, quote their recorded errors, and check ${run("metrics.latest", { host: "HOST", search: "ITEM" })}. An item that discards unchanged values can be old and healthy: go by \`stale\`, not by age.`,
      `Find when the data stopped with ${run("metrics.history", { host: "HOST", search: "ITEM", last: "7d" })}. A gap is not a zero.`,
      `Once the cause is fixed, and if asked to, poll again with ${run("items.recheck", { host: "HOST" })}.`,
    ],
  },
  {
    name: "maintenance",
    title: "Schedule maintenance",
    description: "Silence hosts in Zabbix for planned work, or extend or end a maintenance window.",
    subject: { name: "work", description: "Which hosts, from when and for how long" },
    steps: (run) => [
      "Settle the hosts, the start and the length. Ask for what is missing; never widen a pattern to make it match.",
      `Look for a window that already covers them with ${run("maintenance.list", { host: "HOST" })}.`,
      `Plan it with ${run("maintenance.create", { hosts: ["HOST"], for: "2h", description: "REASON" })}. Leave data collection on unless told otherwise.`,
      "Check the plan's hosts, and its start and end with their time zone, against what was asked. Then apply it, or hand it over, by the rule below.",
      `To lengthen a window, use ${run("maintenance.extend", { id: "ID", by: "1h" })}. To end it early, use ${run("maintenance.expire", { id: "ID" })}, which keeps its record.`,
      `Zabbix takes a minute or two to start a window. Confirm with ${run("host.status", { host: "HOST" })}.`,
    ],
  },
];
