// Which triggers the server holds back because one that they depend on is firing. The API's `skipDependent`
// stops at a disabled trigger or host in the chain; the server goes on past it, and so does this.

import { indexBy, unique } from "../../../core/collections.ts";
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
const UNSEEN = "a trigger that its trigger depends on, and that this token cannot read,";

type Link = Row<typeof LINKS>;

const parentsOf = (link: Link | undefined): string[] =>
  link?.dependencies.map(({ triggerid }) => triggerid) ?? [];

/** The hold on each trigger that matches `where` and has one. Chains mostly stay on the hosts in `nearHosts`. */
export async function readDependencyHolds(
  context: Context,
  where: object,
  nearHosts?: string[],
): Promise<Map<string, Hold>> {
  const { zabbix } = context;
  // Zabbix scans every trigger for `dependent`, so an estate is asked about once, and not part by part.
  const dependent = { ...where, dependent: true };
  const [dependents, free, near] = await Promise.all([
    allRows(context, "trigger", dependent, LINKS),
    zabbix.get("trigger", { output: ["triggerid"], ...dependent, skipDependent: true }),
    nearHosts
      ? zabbix.get("trigger", { ...LINKS, hostids: nearHosts, limit: USUAL_ON_A_HOST })
      : [],
  ]);
  const links = indexBy([...near, ...dependents], "triggerid");
  await walkLinks<"triggerid", Link>(dependents.flatMap(parentsOf), {
    key: "triggerid",
    known: links,
    read: (ids) => rowsById(context, "trigger", ids, LINKS),
    next: parentsOf,
  });
  const firingAbove = dependents.map((link) => ({
    link,
    firing: upstream(link.triggerid, (id) => parentsOf(links.get(id))).filter(
      (id) => links.get(id)?.value === "1",
    ),
  }));
  const candidates = unique(firingAbove.flatMap(({ firing }) => firing));
  const holders = indexBy(await rowsById(context, "trigger", candidates, HOLDER), "triggerid");
  const isFree = indexBy(free, "triggerid");

  const holds = new Map<string, Hold>();
  const hold = (by: string, from: number): Hold => ({
    checkpoint: "dependency",
    by,
    from,
    to: Number.POSITIVE_INFINITY,
    certain: true,
  });
  for (const { link, firing } of firingAbove) {
    const own = firing.flatMap((id) => holders.get(id) ?? []);
    // The farthest is the one that the web UI shows.
    const root = own.at(-1);
    if (root) {
      const how = parentsOf(link).includes(root.triggerid) ? "" : " indirectly";
      const by = `'${root.description}' on ${root.hosts[0]?.name}, which its trigger depends on${how},`;
      holds.set(
        link.triggerid,
        hold(by, Math.min(...own.map(({ lastchange }) => Number(lastchange)))),
      );
    } else if (!isFree.has(link.triggerid) && !(await zabbix.seesEverything()))
      holds.set(link.triggerid, hold(UNSEEN, 0));
  }
  return holds;
}
