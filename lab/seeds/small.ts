import type { Lab } from "../lab.ts";
import { until } from "../system.ts";
import type { TrapperValue } from "../trapper.ts";
import { configureSmall, KEYS, LINUX_HOSTS } from "./small-config.ts";

export const SMALL = {
  keys: KEYS,
  template: "Linux by trapper",
  proxy: "proxy-tallinn",
  maintenance: "Staging rebuild",
};

const HOUR = 60;
const DAY = 24 * HOUR;

/** A host, an item's key, a value and its age in minutes. */
type Reading = [host: string, key: string, value: number | string, age: number];

export const wave = (minute: number, middle: number, swing: number): number =>
  Number(
    (middle + swing * Math.sin(minute / 110) + (swing / 4) * Math.sin(minute * 1.7)).toFixed(2),
  );

const series = (
  host: string,
  key: string,
  span: number,
  step: number,
  at: (age: number) => number,
): Reading[] =>
  Array.from({ length: span / step }, (_, index) => {
    const age = span - (index + 1) * step;
    return [host, key, at(age), age];
  });

/** What goes wrong, or went wrong. An item that is here gets no healthy baseline. */
const STORIES: Reading[] = [
  // A five-minute spike 20 hours ago, and a disk that passed its 80% threshold four hours ago.
  ...series("web1", KEYS.cpu, DAY, 1, (age) =>
    Math.abs(age - 20 * HOUR) <= 2 ? 98.5 : wave(age, 32, 12),
  ),
  ...series("db1", KEYS.dataDisk, DAY, 5, (age) => Number((82 - age / 120).toFixed(2))),
  ["web2", KEYS.nginx, 0, 12],
  ["db2", KEYS.replicationLag, 740, 35],
  ["cache1", KEYS.cpu, 84, 2 * HOUR],
  ["backup1", KEYS.backupAge, 190_000, 3 * DAY],
  ["backup1", KEYS.backupResult, "failed: no space left on device", 3 * DAY],
  ["staging1", KEYS.rootDisk, 97, 5],
  ["legacy1", KEYS.rootDisk, 99, 9 * DAY],
  ...["web1", "web2", "web10"].map(
    (host, index): Reading => [host, KEYS.clockOffset, 75 + index, 6 * HOUR - index],
  ),
  // Six short outages.
  ...series("web10", KEYS.nginx, 3 * HOUR, 15, (age) => (age % 30 ? 0 : 1)),
  ["ap-riga-1", KEYS.ping, 0, 22],
  ["ap-riga-2", KEYS.ping, 0, 22],
  ["switch-riga", KEYS.traffic, 412_000_000, 22],
  ["switch-riga", KEYS.ping, 0, 21],
];

function baseline(): Reading[] {
  const told = new Set(STORIES.map(([host, key]) => host + key));
  const healthy = LINUX_HOSTS.flatMap(({ host }, index): Reading[] => [
    ...series(host, KEYS.cpu, HOUR, 5, (age) => wave(age + index * 70, 25, 10)),
    [host, KEYS.memory, (3 + index) * 2 ** 30, 0],
    [host, KEYS.uptime, (11 + index * 7) * 86_400, 0],
    [host, KEYS.clockOffset, 0.002, 0],
    [host, KEYS.rootDisk, 38 + index * 3, 0],
    [host, KEYS.dataDisk, 21 + index * 4, 0],
  ]);
  healthy.push(["web1", KEYS.nginx, 1, 0]);
  return healthy.filter(([host, key]) => !told.has(host + key));
}

/**
 * An estate of 17 hosts, with one of everything that an on-call engineer meets. docs/lab.md lists
 * it.
 */
export async function seedSmall(lab: Lab): Promise<void> {
  const now = Math.floor(Date.now() / 1000);
  const hosts = await configureSmall(lab);
  const trigger = (host: string, name: string): string => String(hosts[host]?.triggers[name]);
  const holds = (query: string, what: string): Promise<unknown> =>
    until(() => lab.sql(`select ${query}`), what);

  // Neither the API nor the trapper can say what a proxy or an active agent did in the past.
  const lastSeen = now - 47 * 60;
  await lab.sql(
    lab.atLeast("7.0")
      ? `update proxy_rtdata set lastaccess = ${lastSeen}`
      : `update hosts set lastaccess = ${lastSeen} where host = '${SMALL.proxy}'`,
  );
  await lab.sql(`insert into history_uint (itemid, clock, value)
    values (${hosts.queue1?.items[KEYS.queue]}, ${now - 3 * 3600}, 42)`);
  await lab.restartServer();
  await holds(
    "1 from hosts where host = 'staging1' and maintenance_status = 1",
    "the maintenance to begin",
  );

  const readings = [...STORIES, ...baseline()].sort((a, b) => b[3] - a[3]);
  const values = readings.map(
    ([host, key, value, age]): TrapperValue => ({ host, key, value, clock: now - age * 60 }),
  );
  await lab.send([
    ...values,
    { host: "db1", key: "pgsql.connections", value: "FATAL: too many clients already" },
  ]);
  await holds(
    `1 from (
      select itemid from history union all select itemid from history_uint
      union all select itemid from history_str
    ) stored join items using (itemid) where type = 2 having count(*) >= ${values.length}`,
    "the values to be stored",
  );

  // Added only now: a trigger raises nothing while one that it depends on is firing.
  const dependencies = [{ triggerid: trigger("switch-riga", "Switch is down") }];
  const dependents = ["ap-riga-1", "ap-riga-2"].map((host) =>
    trigger(host, "Unavailable by ICMP ping"),
  );
  await Promise.all(dependents.map((triggerid) => lab.problemOf(triggerid)));
  await lab.rpc(
    "trigger.update",
    dependents.map((triggerid) => ({ triggerid, dependencies })),
  );
  await lab.rpc("host.update", { hostid: hosts.legacy1?.hostid, status: 1 });
  const [filling] = await until(
    () => lab.rpc<{ eventid: string }[]>("problem.get", { hostids: hosts.db1?.hostid }),
    "db1's problem",
  );
  const message = "Archiving old orders; a bigger volume is on its way.";
  await lab.rpc("event.acknowledge", { eventids: filling?.eventid, action: 2 | 4, message });

  const paged = await lab.problemOf(trigger("web2", "Nginx is down"));
  await holds(`1 from alerts where eventid = ${paged} and status = 1`, "the page to be sent");
  await holds(
    `1 from interface where hostid = ${hosts.mail1?.hostid} and available = 2`,
    "mail1 to be unreachable",
  );
  const broken = trigger("cache1", "Available memory is low");
  await holds(`1 from triggers where triggerid = ${broken} and state = 1`, "the trigger to break");
  await holds("1 from event_suppress", "the problem in maintenance to be suppressed");
}
