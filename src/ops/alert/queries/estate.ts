// Supposes that each enabled trigger of the monitored hosts fires.
import { unique } from "../../../core/collections.ts";
import { ENABLED } from "../../../domain/codes.ts";
import { withHostNames } from "../../../domain/macros.ts";
import type { Tag } from "../../../domain/tags.ts";
import { rowsById } from "../../../zabbix/bulk.ts";
import type { Context } from "../../../zabbix/context.ts";
import type { Scope } from "../../../zabbix/lookups.ts";
import type { Firing, Hold, Host } from "../model/firing.ts";
import { lowestSeverityTold } from "../model/reach.ts";
import { recipientsOf } from "../model/routes.ts";
import type { Rules } from "../model/rules.ts";
import { maintenanceHolds } from "../model/suppression.ts";
import { PATIENCE } from "../reasons/coverage.ts";
import { NO_ANCESTRY } from "./ancestry.ts";
import { readDependencyHolds } from "./dependency-holds.ts";
import { type Faults, faultsOf, readBreaks } from "./faults.ts";
import { type Calendar, HOST_QUERY, type HostRow, readCalendar } from "./hosts.ts";
import { TAGS } from "./item-tags.ts";
import { completeRules, type Outline, readOutline } from "./rules.ts";
import { type Example, readExample, type TriggerCounts } from "./trigger-counts.ts";
import { matching, readFirstIds, readTriggers, type Selection, type Trigger } from "./triggers.ts";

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
  exampleOf(firing: Firing): Promise<Example | undefined>;
}

type TaggedHost = HostRow & { tags?: Tag[] };

/** What keeps triggers from raising a problem at all. */
interface Hindrances {
  dependencies?: Map<string, Hold>;
  faults: Faults | null;
}

interface Stage extends Hindrances {
  clock: number;
  calendar: Calendar;
  hosts: Map<string, { row: TaggedHost; host: Host }>;
}

/** What is known of a trigger that was only counted. */
const countedTrigger = (hostid: string, level: number): Trigger => ({
  triggerid: "",
  description: "",
  event_name: "",
  templateid: "",
  priority: String(level),
  hosts: [{ hostid }],
  tags: [],
  mayHaveMoreTags: false,
  ancestry: NO_ANCESTRY,
});

function supposedFiring(trigger: Trigger, stage: Stage, count?: number): Firing {
  const { triggerid } = trigger;
  const { clock, calendar, faults } = stage;
  const own = trigger.hosts.flatMap(({ hostid }) => stage.hosts.get(hostid) ?? []);
  const onlyHost = own.length === 1 ? own[0]?.row : undefined;
  const named = (text: string): string =>
    onlyHost && text.includes("{") ? withHostNames(text, onlyHost) : text;
  const tags = [...trigger.tags, ...own.flatMap(({ row }) => row.tags ?? [])];
  const severity = Number(trigger.priority);
  const firing: Firing = {
    hypothetical: true,
    triggerid,
    count,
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
    fault: faults?.ofTrigger.get(triggerid) ?? faults?.ofAll,
    dependency: stage.dependencies?.get(triggerid),
  };
  firing.holds = maintenanceHolds(firing, firing.hosts, calendar.ofTrigger(triggerid));
  return firing;
}

/**
 * A firing for each listed trigger, and one for the rest of each host's triggers of each severity.
 */
function firingsOf(context: Context, triggers: Trigger[], counts: TriggerCounts, stage: Stage) {
  const listed = Map.groupBy(triggers, ({ hosts, priority }) => `${hosts[0]?.hostid} ${priority}`);
  const listedOn = (hostid: string, level: number): string[] =>
    listed.get(`${hostid} ${level}`)?.map(({ triggerid }) => triggerid) ?? [];
  const firings = triggers.map((trigger) => supposedFiring(trigger, stage));
  for (const [level, byHost] of counts) {
    for (const [hostid, count] of byHost) {
      const rest = count - listedOn(hostid, level).length;
      if (rest > 0) firings.push(supposedFiring(countedTrigger(hostid, level), stage, rest));
    }
  }
  async function exampleOf({ triggerid, name, count, hosts: [host], severity }: Firing) {
    const row = count && host && stage.hosts.get(host.hostid)?.row;
    return row
      ? readExample(context, row, severity, listedOn(row.hostid, severity))
      : { triggerid, name };
  }
  return { firings, exampleOf };
}

/** A dependency is named only where someone would otherwise be told. */
async function readDependencies(context: Context, selection: Selection, ruling: Promise<Rules>) {
  const minSeverity = ruling.then((rules) => lowestSeverityTold(rules, selection.minSeverity));
  // Leaving out templates and disabled hosts can take the database twenty times as long.
  const enabled = { ...matching(selection), active: undefined, filter: { status: ENABLED } };
  const [holds] = await Promise.all([
    readDependencyHolds(context, enabled, { minSeverity }),
    minSeverity,
  ]);
  return holds;
}

/** A failure is raised where the triggers' hindrances themselves are awaited. */
const idsIn = (reading: Promise<Map<string, unknown> | undefined>): Promise<string[]> =>
  reading.then(
    (byId) => [...(byId?.keys() ?? [])],
    () => [],
  );

function readRules(context: Context, outline: Outline): Promise<Rules> {
  const userids = outline.actions.flatMap((action) => recipientsOf(action, outline.members));
  return completeRules(context, outline, unique(userids));
}

async function readSubjects(
  context: Context,
  selection: Selection,
  { outlining, singular }: { outlining: Promise<Outline>; singular: Promise<string[]>[] },
  at?: number,
) {
  const [outline, monitored, first] = await Promise.all([
    outlining,
    context.zabbix.get("host", { output: ["hostid"], ...selection.scope, monitored_hosts: true }),
    readFirstIds(context, selection),
  ]);
  const clock = at ?? context.now;
  const hostids = monitored.map(({ hostid }) => hostid);
  const hostQuery = { ...HOST_QUERY, ...(outline.tagTests.length > 0 && TAGS) };
  const readHosts = (ids: string[]) =>
    rowsById(context, "host", ids, hostQuery) as Promise<TaggedHost[]>;
  const [calendar, inScope, { triggers, counts }] = await Promise.all([
    readCalendar(context, outline, { from: clock, to: clock + PATIENCE }),
    readHosts(hostids),
    readTriggers(context, selection, outline, { first, hostids, singular }),
  ]);
  // A trigger of several hosts can reach outside the scope.
  const used = new Set(triggers.flatMap(({ hosts }) => hosts.map(({ hostid }) => hostid)));
  const outside = await readHosts([...used.difference(new Set(hostids))]);
  const hosts = new Map(
    [...inScope, ...outside].map((row) => [row.hostid, { row, host: calendar.hostOf(row) }]),
  );
  return { hostids, triggers, counts, stage: { clock, hosts, calendar } };
}

export async function readEstate(
  context: Context,
  scope: Scope,
  { at, minSeverity }: Supposition = {},
): Promise<Estate> {
  context.progress("Reading actions and hosts");
  const selection = { scope, minSeverity };
  const outlining = readOutline(context);
  const ruling = outlining.then((outline) => readRules(context, outline));
  const isNow = at === undefined;
  const holding = isNow ? readDependencies(context, selection, ruling) : Promise.resolve(undefined);
  const breaking = context.optional(
    "which triggers cannot fire",
    readBreaks(context, scope, isNow),
  );
  const singular = [holding, breaking.then((breaks) => breaks?.ofTrigger)].map(idsIn);
  const [rules, dependencies, faults, { hostids, triggers, counts, stage }] = await Promise.all([
    ruling,
    holding,
    breaking.then((breaks) => breaks && faultsOf(context, breaks)),
    readSubjects(context, selection, { outlining, singular }, at),
  ]);
  const hindrances = { dependencies, faults };
  return { rules, hostids, ...firingsOf(context, triggers, counts, { ...stage, ...hindrances }) };
}
