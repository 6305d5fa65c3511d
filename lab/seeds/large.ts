import { join } from "node:path";
import type { Lab } from "../lab.ts";
import { PERMISSIONS, ROLE_IDS } from "../specs.ts";
import { until } from "../system.ts";

export interface Size {
  hosts: number;
  openProblems: number;
  resolvedProblems: number;
}

export const SIZES = {
  large: { hosts: 2000, openProblems: 3000, resolvedProblems: 5000 },
  huge: { hosts: 20_000, openProblems: 30_000, resolvedProblems: 50_000 },
} satisfies Record<string, Size>;

/** Names and counts that hold in both the large and the huge estate. */
export const LARGE = {
  /**
   * Has three open problems, values for all its 40 items, and a day of minute history on
   * `historyItem`.
   */
  host: "node-00001",
  historyItem: { key: "system.cpu.util", name: "CPU utilization", maximum: 99.5 },
  /** Has a week of trends on every host. */
  diskItem: { key: "vfs.fs.size[/,pused]", name: "/: Space utilization" },
  /**
   * A High problem of `host`. Its actions match, but every recipient's media takes Disaster only.
   */
  undeliveredProblem: "Most requests are failing",
  oldDisaster: { host: "node-00002", name: "RAID array has failed" },
  maintenance: { host: "node-00003", name: "Firmware upgrade" },
  /** Matches 100 hosts. */
  hostFragment: "node-001",
  group: "Sites/01",
  stockHost: "Zabbix server",
  sites: 20,
  /** The first so many hosts have values for all their items; the rest, for four. */
  fullHosts: 25,
  /** From node-00101 on. */
  unreachable: 12,
  actions: 100,
  users: 500,
};

export const numbered = <T>(count: number, make: (label: string, index: number) => T): T[] =>
  Array.from({ length: count }, (_, index) =>
    make(String(index + 1).padStart(String(count).length, "0"), index),
  );

const DISASTER_ONLY = 0b100000;

/** One team for each action, spread over the sites. `severities` is what their media take. */
export async function createAlerting(
  lab: Lab,
  sites: string[],
  { actions, users, severities }: Record<"actions" | "users" | "severities", number>,
): Promise<void> {
  const mediatypeid = await lab.createScriptMedia("Pager");
  const siteOf = (team: number): string | undefined => sites[team % sites.length];
  const teams = await lab.createAll(
    "usergroup",
    numbered(actions, (label, team) => ({
      name: `Team ${label}`,
      // LDAP users need no password, and hashing 500 of them would take half a minute.
      gui_access: 2,
      [lab.atLeast("6.2") ? "hostgroup_rights" : "rights"]: [
        { id: siteOf(team), permission: PERMISSIONS.read },
      ],
    })),
  );
  await lab.createAll(
    "user",
    numbered(users, (label, index) => ({
      username: `oncall-${label}`,
      roleid: ROLE_IDS.user,
      usrgrps: [{ usrgrpid: teams[index % teams.length] }],
      medias: [{ mediatypeid, sendto: `oncall-${label}`, severity: severities }],
    })),
  );
  await lab.createAll(
    "action",
    numbered(actions, (label, team) => ({
      name: `Page team ${label}`,
      eventsource: 0,
      esc_period: "1h",
      filter: { evaltype: 0, conditions: [{ conditiontype: 0, operator: 0, value: siteOf(team) }] },
      operations: [
        {
          operationtype: 0,
          opmessage: { default_msg: 1, mediatypeid },
          opmessage_grp: [{ usrgrpid: teams[team] }],
        },
      ],
    })),
  );
}

/** Has the stock host's items checked now, so that a benchmark does not meet it half filled. */
async function pollStockHost(lab: Lab): Promise<void> {
  const hostid = await lab.hostId(LARGE.stockHost);
  await lab.checkNow(hostid);
  const ping = `select 1 from history_uint join items using (itemid)
    where hostid = ${hostid} and key_ = 'agent.ping'`;
  await until(() => lab.sql(ping), "the stock host's first values");
}

const readSql = (file: string): Promise<string> => Bun.file(join(import.meta.dir, file)).text();

/**
 * Runs an SQL file of this folder, with `variables` as its `:names` and events.sql as `:events`.
 */
export async function runSeedSql(lab: Lab, file: string, variables: object): Promise<void> {
  const settings = Object.entries(variables).map(([name, value]) => `\\set ${name} ${value}\n`);
  const [text, events] = await Promise.all([readSql(file), readSql("events.sql")]);
  await lab.sql(settings.join("") + text.replace(/^:events$/m, events));
}

/**
 * The last steps of every large estate: its maintenance, the server and the stock host's values.
 */
export async function startLargeServer(lab: Lab): Promise<void> {
  const hostids = [await lab.hostId(LARGE.maintenance.host)];
  await lab.createMaintenance(LARGE.maintenance.name, { hostids });
  await lab.sql(
    "analyze users, users_groups, usrgrp, media, rights, actions, operations, conditions",
  );
  await lab.startDaemon("server");
  await pollStockHost(lab);
}

export async function seedLarge(lab: Lab, size: Size): Promise<void> {
  const sites = await lab.createAll(
    "hostgroup",
    numbered(LARGE.sites, (label) => ({ name: `Sites/${label}` })),
  );
  await lab.groupId("Sites");
  await runSeedSql(lab, "large.sql", {
    hosts: size.hosts,
    open_problems: size.openProblems,
    resolved_problems: size.resolvedProblems,
    sites: LARGE.sites,
    full_hosts: LARGE.fullHosts,
    unreachable: LARGE.unreachable,
    closed_port: lab.closedPort,
    since_7_0: lab.atLeast("7.0"),
  });
  await createAlerting(lab, sites, { ...LARGE, severities: DISASTER_ONLY });
  await startLargeServer(lab);
}
