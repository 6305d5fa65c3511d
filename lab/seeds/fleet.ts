// A second large estate, of another shape: official templates, discovered items, proxies, alerts
// and a full audit log. Its hosts, groups and maintenance have the names in LARGE.
import type { Lab } from "../lab.ts";
import { configureFleet, FLEET, reportAsProxy } from "./fleet-config.ts";
import { createAlerting, LARGE, numbered, runSeedSql, SIZES, startLargeServer } from "./large.ts";

const AVERAGE_AND_WORSE = 0b111000;
const HOUR = 3600;
const DAY = 24 * HOUR;

const now = (): number => Math.floor(Date.now() / 1000);

/** Has every proxy report. One that is silent for a minute counts as offline. */
export async function greetFleet(lab: Lab): Promise<void> {
  for (const proxy of FLEET.proxies) await reportAsProxy(lab, proxy);
}

/** Gives every item a new value, since nothing is really polled. */
export async function refreshFleet(lab: Lab): Promise<void> {
  const insert = (table: string, valueType: number, value: string): string => `
    insert into ${table} (itemid, clock, value) select itemid, ${now()}, ${value}
    from lab_level where value_type = ${valueType} on conflict do nothing;`;
  await lab.sql(
    insert("history", 0, "level") +
      insert("history_str", 1, "'unchanged'") +
      insert("history_uint", 3, "level") +
      insert("history_text", 4, "'unchanged'"),
  );
  await greetFleet(lab);
}

/** One-minute values and their trends, for the items that `where` selects from `lab_level`. */
function seriesSql(where: string, seconds: { history: number; trends: number }): string {
  const minute = now() - (now() % 60);
  const hour = now() - (now() % HOUR);
  const swing = "case when level > 1 then level / 10 else 0 end";
  const wave = "0.7 * sin(clock / 5400.0::float + n) + 0.3 * sin(clock::float * itemid)";
  const value = `level + ${swing} * (${wave})`;
  const statements = Object.entries({ "": 0, _uint: 3 }).map(
    ([suffix, valueType]) => `
    insert into history${suffix} (itemid, clock, value) select itemid, clock, ${value}
    from lab_level, generate_series(${minute - seconds.history}, ${minute}, 60) clock
    where value_type = ${valueType} and ${where} on conflict do nothing;
    insert into trends${suffix} (itemid, clock, num, value_min, value_avg, value_max)
    select itemid, clock, 60, level - ${swing}, level, level + ${swing}
    from lab_level, generate_series(${hour - seconds.trends}, ${hour - HOUR}, ${HOUR}) clock
    where value_type = ${valueType} and ${where} on conflict do nothing;`,
  );
  return `${statements.join("")} analyze history, history_uint, trends, trends_uint;`;
}

/** A week of one-minute CPU values on the first `hosts` hosts. Two million rows for 200. */
export const addCpuHistory = (lab: Lab, hosts: number): Promise<unknown> =>
  lab.sql(
    seriesSql(`n <= ${hosts} and key_ = 'system.cpu.util'`, { history: 7 * DAY, trends: 7 * DAY }),
  );

/** Three hours of values and a week of trends for every numeric item of the first `hosts` hosts. */
export const addItemHistory = (lab: Lab, hosts: number): Promise<unknown> =>
  lab.sql(seriesSql(`n <= ${hosts}`, { history: 3 * HOUR, trends: 7 * DAY }));

export async function seedFleet(lab: Lab): Promise<void> {
  const isFromImage = (await lab.sql("select 1 from proxy limit 1")).length > 0;
  if (!isFromImage) {
    await configureFleet(lab);
    await lab.saveImage();
  }
  const sites = await Promise.all(numbered(LARGE.sites, (label) => lab.groupId(`Sites/${label}`)));
  await createAlerting(lab, sites, { actions: 17, users: 51, severities: AVERAGE_AND_WORSE });
  await runSeedSql(lab, "fleet.sql", {
    open_problems: SIZES.large.openProblems,
    resolved_problems: SIZES.large.resolvedProblems,
    unreachable: LARGE.unreachable,
  });
  await Promise.all([addCpuHistory(lab, LARGE.fullHosts), startLargeServer(lab)]);
  await refreshFleet(lab);
}
