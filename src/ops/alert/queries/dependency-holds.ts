// Which triggers the server holds back because one that they depend on is firing. The API's
// `skipDependent` stops at a disabled trigger or host in the chain; the server goes on past it.
import { indexBy, unique } from "../../../core/collections.ts";
import { FIRING } from "../../../domain/codes.ts";
import { upstream } from "../../../domain/dependencies.ts";
import { allRows, rowsById } from "../../../zabbix/bulk.ts";
import type { Row } from "../../../zabbix/client/rows.ts";
import type { Context } from "../../../zabbix/context.ts";
import { walkLinks } from "../../../zabbix/walk.ts";
import type { Hold } from "../model/firing.ts";

const LINKS = { output: ["triggerid", "value"], selectDependencies: ["triggerid"] } as const;
const HOLDER = {
  output: ["triggerid", "description", "lastchange"],
  selectHosts: ["name"],
  expandDescription: true,
  monitored: true,
} as const;
const USUAL_ON_A_HOST = 300;
export const MANY_DEPENDENTS = 2000;
const UNSEEN = "a trigger that its trigger depends on, and that this token cannot read,";

type Link = Row<typeof LINKS>;

const parentsOf = (link: Link | undefined): string[] =>
  link?.dependencies.map(({ triggerid }) => triggerid) ?? [];

const holdBy = (by: string, from: number): Hold => ({
  checkpoint: "dependency",
  by,
  from,
  to: Number.POSITIVE_INFINITY,
  certain: true,
});

/** `holders` are the firing triggers above it, nearest first. */
function holdOn(link: Link, holders: Row<typeof HOLDER>[]): Hold | undefined {
  // The farthest is the one that the web UI shows.
  const root = holders.at(-1);
  if (!root) return undefined;
  const how = parentsOf(link).includes(root.triggerid) ? "" : " indirectly";
  const by = `'${root.description}' on ${root.hosts[0]?.name}, which its trigger depends on${how},`;
  return holdBy(by, Math.min(...holders.map(({ lastchange }) => Number(lastchange))));
}

/** Only Zabbix can tell a limited token that a trigger is held by one that it may not read. */
async function readUnheld({ zabbix }: Context, where: object): Promise<Set<string> | undefined> {
  if (await zabbix.seesEverything()) return undefined;
  const rows = await zabbix.get("trigger", {
    output: ["triggerid"],
    ...where,
    skipDependent: true,
  });
  return new Set(rows.map(({ triggerid }) => triggerid));
}

/** For each of `dependents` that has any, the firing triggers above it, nearest first. */
function firingAncestors(links: Map<string, Link>, dependents: Link[]): Map<string, string[]> {
  const found = new Map<string, string[]>();
  for (const { triggerid } of dependents) {
    const above = upstream(triggerid, (id) => parentsOf(links.get(id)));
    const firing = above.filter((id) => links.get(id)?.value === FIRING);
    if (firing.length > 0) found.set(triggerid, firing);
  }
  return found;
}

interface Hints {
  /** Where the chains mostly stay. */
  nearHosts?: string[];
  /** If the dependents are many, those below this severity are left out. */
  minSeverity?: Promise<number>;
}

async function readDependents(
  context: Context,
  dependent: object,
  { nearHosts, minSeverity }: Hints,
): Promise<Link[]> {
  const lane = nearHosts ? undefined : "triggers";
  const query = { ...LINKS, ...dependent, limit: MANY_DEPENDENTS };
  const first = await context.zabbix.get("trigger", query, { lane });
  if (first.length < MANY_DEPENDENTS) return first;
  const severe = { ...dependent, min_severity: await minSeverity };
  return allRows(context, "trigger", severe, LINKS, lane);
}

/** The holds on the triggers that match `where`. */
export async function readDependencyHolds(
  context: Context,
  where: object,
  hints: Hints,
): Promise<Map<string, Hold>> {
  const { nearHosts } = hints;
  const dependent = { ...where, dependent: true };
  const near = { ...LINKS, hostids: nearHosts, limit: USUAL_ON_A_HOST };
  const [dependents, unheld, nearby] = await Promise.all([
    readDependents(context, dependent, hints),
    readUnheld(context, dependent),
    nearHosts ? context.zabbix.get("trigger", near) : [],
  ]);
  const links = indexBy([...nearby, ...dependents], "triggerid");
  await walkLinks<"triggerid", Link>(dependents.flatMap(parentsOf), {
    key: "triggerid",
    known: links,
    read: (ids) => rowsById(context, "trigger", ids, LINKS),
    next: parentsOf,
  });
  const firingAbove = firingAncestors(links, dependents);
  const candidates = unique([...firingAbove.values()].flat());
  const holders = indexBy(await rowsById(context, "trigger", candidates, HOLDER), "triggerid");

  const holds = new Map<string, Hold>();
  for (const link of dependents) {
    const above = firingAbove.get(link.triggerid)?.flatMap((id) => holders.get(id) ?? []);
    const hold = above && holdOn(link, above);
    if (hold) holds.set(link.triggerid, hold);
    else if (unheld && !unheld.has(link.triggerid)) holds.set(link.triggerid, holdBy(UNSEEN, 0));
  }
  return holds;
}
