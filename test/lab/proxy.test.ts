import { expect, test } from "bun:test";
import { eachLab } from "../support/lab.ts";
import { newerZabbix, rpcError, startProxy } from "../support/proxy.ts";

eachLab("proxy", { versions: ["7.0"], bare: true }, (lab) => {
  const call = (method, params = {}, id = 1) => ({ jsonrpc: "2.0", id, method, params });
  const post = (proxy, body, token = lab.token, signal = undefined) =>
    fetch(`${proxy.url}/api_jsonrpc.php`, {
      method: "POST",
      headers: {
        "content-type": "application/json",
        ...(token && { authorization: `Bearer ${token}` }),
      },
      body: JSON.stringify(body),
      signal,
    });
  const ask = async (...args) => (await post(...args)).json();
  const countHosts = call("host.get", { countOutput: true });

  test("counts requests, methods and the most in flight", async () => {
    const together = Promise.withResolvers();
    await using proxy = await startProxy(lab, {
      onRequest: ({ number }) => (number === 2 ? together.resolve() : together.promise),
    });
    await Promise.all([ask(proxy, countHosts), ask(proxy, [countHosts, call("proxy.get", {}, 2)])]);
    expect(proxy).toMatchObject({ requests: 2, mostInFlight: 2 });
    expect(proxy.methods.sort()).toEqual(["host.get", "host.get", "proxy.get"]);
    proxy.reset();
    await ask(proxy, countHosts);
    expect(proxy).toMatchObject({ requests: 1, mostInFlight: 1 });
  });

  test("fails one call of a batch and edits the reply to another", async () => {
    await using proxy = await startProxy(lab, {
      onCall: ({ method }) => (method === "proxy.get" ? rpcError("No.") : undefined),
      onReply: (reply) => Object.assign(reply, { result: `${reply.result}0` }),
    });
    const replies = await ask(proxy, [countHosts, call("proxy.get", {}, 2)]);
    expect(replies).toMatchObject([{ result: "10" }, { error: { data: "No." } }]);
  });

  test("answers with a status, or not at all", async () => {
    await using proxy = await startProxy(lab, { onRequest: () => ({ status: 503 }) });
    expect((await post(proxy, countHosts)).status).toBe(503);
    proxy.hooks = { onRequest: () => "stall" };
    await expect(ask(proxy, countHosts, lab.token, AbortSignal.timeout(100))).rejects.toThrow(
      /timed out/,
    );
  });

  test.each([
    ["reset", 0],
    ["drop reply", 1],
    ["cut", 1],
  ])("the fault %p breaks the answer, after %i writes", async (fault, writes) => {
    await using proxy = await startProxy(lab, { onRequest: () => fault });
    await expect(ask(proxy, call("hostgroup.create", { name: fault }))).rejects.toThrow();
    expect(await lab.rpc("hostgroup.get", { filter: { name: fault } })).toHaveLength(writes);
  });

  test("passes for a newer Zabbix", async () => {
    await using proxy = await newerZabbix(lab, "7.4.0");
    const refusal = async (...args) => (await ask(proxy, ...args)).error?.data;
    expect((await ask(proxy, call("apiinfo.version"), null)).result).toBe("7.4.0");
    expect((await ask(proxy, countHosts)).result).toBe("1");
    expect(await refusal(call("apiinfo.version"))).toContain("without authorization header");
    expect(await refusal({ ...countHosts, auth: lab.token }, null)).toContain('"auth"');
    expect(await refusal(call("host.get", { selectGroups: ["name"] }))).toContain("selectGroups");
    expect(await refusal(call("maintenance.create", [{ hostids: [] }]))).toContain("hostids");
    expect(await refusal(call("maintenance.get", { hostids: [] }))).toBeUndefined();
    expect(await refusal(call("item.get", { selectItemDiscovery: [] }))).toContain("selectItem");
    const { result } = await ask(proxy, call("item.get", { selectDiscoveryData: [], limit: 1 }));
    expect(result[0]).toContainKey("discoveryData");
  });

  test("as 8.0, keeps what a maintenance gained, and what a rule did to a problem", async () => {
    await using proxy = await newerZabbix(lab, "8.0.0");
    const newer = lab.behind({ url: proxy.url, version: "8.0" });
    const triggers = [{ name: "Down", key: "down" }];
    const host = await newer.createHost({ host: "eight", triggers });
    const gained = {
      triggers: [{ triggerid: host.triggers.Down }],
      event_names: [{ operator: "3", value: "Disk" }],
      tags: [{ tag: "env", operator: "1", value: "production" }],
    };
    await newer.createMaintenance("Narrow", { hostids: [host.hostid] }, gained);
    const selects = { selectTriggers: "extend", selectEventNames: "extend", selectTags: "extend" };
    expect(await newer.rpc("maintenance.get", selects)).toMatchObject([gained]);

    await newer.send([{ host: "eight", key: "down", value: 1 }]);
    const eventids = await newer.problemOf(host.triggers.Down);
    const cep_ruleid = proxy.hooks.zabbix8.suppressByRule(eventids, "Quiet at night");
    const query = { eventids, selectSuppressionData: "extend", selectAcknowledges: "extend" };
    const [problem] = await newer.rpc("problem.get", query);
    expect(problem.suppression_data[0]).toMatchObject({ cep_ruleid, maintenanceid: "0" });
    expect(problem.acknowledges).toMatchObject([{ cep_ruleid, userid: "0" }]);
    expect(await newer.rpc("ceprule.get", { output: ["name"] })).toEqual([
      { name: "Quiet at night" },
    ]);
  });
});
