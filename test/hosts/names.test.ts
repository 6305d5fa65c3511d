// A name that was never asked for costs no round trip, and a wrong guess never shows.
import { beforeAll, expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { eachLab } from "../support/lab.ts";
import { product } from "../support/product.ts";
import { startProxy } from "../support/proxy.ts";

eachLab("hosts-names", { versions: ["7.0"] }, (lab) => {
  const ids = {};
  beforeAll(async () => {
    for (const host of ["n1", "n2", "n3", "n4", "n5"]) {
      const spec = { host, name: `Node ${host}`, groups: [`Hall ${host}`] };
      ids[host] = (await lab.createHost(spec)).hostid;
    }
  });
  const directoryFile = (me) =>
    [...new Bun.Glob("hints/names/*").scanSync({ cwd: me.stateDir, absolute: true })][0];

  test("a server answers its first question about any name in as few requests as its second", async () => {
    await using proxy = await startProxy(lab);
    await using server = await product({ url: proxy.url, token: lab.token }).mcp();
    await lab.until(() => proxy.calls.some(({ method }) => method === "hostgroup.get"), "names");
    await server.call("zabbix_hosts", { search: "nothing" });
    for (const input of [
      { host: "n1" },
      { host: "Node n2" },
      { host: "N3" },
      { group: "Hall n4" },
    ]) {
      const callsFor = async () => {
        const before = proxy.requests;
        expect((await server.call("zabbix_problems", input)).data).toEqual([]);
        return proxy.requests - before;
      };
      expect(await callsFor(), JSON.stringify(input)).toBe(await callsFor());
    }
  });

  test("commands share the names, and check each before they believe it", async () => {
    const me = product(lab);
    await lab.until(async () => (await me.data("host get n1")) && directoryFile(me), "the names");
    await lab.rpc("host.update", { hostid: ids.n2, host: "old", name: "Old" });
    await lab.rpc("host.update", { hostid: ids.n3, host: "n2" });
    expect((await me.data("host get n2")).hostid).toBe(ids.n3);
    expect((await me.cli(["host", "get", "Node n2"])).error.code).toBe("HOST_NOT_FOUND");

    const damaged = { loadedAt: Date.now(), hosts: [["", "n5", "n5"]], groups: [] };
    writeFileSync(directoryFile(me), JSON.stringify(damaged));
    expect((await me.data("host get n5")).hostid).toBe(ids.n5);
  });
});
