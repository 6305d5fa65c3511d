// The fleet's hosts: made through the API from official templates, and filled by real discovery.
// That takes minutes, so the result is saved. Raise FLEET_IMAGE's number with any change here.
import { chunks } from "../../src/core/collections.ts";
import { portsOf } from "../driver.ts";
import type { Lab } from "../lab.ts";
import { until } from "../system.ts";
import { TEMPLATES } from "../templates.ts";
import { askTrapper } from "../trapper.ts";
import { LARGE, numbered } from "./large.ts";

export const FLEET_IMAGE = "fleet-1";

export const FLEET = {
  hosts: 2048,
  diskItem: { key: "vfs.fs.dependent.size[/,pused]", name: "FS [/]: Space: Used, in %" },
  proxies: numbered(8, (label) => `proxy-${label}`),
};

const HOSTS_PER_CALL = 32;

interface Kind {
  group: string;
  templates: string[];
  interface: "agent" | "snmp";
  /** What each discovery rule finds, by its key. */
  found: Record<string, object[]>;
}

const filesystem = (fsname: string): object => ({ fsname, fstype: "ext4" });

const LINUX: Kind = {
  group: "Linux servers",
  templates: [TEMPLATES.linux],
  interface: "agent",
  found: {
    "vfs.fs.dependent.discovery": [filesystem("/")],
    "net.if.discovery": [{ "{#IFNAME}": "eth0" }],
  },
};

const WEB: Kind = { ...LINUX, group: "Web servers", templates: [TEMPLATES.linux, TEMPLATES.nginx] };

const DATABASE: Kind = {
  ...LINUX,
  group: "Databases",
  found: {
    ...LINUX.found,
    "vfs.fs.dependent.discovery": ["/", "/data"].map(filesystem),
    "vfs.dev.discovery": [{ "{#DEVNAME}": "sda", "{#DEVTYPE}": "disk" }],
  },
};

const WINDOWS: Kind = {
  group: "Windows servers",
  templates: [TEMPLATES.windows],
  interface: "agent",
  found: {
    "vfs.fs.dependent.discovery": [
      { fsname: "C:", fstype: "NTFS", fsdrivetype: "fixed", fslabel: "System" },
    ],
  },
};

const NETWORK: Kind = {
  group: "Network",
  templates: [TEMPLATES.network],
  interface: "snmp",
  found: {
    "net.if.discovery": numbered(4, (port) => ({
      "{#SNMPINDEX}": port,
      "{#IFNAME}": `Gi0/${port}`,
      "{#IFDESCR}": `GigabitEthernet0/${port}`,
      "{#IFALIAS}": "uplink",
      "{#IFTYPE}": "6",
      "{#IFADMINSTATUS}": "1",
      "{#IFOPERSTATUS}": "1",
    })),
  },
};

function kindOf(number: number): Kind {
  if (number > 1792) return NETWORK;
  if (number > 1536) return WINDOWS;
  if (number % 6 === 0) return WEB;
  return number % 6 === 1 ? DATABASE : LINUX;
}

const numberOf = (host: string): number => Number(host.replace("node-", ""));

/** Reports to the server as one of the fleet's proxies, none of which really runs. */
export async function reportAsProxy(lab: Lab, proxy: string, data: object = {}): Promise<void> {
  const session = crypto.randomUUID().replaceAll("-", "");
  const request = { request: "proxy data", host: proxy, version: `${lab.version}.0`, session };
  await askTrapper({ host: "127.0.0.1", port: portsOf(lab.site).trapper }, { ...request, ...data });
}

async function hostFields(lab: Lab, number: number, proxyids: string[]): Promise<object> {
  const kind = kindOf(number);
  const site = (number - 1) % LARGE.sites;
  const groups = [`Sites/${String(site + 1).padStart(2, "0")}`, kind.group];
  const groupids = await Promise.all(groups.map((name) => lab.groupId(name)));
  const templateids = await Promise.all(kind.templates.map((name) => lab.templateId(name)));
  const host = `node-${String(number).padStart(5, "0")}`;
  return {
    host,
    groups: groupids.map((groupid) => ({ groupid })),
    templates: templateids.map((templateid) => ({ templateid })),
    interfaces: [{ ...lab.interfaceTo(kind.interface, "down"), dns: `${host}.example.com` }],
    tags: [{ tag: "env", value: number % 10 === 0 ? "staging" : "production" }],
    macros: number % 7 === 0 ? [{ macro: "{$CPU.UTIL.CRIT}", value: "95" }] : [],
    ...lab.behindProxy(String(proxyids[site % proxyids.length])),
  };
}

async function discover(lab: Lab): Promise<void> {
  const rules = await lab.sql(`
    select proxy.name, host, itemid, key_ from items join hosts using (hostid)
    join proxy using (proxyid) where items.flags = 1`);
  const values = rules.flatMap(([proxy = "", host = "", itemid, key = ""]) => {
    const found = kindOf(numberOf(host)).found[key];
    return found ? [{ proxy, itemid: Number(itemid), value: JSON.stringify(found) }] : [];
  });
  const clock = Math.floor(Date.now() / 1000);
  for (const [proxy, own] of Map.groupBy(values, ({ proxy }) => proxy)) {
    const history = own.map(({ itemid, value }, at) => ({
      id: at + 1,
      itemid,
      value,
      clock,
      ns: 0,
    }));
    await reportAsProxy(lab, proxy, { "history data": history });
  }
  const isDone = async (): Promise<boolean> => {
    await Bun.sleep(5000);
    const [[count] = []] = await lab.sql(`
      select count(distinct rule.parent_itemid) from item_discovery found
      join item_discovery rule on rule.itemid = found.parent_itemid`);
    // The planner needs to know how the tables have grown.
    await lab.sql("analyze items, item_discovery, triggers, trigger_discovery, functions");
    return Number(count) >= values.length;
  };
  await until(isDone, "discovery to finish", 60 * 60_000);
}

export async function configureFleet(lab: Lab): Promise<void> {
  console.error(`lab: creating ${FLEET.hosts} hosts through the API, once. It takes minutes.`);
  await lab.groupId("Sites");
  const proxyids = await Promise.all(FLEET.proxies.map((name) => lab.createProxy(name)));
  const numbers = numbered(FLEET.hosts, Number);
  for (const [index, some] of chunks(numbers, HOSTS_PER_CALL).entries()) {
    const hosts = await Promise.all(some.map((number) => hostFields(lab, number, proxyids)));
    await lab.createAll("host", hosts);
    if (index % 16 === 1) await lab.sql("analyze");
  }
  await lab.sql("analyze");
  await lab.startDaemon("server");
  await discover(lab);
  await lab.stopDaemon("server");
  // The audit log is spread over three weeks, ending a week ago.
  await lab.sql(`
    update auditlog set clock = clock - 7 * 86400 - abs(hashtext(recordsetid)) % (21 * 86400);
    truncate changelog;
    vacuum (full, analyze) auditlog;
    vacuum analyze;`);
}
