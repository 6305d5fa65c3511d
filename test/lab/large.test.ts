import { expect, test } from "bun:test";
import { LARGE, SIZES } from "../../lab/index.ts";
import { eachLab } from "../support/lab.ts";

eachLab("large-estate", { seed: "large" }, (lab) => {
  const count = async (object, params = {}, token = lab.token) =>
    Number(await lab.rpc(`${object}.get`, { ...params, countOutput: true }, token));

  test("the API sees the estate that SQL wrote", async () => {
    const hostids = (
      await lab.rpc("host.get", { output: ["hostid"], search: { name: "node-" } })
    ).map((h) => h.hostid);
    expect(hostids).toHaveLength(SIZES.large.hosts);
    expect(await count("item", { hostids })).toBe(80_000);
    expect(await count("trigger", { hostids, monitored: true })).toBe(8000);
    expect(await count("problem", { suppressed: false })).toBe(3000);
    expect(await count("problem", { hostids: await lab.hostId(LARGE.host) })).toBe(3);
    expect(await count("event", { value: 0 })).toBe(5000);
    expect(await count("hostinterface", { filter: { available: 2 } })).toBe(12);
    expect(await count("user", { search: { username: "oncall-" } })).toBe(500);
  });

  test("the only disaster is the oldest problem", async () => {
    const [oldest] = await lab.rpc("problem.get", { sortfield: "eventid", limit: 1 });
    expect(oldest).toMatchObject({ name: LARGE.oldDisaster.name, severity: "5" });
    expect(await count("problem", { severities: [5] })).toBe(1);
  });

  test("rights apply to it", async () => {
    const { token } = await lab.createUser({
      username: "site-reader",
      rights: { [LARGE.group]: "read" },
    });
    expect(await count("host", {}, token)).toBe(100);
  });

  test("the server runs it: a healthy value resolves a problem", async () => {
    const hostids = await lab.hostId(LARGE.host);
    await lab.send([{ host: LARGE.host, key: LARGE.historyItem.key, value: 5 }]);
    await lab.until(
      async () => (await count("problem", { hostids })) < 3,
      "the problem to resolve",
    );
    expect(await count("problem", { hostids })).toBe(2);
  });
});
