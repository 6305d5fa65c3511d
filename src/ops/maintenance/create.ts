import { abridge, plural, some } from "../../core/collections.ts";
import { invalid } from "../../core/errors.ts";
import { flag, list, optional, text } from "../../core/params.ts";
import {
  type ApiCall,
  type Draft,
  isSame,
  NOTHING_TO_UNDO,
  type Precondition,
  pick,
  pin,
  type Target,
} from "../../domain/change.ts";
import { NO_DATA_COLLECTION } from "../../domain/codes.ts";
import { describeTime, stretchedTo } from "../../domain/maintenance-window.ts";
import { parseTag } from "../../domain/tags.ts";
import { foresee } from "../../gate/assess.ts";
import { readWindows } from "../../gate/effects/silence.ts";
import type { Context } from "../../zabbix/context.ts";
import { HOST_NAMES, type HostRef } from "../../zabbix/lookups.ts";
import { type Maintenance, TAG_OPERATOR } from "../../zabbix/maintenance.ts";
import { probe, requireWritable } from "../../zabbix/probes.ts";
import {
  type CoveredGroup,
  exactGroups,
  exactHosts,
  hostTarget,
} from "../../zabbix/write-targets.ts";
import { defineWrite } from "../define.ts";
import { type Timing, type TimingInput, timingOf } from "./model/timing.ts";
import { retime, targetOf, timeChange, windowProbe } from "./window.ts";

const LONGEST_NAME = 128;
/** Leaves room in a name for its times and a counter. */
const LONGEST_STEM = 80;
const LONGEST_UNCOUNTED = LONGEST_NAME - " #999".length;
const DATA_COLLECTION = "0";

interface Request extends TimingInput {
  hosts?: string[];
  groups?: string[];
  name?: string;
  description?: string;
  tags?: string[];
  no_data_collection?: boolean;
}

interface Covered {
  hosts: HostRef[];
  groups: CoveredGroup[];
  targets: Target[];
}

const cut = (name: string, length: number): string => [...name].slice(0, length).join("");

/** A tag without a value stands for any value, as every text contains the empty one. */
function problemTag(typed: string): Maintenance["tags"][number] {
  const { tag, value } = parseTag(typed);
  const operator = value === undefined ? TAG_OPERATOR.contains : TAG_OPERATOR.equals;
  return { tag, operator, value: value ?? "" };
}

/** All that a window holds but its name and its times. */
const shapeOf = (request: Request, { hosts, groups }: Covered) => ({
  maintenance_type: request.no_data_collection ? NO_DATA_COLLECTION : DATA_COLLECTION,
  description: request.description ?? "",
  hosts: hosts.map(({ hostid }) => ({ hostid })),
  groups: groups.map(({ groupid }) => ({ groupid })),
  tags: request.tags?.map(problemTag) ?? [],
});

const hasShape = (window: Maintenance, shape: ReturnType<typeof shapeOf>): boolean =>
  !window.triggers?.length &&
  !window.event_names?.length &&
  isSame(shape, {
    ...pick(window, ["maintenance_type", "description"]),
    hosts: window.hosts.map(({ hostid }) => ({ hostid })),
    groups: window.hostgroups.map(({ groupid }) => ({ groupid })),
    tags: window.tags.map(({ tag, operator, value }) => ({ tag, operator, value })),
  });

/** An expired window keeps its name, so a taken one gets its times, and then a counter. */
function freeName(given: string | undefined, timed: string, taken: Maintenance[]): string {
  const names = new Set(taken.map(({ name }) => name));
  let name = given !== undefined && !names.has(given) ? given : timed;
  for (let count = 2; names.has(name); count++) name = `${timed} #${count}`;
  return name;
}

function creating(name: string, request: Request, covered: Covered, timing: Timing): ApiCall {
  const shape = shapeOf(request, covered);
  const { range, schedule } = timing;
  const times = {
    active_since: range.from,
    active_till: range.to,
    timeperiods: schedule.timeperiods,
  };
  return {
    method: "maintenance.create",
    params: { name, ...times, ...shape, tags: some(shape.tags) },
  };
}

async function findCovered(context: Context, request: Request, timing: Timing): Promise<Covered> {
  const { zabbix } = context;
  const [hosts, groups] = await Promise.all([
    exactHosts(zabbix, request.hosts ?? []),
    exactGroups(zabbix, request.groups ?? []),
  ]);
  const hostTargets = hosts.map(hostTarget);
  const groupTargets = groups.map(({ groupid, name }) => ({
    kind: "host group",
    id: groupid,
    name,
  }));
  const covered = { hosts, groups, targets: [...hostTargets, ...groupTargets] };
  foresee(context, [creating(timing.label, request, covered, timing)]);
  await Promise.all([
    requireWritable(zabbix, "host", "hostid", hostTargets),
    requireWritable(zabbix, "hostgroup", "groupid", groupTargets),
  ]);
  return covered;
}

function stillNamedSo({ hosts, groups }: Covered): Precondition[] {
  const hostQuery = { output: HOST_NAMES, hostids: hosts.map(({ hostid }) => hostid) };
  const groupQuery = {
    output: ["groupid", "name"],
    groupids: groups.map(({ groupid }) => groupid),
  };
  return [
    pin(probe("a host of this window", "host", hostQuery), hosts),
    pin(probe("a group of this window", "hostgroup", groupQuery), groups),
  ];
}

async function reuse(
  context: Context,
  twin: Maintenance,
  request: Request,
  timing: Timing,
): Promise<Draft> {
  const [oldEnd, end] = [Number(twin.active_till), timing.range.to];
  const summary = `Keep maintenance "${twin.name}" until ${describeTime(end, context.zone)}`;
  const notes = ["The same request already made this window, so no second one is created."];
  if (request.repeat === undefined) {
    const changes = [timeChange("until", oldEnd, end)];
    return retime(context, twin, stretchedTo(twin, oldEnd, end), { summary, changes, notes });
  }
  const nothing = { changes: [], calls: [], preconditions: [], undo: NOTHING_TO_UNDO };
  return { summary, notes, targets: [targetOf(twin)], ...nothing };
}

function creation(name: string, request: Request, covered: Covered, timing: Timing): Draft {
  const { hosts, groups, targets } = covered;
  const inGroups = groups.flatMap(({ hostids }) => hostids);
  const count = new Set([...hosts.map(({ hostid }) => hostid), ...inGroups]).size;
  const shown = {
    name,
    ...timing.shown,
    hosts: some(hosts.map((host) => host.name)),
    groups: some(groups.map((group) => group.name)),
    tags: request.tags,
    data_collection: request.no_data_collection ? "stopped" : "continues",
    description: request.description,
  };
  const watch = windowProbe(name, { filter: { name } });
  const isRenamed = request.name !== undefined && name !== request.name;
  return {
    summary: timing.summary((count === 1 && hosts[0]?.name) || plural(count, "host")),
    targets,
    changes: Object.entries(shown).flatMap(([field, after]) =>
      after ? { field, before: null, after } : [],
    ),
    impactCount: count,
    notes: [
      isRenamed && `The name '${request.name}' is taken, so this window has a longer one.`,
      ...timing.notes,
      request.tags &&
        "Only problems with these tags are suppressed; the hosts' other problems still alert.",
      count === 0 && "These groups hold no hosts now.",
    ],
    calls: [creating(name, request, covered, timing)],
    preconditions: [pin(watch, []), ...stillNamedSo(covered)],
    uselessAfter: timing.range.to,
    undo: { deletesCreated: "maintenance.delete", watch: [watch] },
  };
}

async function planCreation(request: Request, context: Context): Promise<Draft> {
  const named = [...(request.hosts ?? []), ...(request.groups ?? [])];
  if (named.length === 0)
    throw invalid(
      "maintenance.create needs 'hosts' or 'groups'",
      "name at least one host or group",
    );
  if (request.tags && request.no_data_collection)
    throw invalid(
      "tags work only while data is collected",
      "leave out either 'tags' or 'no_data_collection'",
    );
  const timing = timingOf(request, context);
  const stem = cut(request.name ?? abridge(named), LONGEST_STEM);
  const [covered, namesakes] = await Promise.all([
    findCovered(context, request, timing),
    readWindows(context.zabbix, { search: { name: stem }, startSearch: true }),
  ]);
  const twin = namesakes.find(
    (window) =>
      (window.name === request.name || window.name.startsWith(`${stem} (`)) &&
      hasShape(window, shapeOf(request, covered)) &&
      timing.isRetryOf(window),
  );
  if (twin) return reuse(context, twin, request, timing);
  const timed = cut(`${stem} (${timing.label})`, LONGEST_UNCOUNTED);
  return creation(freeName(request.name, timed, namesakes), request, covered, timing);
}

export const maintenanceCreate = defineWrite({
  name: "maintenance.create",
  summary: "Silence hosts or groups, once or on a schedule",
  details:
    "Takes exact names and * patterns. Repeating a request within 15 minutes reuses its window.",
  scope: "maintenance",
  hint: "hosts or groups; for, as 2h, or until; repeat, as mon-fri or second sunday, with start_at",
  input: {
    hosts: optional(list("Exact names, or patterns such as web*")),
    groups: optional(list("Host groups, with their subgroups")),
    for: optional(text("Length, such as 2h")),
    until: optional(text("End, such as 18:00 or RFC 3339")),
    start_in: optional(text("Delay before the start (default none)")),
    start_at: optional(text("Start, such as 22:00 or RFC 3339")),
    repeat: optional(text("daily, tuesday, mon-fri, second sunday, last friday or day 15", 200)),
    ends: optional(text("The last day on which it repeats (default: a year from its start)")),
    name: optional(text("The window's name", LONGEST_NAME)),
    description: optional(text("Why")),
    tags: optional(list("Suppress only problems with these tags: name or name=value")),
    no_data_collection: flag("Also stop collecting data"),
  },
  positional: ["hosts"],
  examples: {
    "Two hours, from now": { hosts: ["web1"], for: "2h" },
    "A group, tonight": {
      groups: ["Databases"],
      start_at: "22:00",
      until: "02:00",
      description: "Minor upgrade",
    },
    "Patch night": {
      groups: ["Web servers"],
      repeat: "second sunday",
      start_at: "02:00",
      for: "2h",
    },
  },
  plan: planCreation,
});
