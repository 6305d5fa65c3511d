import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Connection, type StandIn } from "./connection.ts";
import { PROXY_NAME } from "./driver.ts";
import { createHost, createTemplate } from "./hosts.ts";
import { stopLab } from "./records.ts";
import {
  type CreatedHost,
  type CreatedUser,
  type HostSpec,
  ITEM_TYPES,
  PERMISSIONS,
  ROLE_IDS,
  type Row,
  type TemplateSpec,
  type UserSpec,
} from "./specs.ts";
import { until } from "./system.ts";

const { agent, simple, internal, calculated, http, snmp } = ITEM_TYPES;
const POLLED_TYPES = [agent, simple, internal, calculated, http, snmp];
const PROTOTYPE = 2;
const CHECK_NOW = 6;
const INTERFACE_TYPES = { agent: 1, snmp: 2 };

/** A running Zabbix, with ways to fill it that are the same on every version. */
export class Lab extends Connection {
  private readonly knownIds = new Map<string, Promise<string>>();
  private lastCreate: Promise<unknown> = Promise.resolve();

  stop(): Promise<void> {
    return stopLab(this.site);
  }

  /** The same lab, with its API reached through a stand-in. */
  behind(standIn: StandIn): Lab {
    return new Lab(this.driver, this.site, this.token, standIn);
  }

  /** Calls `OBJECT.create` for several objects and returns their ids. */
  async createAll(object: string, list: object[]): Promise<string[]> {
    if (list.length === 0) return [];
    // One at a time: on a new database, Zabbix's id allocation fails when two calls race.
    const created = this.lastCreate.then(() =>
      this.rpc<Record<string, string[]>>(`${object}.create`, list),
    );
    this.lastCreate = created.catch(() => {});
    return Object.values(await created).flatMap((ids) => ids.map(String));
  }

  async create(object: string, fields: object): Promise<string> {
    return String((await this.createAll(object, [fields]))[0]);
  }

  /** The id of a group, which is created if need be. */
  groupId(name: string, object = "hostgroup"): Promise<string> {
    const findOrCreate = async (): Promise<string> => {
      const [found] = await this.rpc<Row[]>(`${object}.get`, {
        output: ["groupid"],
        filter: { name },
      });
      return found?.groupid ?? this.create(object, { name });
    };
    return this.knownIds.getOrInsertComputed(`${object} ${name}`, findOrCreate);
  }

  async hostId(host: string): Promise<string> {
    const [found] = await this.rpc<Row[]>("host.get", { output: ["hostid"], filter: { host } });
    if (!found?.hostid) throw new Error(`The lab has no host ${host}.`);
    return found.hostid;
  }

  /** The id of a template, whatever the case of its name. */
  templateId(name: string): Promise<string> {
    return this.knownIds.getOrInsertComputed(`template ${name}`, async () => {
      const query = { output: ["templateid", "host"], search: { host: name } };
      const found = await this.rpc<Row[]>("template.get", query);
      const template = found.find(({ host }) => host?.toLowerCase() === name.toLowerCase());
      if (!template) throw new Error(`The lab has no template ${name}. Does it need allTemplates?`);
      return String(template.templateid);
    });
  }

  /** Macros that aim the official Nginx templates at the lab's own web server. */
  nginxMacros(): Record<string, string> {
    const { dns, port } = this.driver.addressOf(this.site, "web");
    return {
      "{$NGINX.STUB_STATUS.HOST}": dns || "127.0.0.1",
      "{$NGINX.STUB_STATUS.PORT}": `${port}`,
    };
  }

  /** The fields of a host's interface to one of the lab's agents, or to its closed port. */
  interfaceTo(target: "agent" | "snmp", state: "up" | "down"): object {
    const { dns, port } =
      state === "up"
        ? this.driver.addressOf(this.site, target)
        : { dns: "", port: this.closedPort };
    const address = { useip: dns ? 0 : 1, ip: "127.0.0.1", dns, port: `${port}` };
    const details = target === "snmp" && { details: { version: 2, community: "public" } };
    return { type: INTERFACE_TYPES[target], main: 1, ...address, ...details };
  }

  /** The fields of a host that is monitored through a proxy. */
  behindProxy(proxyid: string): object {
    return this.atLeast("7.0") ? { monitored_by: 1, proxyid } : { proxy_hostid: proxyid };
  }

  createHost(spec: HostSpec): Promise<CreatedHost> {
    return createHost(this, spec);
  }

  /** The result's `hostid` is the template's id. */
  createTemplate(spec: TemplateSpec): Promise<CreatedHost> {
    return createTemplate(this, spec);
  }

  /** A user in a group of their own, named `USERNAME group`, with an API token. */
  async createUser({
    type = "user",
    rights = {},
    group,
    ...fields
  }: UserSpec): Promise<CreatedUser> {
    const granted = await Promise.all(
      Object.entries(rights).map(async ([name, right]) => ({
        id: await this.groupId(name),
        permission: PERMISSIONS[right],
      })),
    );
    const usrgrpid = await this.create("usergroup", {
      name: `${fields.username} group`,
      [this.atLeast("6.2") ? "hostgroup_rights" : "rights"]: granted,
      ...group,
    });
    const defaults = {
      passwd: crypto.randomUUID(),
      roleid: ROLE_IDS[type],
      usrgrps: [{ usrgrpid }],
    };
    const userid = await this.create("user", { ...defaults, ...fields });
    return { userid, usrgrpid, token: await this.createToken(userid) };
  }

  async createToken(userid: string, fields: object = {}): Promise<string> {
    const tokenid = await this.create("token", {
      name: `lab ${crypto.randomUUID()}`,
      userid,
      ...fields,
    });
    const [generated] = await this.rpc<Row[]>("token.generate", [tokenid]);
    return String(generated?.token);
  }

  /** An active proxy that never connects. */
  createProxy(name: string): Promise<string> {
    return this.create(
      "proxy",
      this.atLeast("7.0") ? { name, operating_mode: 0 } : { host: name, status: 5 },
    );
  }

  /** Registers and starts the lab's real, active proxy, and returns its id once it has reported. */
  async createLiveProxy(): Promise<string> {
    const filter = { [this.atLeast("7.0") ? "name" : "host"]: PROXY_NAME };
    const [known] = await this.rpc<Row[]>("proxy.get", { filter, output: ["proxyid"] });
    const proxyid = known?.proxyid ?? (await this.createProxy(PROXY_NAME));
    await this.reloadConfig();
    await this.startDaemon("proxy");
    const hasReported = async (): Promise<boolean> => {
      const [proxy] = await this.rpc<Row[]>("proxy.get", {
        proxyids: proxyid,
        output: ["lastaccess"],
      });
      return Number(proxy?.lastaccess) > 0;
    };
    await until(hasReported, "the proxy to report");
    return proxyid;
  }

  /**
   * Has a host's polled items and discovery rules checked now, without waiting for their interval.
   * What discovery finds needs a second call.
   */
  async checkNow(hostid: string): Promise<void> {
    await this.reloadConfig();
    const polled = await this.sql(`select itemid from items
      where hostid = ${hostid} and status = 0 and flags <> ${PROTOTYPE}
        and type in (${POLLED_TYPES})`);
    await this.createAll(
      "task",
      polled.map(([itemid]) => ({ type: CHECK_NOW, request: { itemid } })),
    );
  }

  /** A media type that runs a shell script, with messages for problems, recoveries and updates. */
  createScriptMedia(name: string, script = "exit 0", fields: object = {}): Promise<string> {
    const file = `${name.replace(/\W/g, "-")}.sh`;
    writeFileSync(join(this.alertScriptsPath, file), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    const message_templates = ["Problem", "Resolved", "Updated"].map((word, recovery) => ({
      eventsource: 0,
      recovery,
      subject: `${word}: {EVENT.NAME}`,
      message: "Host: {HOST.NAME}\nSeverity: {EVENT.SEVERITY}\nOriginal problem ID: {EVENT.ID}",
    }));
    return this.create("mediatype", {
      name,
      type: 1,
      status: 0,
      exec_path: file,
      message_templates,
      ...fields,
    });
  }

  /** A one-time maintenance that began ten minutes ago and has two hours to go. */
  createMaintenance(
    name: string,
    targets: { hostids?: string[]; groupids?: string[] },
    fields = {},
  ): Promise<string> {
    const start = Math.floor(Date.now() / 1000) - 600;
    const period = 600 + 7200;
    return this.create("maintenance", {
      name,
      active_since: start,
      active_till: start + period,
      timeperiods: [{ timeperiod_type: 0, start_date: start, period }],
      hosts: (targets.hostids ?? []).map((hostid) => ({ hostid })),
      groups: (targets.groupids ?? []).map((groupid) => ({ groupid })),
      ...fields,
    });
  }

  /** Waits until a trigger has an open problem, and returns the event id. */
  async problemOf(triggerid: string): Promise<string> {
    const find = async (): Promise<string | undefined> =>
      (await this.rpc<Row[]>("problem.get", { output: ["eventid"], objectids: triggerid }))[0]
        ?.eventid;
    return until(find, `a problem of trigger ${triggerid}`);
  }
}
