// Where the faulty host of a case is ranked: by the model alone, or by the product on a real Zabbix.
import type { Lab } from "../../lab/index.ts";
import { unique } from "../../src/core/collections.ts";
import { compareKeys } from "../../src/core/paging.ts";
import { DAY } from "../../src/domain/calendar.ts";
import { FLOAT } from "../../src/domain/values.ts";
import { changeOf, rankOf } from "../../src/ops/metrics/model/change.ts";
import type { Case } from "./cases.ts";

/** From 1, or Infinity if the host is not reported at all. */
const placeAmong = (hosts: string[], faulty = ""): number =>
  unique(hosts).indexOf(faulty) + 1 || Infinity;

export function placeByModel({ series, baseline, window, faulty }: Case): number {
  const changed = series.flatMap(({ host, name, points }) => {
    const change = changeOf({ key_: name, units: "", value_type: FLOAT }, points, baseline, window);
    return change ? { host, order: rankOf(change) } : [];
  });
  const ranked = changed.sort((a, b) => compareKeys(a.order, b.order));
  return placeAmong(
    ranked.map(({ host }) => host),
    faulty,
  );
}

type Ask = (args: string[]) => Promise<{ host: string }[]>;

const TRAPPER = 2;

/** A host for each service of some cases, and an item for each of its metrics. */
async function createServices(lab: Lab, group: string, cases: Case[]) {
  const all = cases.flatMap(({ series }) => series);
  const services = unique(all.map(({ host }) => host));
  const groups = [{ groupid: await lab.groupId(group) }];
  const hostNames = services.map((_, index) => `${group}-${index}`);
  const hostids = await lab.createAll(
    "host",
    hostNames.map((host) => ({ host, groups })),
  );
  const metrics = [...new Map(all.map((one) => [`${one.host} ${one.name}`, one]))];
  const itemids = await lab.createAll(
    "item",
    metrics.map(([, { host, name }], index) => ({
      ...{ hostid: hostids[services.indexOf(host)], name, key_: `metric${index}` },
      ...{ type: TRAPPER, value_type: FLOAT },
    })),
  );
  return {
    itemidOf: new Map(metrics.map(([label], index) => [label, itemids[index]])),
    serviceOf: new Map(hostNames.map((host, index) => [host, services[index] as string])),
  };
}

/** Stores each case in turn as if it had ended yesterday, and asks what changed. */
export async function placesByProduct(lab: Lab, ask: Ask, cases: Case[]): Promise<number[]> {
  const group = `cases-${crypto.randomUUID()}`;
  const { itemidOf, serviceOf } = await createServices(lab, group, cases);
  const places: number[] = [];
  for (const { series, baseline, window, faulty } of cases) {
    const shift = Math.floor(Date.now() / 1000) - DAY - window.to;
    const rows = series.flatMap(({ host, name, points }) => {
      const itemid = itemidOf.get(`${host} ${name}`);
      return points.map(({ clock, value }) => `(${itemid}, ${clock + shift}, ${value})`);
    });
    await lab.sql(
      `delete from history where itemid in (${[...itemidOf.values()]});
       insert into history (itemid, clock, value) values ${rows.join()};`,
    );
    const found = await ask([
      ...["metrics", "changed", "--group", group, "--limit", "100"],
      ...["--from", `${window.from + shift}`, "--to", `${window.to + shift}`],
      ...["--baseline", `${window.from - baseline.from}s`],
    ]);
    places.push(
      placeAmong(
        found.map(({ host }) => serviceOf.get(host) ?? host),
        faulty,
      ),
    );
  }
  return places;
}
