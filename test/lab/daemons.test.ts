import { beforeAll, expect, test } from "bun:test";
import { TEMPLATES } from "../../lab/index.ts";
import { eachLab } from "../support/lab.ts";

eachLab("lab daemons", { pollers: true }, (lab) => {
  const hosts = {};
  const awaitValue = (hostid, key_) =>
    lab.until(async () => {
      const [item] = await lab.rpc("item.get", {
        hostids: hostid,
        filter: { key_ },
        webitems: true,
      });
      if (item.error) throw new Error(item.error);
      return item.lastclock !== "0" && item.lastvalue;
    }, `a value of ${key_}`);

  beforeAll(async () => {
    const proxyid = await lab.createLiveProxy();
    hosts.direct = await lab.createHost({
      host: "direct",
      agent: "up",
      templates: [TEMPLATES.linux, TEMPLATES.nginxHttp],
      macros: lab.nginxMacros(),
    });
    hosts.router = await lab.createHost({
      host: "router",
      snmp: "up",
      templates: [TEMPLATES.snmp],
    });
    hosts.remote = await lab.createHost({
      host: "remote",
      agent: "up",
      proxyid,
      items: [{ key: "sent" }],
    });
    const steps = [{ name: "status", no: 1, url: `${lab.url}/basic_status` }];
    await lab.create("httptest", { hostid: hosts.direct.hostid, name: "site", delay: "5s", steps });
    await lab.checkNow(hosts.direct.hostid);
    await lab.checkNow(hosts.router.hostid);
  });

  test("has the official templates that it names", async () => {
    for (const name of Object.values(TEMPLATES))
      expect(await lab.templateId(name)).toMatch(/^\d+$/);
  });

  test("polls agent, HTTP, SNMP and ICMP items, and runs web scenarios", async () => {
    expect(await awaitValue(hosts.direct.hostid, "agent.ping")).toBe("1");
    expect(Number(await awaitValue(hosts.direct.hostid, "nginx.requests.total"))).toBeGreaterThan(
      0,
    );
    expect(await awaitValue(hosts.direct.hostid, "web.test.rspcode[site,status]")).toBe("200");
    expect(await awaitValue(hosts.router.hostid, "system.descr[sysDescr.0]")).toStartWith("Linux");
    expect(await awaitValue(hosts.router.hostid, "icmpping")).toBe("1");
  });

  test("its proxy polls and takes values", async () => {
    await lab.send([{ host: "remote", key: "sent", value: 7 }], "proxy");
    expect(await awaitValue(hosts.remote.hostid, "sent")).toBe("7");
    expect(await awaitValue(hosts.remote.hostid, "agent.ping")).toBe("1");
  });

  test("a killed server stays active in Zabbix's books, and a stopped one does not", async () => {
    const nodeStatus = async () => (await lab.rpc("hanode.get"))[0].status;
    await lab.killServer();
    expect(await nodeStatus()).toBe("3");
    await lab.startDaemon("server");
    await lab.stopDaemon("server");
    expect(await nodeStatus()).toBe("1");
  });
});
