// Supposes that each enabled trigger fires, reading the estate in parts that fit the frontend's 128 MB.

import { chunks, indexBy, unique, uniqueBy } from "../../../core/collections.ts";
import { ENABLED } from "../../../domain/codes.ts";
import { withHostNames } from "../../../domain/macros.ts";
import type { Tag } from "../../../domain/tags.ts";
import { inChunks } from "../../../zabbix/bulk.ts";
import { completeRows, type Reader } from "../../../zabbix/client/reader.ts";
import type { Context } from "../../../zabbix/context.ts";
import type { Scope } from "../../../zabbix/lookups.ts";
import { TYPE } from "../model/conditions.ts";
import { distinguishingConditions, PATIENCE, type Supposed } from "../model/coverage.ts";
import type { EventFacts, Rules } from "../model/model.ts";
import { recipientsOf } from "../model/routes.ts";
import { maintenanceHolds } from "../model/suppression.ts";
import { readDependencyHolds } from "./dependency-holds.ts";
import { completeRules, readOutline } from "./rules.ts";
import {
  HOST_QUERY,
  hostMaker,
  needsLineage,
  ROWS_PER_REQUEST,
  readAncestry,
  readLineages,
  TRIGGER_ORIGIN,
  type TriggerOrigin,
} from "./subjects.ts";

const TAGS = { selectTags: ["tag", "value"] } as const;

type TriggerRow = TriggerOrigin &
  Record<"description" | "event_name" | "priority", string> & {
    hosts: { hostid: string }[];
    tags?: Tag[];
    functions?: { itemid: string }[];
  };
type ItemRow = {
  itemid: string;
  templateid: string;
  tags: Tag[];
  itemDiscovery?: { parent_itemid?: string };
};
type HostCount = { hostid: string; triggers: string };

export interface Estate {
  rules: Rules;
  triggers: Supposed[];
  /** The monitored hosts in scope. */
  hostids: string[];
}

/** Host ids in parts of about equal weight, since one host may have a thousand triggers and the next none. */
function partsOf(hosts: HostCount[]): string[][] {
  let weight = 0;
  const parts = Map.groupBy(hosts, ({ triggers }) => {
    weight += Number(triggers) + 1;
    return Math.floor(weight / ROWS_PER_REQUEST);
  });
  return [...parts.values()].map((part) => part.map(({ hostid }) => hostid));
}

/** An event also gets the tags of its trigger's items, and of the templates that those items come from. */
async function readItemTags(
  zabbix: Reader,
  triggers: TriggerRow[],
): Promise<(trigger: TriggerRow) => Pick<EventFacts, "tags" | "mayHaveMoreTags">> {
  const itemidsOf = ({ functions = [] }: TriggerRow): string[] =>
    functions.map(({ itemid }) => itemid);
  const query = {
    output: ["itemid", "templateid"],
    webitems: true,
    selectItemDiscovery: ["parent_itemid"],
    ...TAGS,
  };
  const parts = await Promise.all(
    chunks(unique(triggers.flatMap(itemidsOf)), ROWS_PER_REQUEST).map((itemids, index) =>
      zabbix.list<ItemRow>("item", { ...query, itemids }, { lane: `items ${index}` }),
    ),
  );
  const items = indexBy(
    parts.flat().map((item) => ({ ...item, prototypeid: item.itemDiscovery?.parent_itemid })),
    "itemid",
  );
  const [ancestryOf, templates] = await Promise.all([
    readAncestry(zabbix, "item", [...items.values()]),
    items.size > 0 ? zabbix.get("template", { output: ["templateid"], ...TAGS }) : [],
  ]);
  const templateTags = new Map(templates.map(({ templateid, tags }) => [templateid, tags]));
  return (trigger) => {
    const own = itemidsOf(trigger).flatMap((itemid) => items.get(itemid) ?? []);
    const ancestries = own.map(ancestryOf);
    const inherited = ancestries.flatMap(({ templateids }) =>
      templateids.flatMap((id) => templateTags.get(id) ?? []),
    );
    return {
      tags: [...own.flatMap(({ tags }) => tags), ...inherited],
      mayHaveMoreTags: ancestries.some(({ complete }) => !complete),
    };
  };
}

/** `at` is when they fire; without it they fire now, and triggers that are firing hold back their dependents. */
export async function readEstate(
  context: Context,
  scope: Promise<Scope>,
  minSeverity?: number,
  at?: number,
): Promise<Estate> {
  const { zabbix } = context;
  const clock = at ?? context.now;
  context.progress("Reading actions and hosts");
  const matching = { monitored: true, min_severity: minSeverity };
  const [outline, counted, dependencies] = await Promise.all([
    readOutline(context),
    scope.then((within) =>
      zabbix.list<HostCount>(
        "host",
        { output: ["hostid"], ...within, monitored_hosts: true, selectTriggers: "count" },
        { lane: "hosts" },
      ),
    ),
    at === undefined
      ? scope.then((within) => readDependencyHolds(context, { ...within, ...matching }))
      : undefined,
  ]);
  const enabled = outline.actions.filter(({ status }) => status === ENABLED);
  const [rules, maker] = await Promise.all([
    completeRules(
      zabbix,
      outline,
      unique(enabled.flatMap((action) => recipientsOf(action, outline.members))),
    ),
    hostMaker(context, outline, { from: clock, to: clock + PATIENCE }),
  ]);

  // Tags cost several times what the rest does, so they are read only if something looks at them.
  const needsTags =
    maker.testsTags ||
    distinguishingConditions(rules).some(
      ({ conditiontype }) => conditiontype === TYPE.tag || conditiontype === TYPE.tagValue,
    );
  const readHosts = (hostids: string[], lane?: string) =>
    zabbix.get("host", { ...HOST_QUERY, ...(needsTags && TAGS), hostids }, { lane });
  const triggerQuery = {
    output: ["triggerid", "description", "event_name", "priority", "templateid"],
    ...matching,
    selectHosts: ["hostid"],
    ...(needsLineage(outline.actions) && TRIGGER_ORIGIN),
    ...(needsTags && { ...TAGS, selectFunctions: ["itemid"] }),
  };
  const parts = await inChunks(
    context,
    "the hosts' triggers",
    partsOf(counted),
    1,
    async ([hostids = []], lane) => {
      const [hosts, triggers] = await Promise.all([
        readHosts(hostids, lane),
        zabbix.list<TriggerRow>("trigger", { ...triggerQuery, hostids }, { lane }),
      ]);
      return [{ hosts, triggers }];
    },
  );

  // A trigger of several hosts can come in two parts, and can reach outside the scope.
  const rows = uniqueBy(
    parts.flatMap(({ triggers }) => triggers),
    "triggerid",
  );
  const hostids = rows.flatMap(({ hosts }) => hosts.map(({ hostid }) => hostid));
  if (needsTags || needsLineage(outline.actions)) context.progress("Reading items and templates");
  const [hostRows, lineageOf, itemTagsOf] = await Promise.all([
    completeRows(
      "hostid",
      hostids,
      parts.flatMap(({ hosts }) => hosts),
      readHosts,
    ),
    readLineages(zabbix, rows, outline.actions),
    readItemTags(zabbix, rows),
  ]);
  const hostsById = new Map(
    hostRows.values().map((row) => [row.hostid, { row, host: maker.make(row) }]),
  );

  const triggers = rows.map((trigger): Supposed => {
    const own = trigger.hosts.flatMap(({ hostid }) => hostsById.get(hostid) ?? []);
    const hosts = own.map(({ host }) => host);
    const only = own.length === 1 ? own[0]?.row : undefined;
    const named = (text: string): string => (only ? withHostNames(text, only) : text);
    const { tags, mayHaveMoreTags } = itemTagsOf(trigger);
    const severity = Number(trigger.priority);
    const facts: EventFacts = {
      name: named(trigger.event_name || trigger.description),
      tags: [
        ...(trigger.tags ?? []),
        ...own.flatMap(({ row }) => (row as { tags?: Tag[] }).tags ?? []),
        ...tags,
      ].map(({ tag, value }) => ({
        tag: named(tag),
        value: named(value),
      })),
      ...{ severity, mayHaveMoreTags, hypothetical: true },
    };
    const dependency = dependencies?.get(trigger.triggerid);
    const holds = [
      ...(dependency ? [{ ...dependency, from: clock }] : []),
      ...maintenanceHolds(facts, hosts),
    ];
    const incident = {
      ...facts,
      clock,
      now: clock + PATIENCE,
      priority: severity,
      hosts,
      holds,
      lineage: lineageOf(trigger),
      acknowledgements: [],
    };
    return { triggerid: trigger.triggerid, incident };
  });
  return { rules, triggers, hostids: counted.map(({ hostid }) => hostid) };
}
