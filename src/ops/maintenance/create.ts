import { abridge, plural, some } from "../../core/collections.ts";
import { invalid } from "../../core/errors.ts";
import { flag, list, optional, text } from "../../core/params.ts";
import { MINUTE } from "../../domain/calendar.ts";
import { isSame, pin, type Target } from "../../domain/change.ts";
import {
  describeTime,
  oneTimePeriod,
  stretchedTo,
  wantedWindow,
} from "../../domain/maintenance-window.ts";
import { recurs } from "../../domain/periods.ts";
import { parseTag } from "../../domain/tags.ts";
import { formatDuration, rfc3339, type Window } from "../../domain/time.ts";
import { HOST_NAMES } from "../../zabbix/lookups.ts";
import { type Maintenance, readMaintenances } from "../../zabbix/maintenance.ts";
import { probe, requireWritable } from "../../zabbix/probes.ts";
import { exactGroups, exactHosts, hostTarget } from "../../zabbix/write-targets.ts";
import { defineWrite } from "../define.ts";
import { retime, timeChange, windowProbe } from "./plans.ts";

const LONGEST_NAME = 128;
/** Leaves room in a name for the length, the start and a counter. */
const LONGEST_STEM = 80;
const RETRY_SPAN = 15 * MINUTE;
const [TAG_EQUALS, TAG_CONTAINS] = ["0", "2"];

interface Shape {
  maintenance_type: string;
  description: string;
  hosts: { hostid: string }[];
  groups: { groupid: string }[];
  tags: Maintenance["tags"];
}

function problemTag(text: string): Shape["tags"][number] {
  const { tag, value } = parseTag(text);
  if (tag === "") throw invalid(`the tag '${text}' has no name`, "write name or name=value");
  return { tag, operator: value === undefined ? TAG_CONTAINS : TAG_EQUALS, value: value ?? "" };
}

/** Whether `window` is what the same request, made moments ago, left. */
function isRetryOf(window: Maintenance, shape: Shape, wanted: Window, now: number): boolean {
  const { maintenance_type, description, tags, timeperiods } = window;
  const [from, to] = [Number(window.active_since), Number(window.active_till)];
  const hosts = window.hosts.map(({ hostid }) => ({ hostid }));
  const groups = window.hostgroups.map(({ groupid }) => ({ groupid }));
  const isWhole = timeperiods.some(
    ({ start_date, period }) => Number(start_date) === from && Number(period) === to - from,
  );
  const isNear = (earlier: number, later: number): boolean =>
    earlier <= later && later - earlier <= RETRY_SPAN;
  return (
    isSame(shape, { maintenance_type, description, hosts, groups, tags }) &&
    isWhole &&
    !recurs(window) &&
    to > now &&
    isNear(from, wanted.from) &&
    isNear(to, wanted.to)
  );
}

/** An expired window keeps its name, so a taken one gets the start time, and then a counter. */
function freeName(given: string | undefined, dated: string, taken: Maintenance[]): string {
  const names = new Set(taken.map(({ name }) => name));
  let name = given !== undefined && !names.has(given) ? given : dated;
  for (let count = 2; names.has(name); count++) name = `${dated} #${count}`;
  return name;
}

export const maintenanceCreate = defineWrite({
  name: "maintenance.create",
  summary: "Silence hosts or groups for a while",
  details:
    "Takes exact names and * patterns. Repeating a request within 15 minutes reuses its window.",
  scope: "maintenance",
  hint: "hosts or groups; for, as 2h, or until",
  input: {
    hosts: optional(list("Exact names, or patterns such as web*")),
    groups: optional(list("Host groups, with their subgroups")),
    for: optional(text("Length, such as 2h")),
    until: optional(text("End, such as 18:00 or RFC 3339")),
    start_in: optional(text("Delay before the start (default none)")),
    start_at: optional(text("Start, such as 22:00 or RFC 3339")),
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
  },
  async plan(input, context) {
    const { zabbix, zone } = context;
    const named = [...(input.hosts ?? []), ...(input.groups ?? [])];
    if (named.length === 0)
      throw invalid(
        "maintenance.create needs 'hosts' or 'groups'",
        "name at least one host or group",
      );
    if (input.tags && input.no_data_collection)
      throw invalid(
        "tags work only while data is collected",
        "leave out either 'tags' or 'no_data_collection'",
      );
    // Bad times are refused before Zabbix is asked anything.
    wantedWindow(input, context.now, zone);
    const stem = [...(input.name ?? abridge(named))].slice(0, LONGEST_STEM).join("");
    const [hosts, groups, namesakes] = await Promise.all([
      exactHosts(zabbix, input.hosts ?? []),
      exactGroups(zabbix, input.groups ?? []),
      readMaintenances(context, { search: { name: stem }, startSearch: true }),
    ]);
    const { now } = context;
    const hostTargets = hosts.map(hostTarget);
    const groupTargets = groups.map(
      ({ groupid, name }): Target => ({ kind: "host group", id: groupid, name }),
    );
    await Promise.all([
      requireWritable(zabbix, "host", "hostid", hostTargets),
      requireWritable(zabbix, "hostgroup", "groupid", groupTargets),
    ]);

    const wanted = wantedWindow(input, now, zone);
    const length = formatDuration(wanted.length);
    const span = `${describeTime(wanted.from, zone)} to ${describeTime(wanted.to, zone)}`;
    const hostids = hosts.map(({ hostid }) => hostid);
    const covered = new Set([...hostids, ...groups.flatMap((group) => group.hostids)]).size;
    const shape: Shape = {
      maintenance_type: input.no_data_collection ? "1" : "0",
      description: input.description ?? "",
      hosts: hostids.map((hostid) => ({ hostid })),
      groups: groups.map(({ groupid }) => ({ groupid })),
      tags: input.tags?.map(problemTag) ?? [],
    };
    const twin = namesakes.find(
      (window) =>
        (window.name === input.name || window.name.startsWith(`${stem} (`)) &&
        isRetryOf(window, shape, wanted, now),
    );
    if (twin) {
      const end = Number(twin.active_till);
      const summary = `Keep maintenance "${twin.name}" until ${describeTime(wanted.to, zone)}`;
      const notes = ["The same request already made this window, so no second one is created."];
      return retime(
        context,
        twin,
        summary,
        stretchedTo(twin, end, wanted.to),
        [timeChange("until", end, wanted.to)],
        notes,
      );
    }

    const name = freeName(
      input.name,
      `${stem} (${length} from ${describeTime(wanted.from, "UTC")})`,
      namesakes,
    );
    const times = {
      active_since: wanted.from,
      active_till: wanted.to,
      timeperiods: [oneTimePeriod(wanted)],
    };
    const shown = {
      name,
      from: rfc3339(wanted.from),
      until: rfc3339(wanted.to),
      hosts: some(hosts.map(({ host }) => host)),
      groups: some(groups.map((group) => group.name)),
      tags: input.tags,
      data_collection: input.no_data_collection ? "stopped" : "continues",
      description: input.description,
    };
    const watch = windowProbe(name, { filter: { name } });
    const groupids = groups.map(({ groupid }) => groupid);
    return {
      summary: `Create maintenance for ${length} on ${hosts.length === 1 && covered === 1 ? hosts[0]?.host : plural(covered, "host")}, ${span}`,
      targets: [...hostTargets, ...groupTargets],
      changes: Object.entries(shown).flatMap(([field, after]) =>
        after ? { field, before: null, after } : [],
      ),
      impactCount: covered,
      notes: [
        input.name !== undefined &&
          name !== input.name &&
          `The name '${input.name}' is taken, so this window has a longer one.`,
        wanted.length < 5 * MINUTE && "Zabbix's shortest window is 5 minutes.",
        input.tags &&
          "Only problems with these tags are suppressed; the hosts' other problems still alert.",
        covered === 0 && "These groups hold no hosts now.",
      ],
      calls: [
        {
          method: "maintenance.create",
          params: { name, ...times, ...shape, tags: some(shape.tags) },
        },
      ],
      preconditions: [
        pin(watch, []),
        pin(probe("a host of this window", "host", { output: HOST_NAMES, hostids }), hosts),
        pin(
          probe("a group of this window", "hostgroup", { output: ["groupid", "name"], groupids }),
          groups,
        ),
      ],
      uselessAfter: wanted.to - (now - context.now),
      undo: { deletesCreated: "maintenance.delete", watch: [watch] },
    };
  },
});
