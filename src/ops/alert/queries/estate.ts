// Supposes that each enabled trigger fires. The first round reads the rules' outline and the ids in
// scope; the second reads no more of each trigger than those rules can tell apart.
import { unique } from "../../../core/collections.ts";
import { withHostNames } from "../../../domain/macros.ts";
import type { Tag } from "../../../domain/tags.ts";
import { inChunks, rowsById } from "../../../zabbix/bulk.ts";
import type { Context } from "../../../zabbix/context.ts";
import type { Scope } from "../../../zabbix/lookups.ts";
import type { Firing, Host } from "../model/firing.ts";
import { recipientsOf } from "../model/routes.ts";
import type { Rules } from "../model/rules.ts";
import { maintenanceHolds } from "../model/suppression.ts";
import { PATIENCE } from "../reasons/coverage.ts";
import {
  NO_ANCESTRY,
  ROWS_PER_REQUEST,
  readTriggerAncestry,
  TRIGGER_ORIGIN,
  type TriggerOrigin,
  testsAncestry,
} from "./ancestry.ts";
import { readDependencyHolds } from "./dependency-holds.ts";
import { readFaults } from "./faults.ts";
import { HOST_QUERY, type HostRow, readCalendar } from "./hosts.ts";
import { readInheritedTags, readItemTags, readTemplateTags, TAGS } from "./item-tags.ts";
import { completeRules, type Outline, readOutline } from "./rules.ts";

export interface Supposition {
  /** When they fire. Without it they fire now, and firing triggers hold back their dependents. */
  at?: number;
  minSeverity?: number;
}

export interface Estate {
  rules: Rules;
  firings: Firing[];
  /** The monitored hosts in scope. */
  hostids: string[];
}

type TriggerRow = TriggerOrigin &
  Record<"triggerid" | "description" | "event_name" | "priority", string> & {
    hosts: { hostid: string }[];
    tags?: Tag[];
  };
type TaggedHost = HostRow & { tags?: Tag[] };

/** The triggers, each with its ancestry and with every tag that does not come from a host. */
async function readTriggers(context: Context, scope: Scope, ids: string[], outline: Outline) {
  const { tagTests, actions } = outline;
  const query = {
    output: ["triggerid", "description", "event_name", "priority", "templateid"],
    selectHosts: ["hostid"],
    ...(tagTests.length > 0 && TAGS),
    ...((tagTests.length > 0 || testsAncestry(actions)) && TRIGGER_ORIGIN),
  };
  const [rows, itemTags, templateTags] = await Promise.all([
    inChunks(context, "triggers", ids, ROWS_PER_REQUEST, (triggerids, lane) =>
      context.zabbix.list<TriggerRow>("trigger", { ...query, triggerids }, { lane }),
    ),
    readItemTags(context, scope, tagTests),
    readTemplateTags(context, tagTests),
  ]);
  // A limited token may be shown no template, and then cannot know what tags they add.
  const mayInherit =
    templateTags.size > 0 || (tagTests.length > 0 && !(await context.zabbix.seesEverything()));
  const ancestryOf =
    mayInherit || testsAncestry(actions)
      ? await readTriggerAncestry(context, rows)
      : () => NO_ANCESTRY;
  const inheritedOf = await readInheritedTags(
    context,
    mayInherit ? rows : [],
    ancestryOf,
    templateTags,
  );
  return rows.map((row) => {
    const { tags, mayHaveMoreTags } = inheritedOf(row);
    return {
      ...row,
      ancestry: ancestryOf(row),
      tags: [...(row.tags ?? []), ...(itemTags.get(row.triggerid) ?? []), ...tags],
      mayHaveMoreTags,
    };
  });
}

type Trigger = Awaited<ReturnType<typeof readTriggers>>[number];

function supposedFiring(
  trigger: Trigger,
  own: { row: TaggedHost; host: Host }[],
  clock: number,
): Firing {
  const onlyHost = own.length === 1 ? own[0]?.row : undefined;
  const named = (text: string): string => (onlyHost ? withHostNames(text, onlyHost) : text);
  const tags = [...trigger.tags, ...own.flatMap(({ row }) => row.tags ?? [])];
  const severity = Number(trigger.priority);
  return {
    hypothetical: true,
    triggerid: trigger.triggerid,
    name: named(trigger.event_name || trigger.description),
    tags: tags.map(({ tag, value }) => ({ tag: named(tag), value: named(value) })),
    mayHaveMoreTags: trigger.mayHaveMoreTags,
    severity,
    priority: severity,
    clock,
    now: clock + PATIENCE,
    hosts: own.map(({ host }) => host),
    ancestry: trigger.ancestry,
    holds: [],
    acknowledgements: [],
  };
}

async function readIds({ zabbix }: Context, scope: Scope, matching: object) {
  const lane = scope.hostids ? undefined : "ids";
  const [hosts, triggers] = await Promise.all([
    zabbix.get("host", { output: ["hostid"], ...scope, monitored_hosts: true }, { lane }),
    zabbix.get("trigger", { output: ["triggerid"], ...matching }, { lane }),
  ]);
  return {
    hostids: hosts.map(({ hostid }) => hostid),
    triggerids: triggers.map(({ triggerid }) => triggerid),
  };
}

export async function readEstate(
  context: Context,
  scope: Scope,
  { at, minSeverity }: Supposition = {},
): Promise<Estate> {
  context.progress("Reading actions and hosts");
  // Unlike `monitored`, this keeps the triggers that a disabled item stops.
  const matching = { ...scope, active: true, min_severity: minSeverity };
  const isNow = at === undefined;
  const [subjects, dependencies, faultOf] = await Promise.all([
    readSubjects(context, scope, matching, at),
    isNow ? readDependencyHolds(context, matching) : undefined,
    context.optional("which triggers cannot fire", readFaults(context, scope, isNow)),
  ]);
  const { rules, hostids, clock, hosts, calendar } = subjects;
  const firings = subjects.triggers.map((trigger) => {
    const { triggerid } = trigger;
    const own = trigger.hosts.flatMap(({ hostid }) => hosts.get(hostid) ?? []);
    const firing = supposedFiring(trigger, own, clock);
    const dependency = dependencies?.get(triggerid);
    if (dependency) firing.holds.push({ ...dependency, from: clock });
    firing.holds.push(...maintenanceHolds(firing, firing.hosts, calendar.ofTrigger(triggerid)));
    firing.fault = faultOf?.(triggerid);
    return firing;
  });
  return { rules, hostids, firings };
}

async function readSubjects(context: Context, scope: Scope, matching: object, at?: number) {
  const [outline, { hostids, triggerids }] = await Promise.all([
    readOutline(context),
    readIds(context, scope, matching),
  ]);
  const clock = at ?? context.now;
  const hostQuery = { ...HOST_QUERY, ...(outline.tagTests.length > 0 && TAGS) };
  const readHosts = (ids: string[]): Promise<TaggedHost[]> =>
    rowsById(context, "host", ids, hostQuery) as Promise<TaggedHost[]>;
  const userids = unique(
    outline.actions.flatMap((action) => recipientsOf(action, outline.members)),
  );
  const [rules, calendar, inScope, triggers] = await Promise.all([
    completeRules(context, outline, userids),
    readCalendar(context, outline, { from: clock, to: clock + PATIENCE }),
    readHosts(hostids),
    readTriggers(context, scope, triggerids, outline),
  ]);
  // A trigger of several hosts can reach outside the scope.
  const used = new Set(triggers.flatMap(({ hosts }) => hosts.map(({ hostid }) => hostid)));
  const outside = await readHosts([...used.difference(new Set(hostids))]);
  const hosts = new Map(
    [...inScope, ...outside].map((row) => [row.hostid, { row, host: calendar.hostOf(row) }]),
  );
  return { rules, hostids, clock, triggers, hosts, calendar };
}
