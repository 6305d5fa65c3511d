// Where the faulty host of a case is ranked: by the model alone, or by the product on a real Zabbix.
import type { Lab } from "../../lab/index.ts";
import { chunks, unique } from "../../src/core/collections.ts";
import { compareKeys } from "../../src/core/paging.ts";
import { DAY } from "../../src/domain/calendar.ts";
import { FLOAT } from "../../src/domain/values.ts";
import { changeOf, rankOf } from "../../src/ops/metrics/model/change.ts";
import type { Case } from "./cases.ts";

const ROWS_PER_INSERT = 20_000;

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

/** Makes a group with a host for each service, and stores the values as if they ended yesterday. */
export async function placeByProduct(lab: Lab, ask: Ask, incident: Case): Promise<number> {
  const { series, baseline, window, faulty } = incident;
  const group = `case-${crypto.randomUUID()}`;
  const shift = Math.floor(Date.now() / 1000) - DAY - window.to;
  const services = new Map<string, string>();
  const rows: string[] = [];
  for (const [service, own] of Map.groupBy(series, ({ host }) => host)) {
    const host = `${group}-${services.size}`;
    services.set(host, service);
    const specs = own.map(({ name }, index) => ({ key: `metric${index}`, name }));
    const { items } = await lab.createHost({ host, groups: [group], items: specs });
    for (const [index, { points }] of own.entries()) {
      const itemid = items[`metric${index}`];
      for (const { clock, value } of points) rows.push(`(${itemid}, ${clock + shift}, ${value})`);
    }
  }
  for (const part of chunks(rows, ROWS_PER_INSERT))
    await lab.sql(`insert into history (itemid, clock, value) values ${part.join()}`);

  const found = await ask([
    ...["metrics", "changed", "--group", group, "--limit", "100"],
    ...["--from", `${window.from + shift}`, "--to", `${window.to + shift}`],
    ...["--baseline", `${window.from - baseline.from}s`],
  ]);
  return placeAmong(
    found.map(({ host }) => services.get(host) ?? host),
    faulty,
  );
}
