// The templates that a trigger or an item comes from.
import { unique } from "../../../core/collections.ts";
import { NOT_INHERITED } from "../../../domain/codes.ts";
import { inChunks } from "../../../zabbix/bulk.ts";
import type { Context } from "../../../zabbix/context.ts";
import { TYPE } from "../model/conditions.ts";
import type { Ancestry } from "../model/firing.ts";
import type { Action } from "../model/rules.ts";
import { valuesOf } from "./rules.ts";

export const ROWS_PER_REQUEST = 4000;
export const NO_ANCESTRY: Ancestry = { ids: [], templateids: [], complete: true };
export const TRIGGER_ORIGIN = { selectTriggerDiscovery: ["parent_triggerid"] };

/** A trigger or item, with the template's one or the prototype that it was made from. */
interface Descendant {
  templateid: string;
  prototypeid?: string;
}

export interface TriggerOrigin {
  templateid: string;
  triggerDiscovery?: { parent_triggerid?: string };
}

type Link = Record<string, string> & { templateid: string; hosts?: { hostid: string }[] };

/** Adds `wanted` and all that they inherit from to `links`, in one round for each level. */
async function climb(
  context: Context,
  object: string,
  wanted: string[],
  links: Map<string, Link>,
  { isOnHosts = false } = {},
): Promise<void> {
  const ids = unique(wanted).filter((id) => id !== NOT_INHERITED && !links.has(id));
  if (ids.length === 0) return;
  const key = `${object.replace("prototype", "")}id`;
  const query = {
    output: [key, "templateid"],
    selectHosts: isOnHosts ? undefined : ["hostid"],
    webitems: object === "item" || undefined,
  };
  const rows = await inChunks(context, `${object}s`, ids, ROWS_PER_REQUEST, (part, lane) =>
    context.zabbix.list<Link>(object, { ...query, [`${key}s`]: part }, { lane }),
  );
  for (const row of rows) links.set(row[key] as string, row);
  const parentids = rows.map(({ templateid }) => templateid);
  await climb(context, object, parentids, links);
}

export async function readAncestry(
  context: Context,
  kind: "trigger" | "item",
  descendants: Descendant[],
): Promise<(descendant: Descendant) => Ancestry> {
  const links = new Map<string, Link>();
  const parentids = descendants.map(({ templateid }) => templateid);
  const prototypeids = descendants.flatMap(({ prototypeid }) => prototypeid ?? []);
  await Promise.all([
    climb(context, kind, parentids, links),
    climb(context, `${kind}prototype`, prototypeids, links, { isOnHosts: true }),
  ]);
  return ({ templateid, prototypeid }) => {
    const ids = [];
    let id = prototypeid ? links.get(prototypeid)?.templateid : templateid;
    for (; id && id !== NOT_INHERITED; id = links.get(id)?.templateid) ids.push(id);
    const templates = ids.flatMap((one) => links.get(one)?.hosts ?? []);
    return {
      ids,
      templateids: templates.map(({ hostid }) => hostid),
      complete: id === NOT_INHERITED,
    };
  };
}

export const testsAncestry = (actions: Action[]): boolean =>
  [TYPE.template, TYPE.trigger].some((type) => valuesOf(actions, type).length > 0);

export async function readTriggerAncestry(
  context: Context,
  triggers: TriggerOrigin[],
): Promise<(trigger: TriggerOrigin) => Ancestry> {
  const descendant = ({ templateid, triggerDiscovery }: TriggerOrigin): Descendant => ({
    templateid,
    prototypeid: triggerDiscovery?.parent_triggerid,
  });
  const ancestryOf = await readAncestry(context, "trigger", triggers.map(descendant));
  return (trigger) => ancestryOf(descendant(trigger));
}
