import type { Lab } from "../lab.ts";
import type { CreatedHost, HostSpec, ItemSpec, TemplateSpec, TriggerSpec } from "../specs.ts";

export const KEYS = {
  cpu: "system.cpu.util",
  memory: "vm.memory.size[available]",
  rootDisk: "vfs.fs.size[/,pused]",
  dataDisk: "vfs.fs.size[/data,pused]",
  uptime: "system.uptime",
  clockOffset: "system.time.offset",
  nginx: "net.tcp.service[http]",
  replicationLag: "pgsql.replication.lag",
  ping: "icmpping",
  traffic: "net.if.in[uplink]",
  backupAge: "backup.age",
  backupResult: "backup.result",
  queue: "queue.depth",
};

const UP_DOWN = { 0: "Down", 1: "Up" };

const disk = (key: string, path: string): { item: ItemSpec; trigger: TriggerSpec } => ({
  item: { key, name: `${path}: Space utilization`, units: "%", tags: { component: "storage" } },
  trigger: {
    name: `Disk space is low on ${path}`,
    expression: `last(//${key})>{$DISK.PUSED.MAX:"${path}"}`,
    severity: "average",
    opdata: "Used: {ITEM.LASTVALUE1}",
    tags: { scope: "capacity" },
  },
});
const disks = [disk(KEYS.rootDisk, "/"), disk(KEYS.dataDisk, "/data")];

const LINUX: TemplateSpec = {
  host: "Linux by trapper",
  macros: { "{$CPU.UTIL.MAX}": "90", "{$DISK.PUSED.MAX}": "90", '{$DISK.PUSED.MAX:"/data"}': "80" },
  items: [
    { key: KEYS.cpu, name: "CPU utilization", units: "%", tags: { component: "cpu" } },
    {
      key: KEYS.memory,
      name: "Available memory",
      units: "B",
      valueType: "unsigned",
      tags: { component: "memory" },
    },
    { key: KEYS.uptime, name: "System uptime", units: "uptime", valueType: "unsigned" },
    { key: KEYS.clockOffset, name: "Clock offset", units: "s" },
    ...disks.map(({ item }) => item),
  ],
  triggers: [
    {
      name: "High CPU utilization",
      expression: `last(//${KEYS.cpu})>{$CPU.UTIL.MAX}`,
      opdata: "Now: {ITEM.LASTVALUE1}",
      tags: { scope: "performance" },
    },
    {
      name: "System time is out of sync",
      expression: `last(//${KEYS.clockOffset})>60`,
      manual_close: 1,
    },
    ...disks.map(({ trigger }) => trigger),
  ],
};

const PING: ItemSpec = {
  key: KEYS.ping,
  name: "ICMP ping",
  valueType: "unsigned",
  valueMap: UP_DOWN,
};
const TRAFFIC: ItemSpec = {
  key: KEYS.traffic,
  name: "Uplink: Bits received",
  units: "bps",
  valueType: "unsigned",
};

const isDown = (name: string, key: string, severity: TriggerSpec["severity"]): TriggerSpec => ({
  name,
  expression: `last(//${key})=0`,
  severity,
  tags: { scope: "availability" },
});

const web = (host: string, site: string): HostSpec => ({
  host,
  groups: ["Web servers", site],
  tags: { service: "shop", env: "production" },
  items: [
    { key: KEYS.nginx, name: "Nginx: Service status", valueType: "unsigned", valueMap: UP_DOWN },
  ],
  triggers: [isDown("Nginx is down", KEYS.nginx, "high")],
});

export const LINUX_HOSTS: HostSpec[] = [
  { ...web("web1", "EU/Riga"), agent: "up" },
  web("web2", "EU/Riga"),
  web("web10", "EU/Frankfurt"),
  {
    host: "db1",
    name: "Orders database",
    groups: ["Databases", "EU/Riga"],
    tags: { service: "orders", env: "production" },
    agent: "up",
    items: [{ key: "pgsql.connections", name: "PostgreSQL: Connections", valueType: "unsigned" }],
  },
  {
    host: "db2",
    name: "Orders replica",
    groups: ["Databases", "EU/Frankfurt"],
    tags: { service: "orders", env: "production" },
    items: [{ key: KEYS.replicationLag, name: "PostgreSQL: Replication lag", units: "s" }],
    triggers: [
      {
        name: "Replication lag is over 5 minutes",
        expression: `last(//${KEYS.replicationLag})>300`,
        severity: "high",
        comments: "Check the WAL receiver on the replica, then the link to Riga.",
        tags: { scope: "availability" },
      },
    ],
  },
  {
    host: "cache1",
    groups: ["EU"],
    macros: { "{$CPU.UTIL.MAX}": "75" },
    // Nothing defines this macro, so Zabbix cannot evaluate the trigger.
    triggers: [
      {
        name: "Available memory is low",
        expression: `last(//${KEYS.memory})<{$MEMORY.AVAILABLE.MIN}`,
        severity: "high",
      },
    ],
  },
  { host: "staging1", groups: ["Staging"], tags: { env: "staging" } },
  { host: "legacy1", groups: ["US"] },
  {
    host: "queue1",
    groups: ["US"],
    // An active check that no agent serves: it goes silent without an error.
    items: [{ key: KEYS.queue, name: "Queue depth", valueType: "unsigned", type: 7, delay: "1m" }],
  },
];

const OTHER_HOSTS: HostSpec[] = [
  {
    host: "backup1",
    groups: ["EU"],
    items: [
      { key: KEYS.backupAge, name: "Age of the last backup", units: "s", valueType: "unsigned" },
      { key: KEYS.backupResult, name: "Result of the last backup", valueType: "character" },
    ],
    triggers: [
      {
        name: "No backup for two days",
        expression: `last(//${KEYS.backupAge})>2d`,
        severity: "information",
      },
    ],
  },
  { host: "mail1", groups: ["US"], agent: "down" },
  {
    host: "switch-riga",
    groups: ["Network", "EU/Riga"],
    items: [PING, TRAFFIC],
    triggers: [isDown("Switch is down", KEYS.ping, "disaster")],
  },
  ...["ap-riga-1", "ap-riga-2"].map((host) => ({
    host,
    groups: ["Network", "EU/Riga"],
    items: [PING],
    triggers: [isDown("Unavailable by ICMP ping", KEYS.ping, "average")],
  })),
];

/** One action reaches its recipient; the other's only recipient takes nothing below Disaster. */
async function createAlerting(lab: Lab): Promise<void> {
  const mediatypeid = await lab.createScriptMedia("Pager");
  const teams = [
    {
      username: "web-oncall",
      group: "Web servers",
      action: "Page the web team",
      severity: 0b111111,
    },
    {
      username: "dba-oncall",
      group: "Databases",
      action: "Page the database team",
      severity: 0b100000,
    },
  ];
  for (const { username, group, action, severity } of teams) {
    const medias = [{ mediatypeid, sendto: username, severity }];
    const { userid } = await lab.createUser({ username, rights: { [group]: "read" }, medias });
    const inGroup = { conditiontype: 0, operator: 0, value: await lab.groupId(group) };
    const highOrWorse = { conditiontype: 4, operator: 5, value: "4" };
    await lab.create("action", {
      name: action,
      eventsource: 0,
      esc_period: "1h",
      filter: { evaltype: 0, conditions: [inGroup, highOrWorse] },
      operations: [
        {
          operationtype: 0,
          opmessage: { default_msg: 1, mediatypeid },
          opmessage_usr: [{ userid }],
        },
      ],
    });
  }
}

/** Creates the small estate's configuration and returns its hosts by name. */
export async function configureSmall(lab: Lab): Promise<Record<string, CreatedHost>> {
  const templates = [(await lab.createTemplate(LINUX)).hostid];
  const proxyid = await lab.createProxy("proxy-tallinn");
  const specs: HostSpec[] = [
    ...LINUX_HOSTS.map((spec) => ({ ...spec, templates })),
    ...OTHER_HOSTS,
    ...["pos-tallinn-1", "pos-tallinn-2"].map(
      (host): HostSpec => ({ host, groups: ["EU/Tallinn"], agent: "down", proxyid }),
    ),
  ];
  const hosts: Record<string, CreatedHost> = {};
  for (const spec of specs) hosts[spec.host] = await lab.createHost(spec);
  await createAlerting(lab);
  await lab.createMaintenance("Staging rebuild", { groupids: [await lab.groupId("Staging")] });
  return hosts;
}
