// A plan reads ahead on guesses, which save round trips and never change what it says.
import { beforeAll, expect, test } from "bun:test";
import { raw, user, warmServer } from "../support/changes.ts";
import { eachLab } from "../support/lab.ts";

eachLab("gate-foresight", {}, (lab) => {
  let shop;
  let windowId;
  beforeAll(async () => {
    shop = await lab.createHost({
      host: "shop",
      name: "The shop",
      groups: ["Shops"],
      agent: "down",
      macros: { "{$MAX}": "90", "{$SPAN}": "5m" },
      items: [{ key: "load" }],
      triggers: [
        { name: "Till is down", key: "till" },
        { name: "Door is open", key: "door" },
        { name: "Lamp is out", key: "lamp" },
        { name: "Busy", expression: "min(//load,{$SPAN})>{$MAX}" },
      ],
    });
    await lab.send(["till", "door", "lamp"].map((key) => ({ host: "shop", key, value: 1 })));
    for (const name of ["Till is down", "Door is open", "Lamp is out"]) {
      await lab.problemOf(shop.triggers[name]);
    }
    await lab.rpc("item.update", { itemid: shop.items.lamp, status: 1 });
    const later = await user(lab).apply("maintenance create shop --for 1h --start-in 2d");
    [windowId] = later.result.maintenanceids;
  });

  const usualChanges = () => [
    ["host.disable", { hosts: ["sh*"] }],
    ["host.update", { hosts: ["The shop"], tags: ["team=web"] }],
    ["items.disable", { host: "The shop", search: "till" }],
    ["items.enable", { host: "shop", search: "lamp" }],
    ["triggers.disable", { id: [shop.triggers["Door is open"]] }],
    ["maintenance.create", { hosts: ["shop"], for: "1h" }],
    ["maintenance.expire", { id: windowId }],
  ];

  test("most plans wait for Zabbix once", async () => {
    await using server = await warmServer(lab);
    for (const [operation, params] of [
      ...usualChanges(),
      ["items.recheck", { host: "shop" }],
      ["items.update", { host: "shop", search: "agent.ping", interval: "5m" }],
      ["host.create", { host: "branch", like: "shop", address: "127.0.0.2" }],
      ["host.import", { csv: "host,groups,tags\nbranch,Shops,\nshop,,team=web" }],
    ]) {
      expect((await server.plan(operation, params)).error).toBeUndefined();
      expect(server.proxy.waves, `${operation}: ${server.proxy.methods}`).toBe(1);
    }
  });

  test("an Admin's rights are checked in the first request", async () => {
    const admin = { username: "keeper", type: "admin", rights: { Shops: "write" } };
    await using server = await warmServer(lab, (await lab.createUser(admin)).token);
    for (const [operation, params] of usualChanges()) {
      const checkedIn = [];
      server.proxy.hooks.onCall = (call, { number }) => {
        if (call.params.editable) checkedIn.push(number);
      };
      expect((await server.plan(operation, params)).error).toBeUndefined();
      expect(checkedIn, operation).toEqual([1]);
    }
  });

  test("a change and its undo each wait once more, to be sent", async () => {
    await using server = await warmServer(lab);
    const { data } = await server.write("triggers.disable", { host: "shop", search: "Door" });
    const { waves } = server.proxy;
    expect((await server.write("undo", { plan_id: data.plan_id })).data.status).toBe("applied");
    expect([waves, server.proxy.waves]).toEqual([2, 2]);
  });

  test("what is read ahead hides the same problems as the raw call does", async () => {
    await using server = await warmServer(lab);
    const off = (object, id) => raw(`${object}.update`, { [`${object}id`]: id, status: 1 });
    for (const [operation, params, call, names] of [
      ["host.disable", { hosts: ["shop"] }, off("host", shop.hostid), ["Door", "Till"]],
      ["items.disable", { host: "shop", search: "till" }, off("item", shop.items.till), ["Till"]],
      ["items.disable", { host: "shop", search: "load" }, off("item", shop.items.load), []],
      [
        "triggers.disable",
        { host: "shop", search: "Door" },
        off("trigger", shop.triggers["Door is open"]),
        ["Door"],
      ],
    ]) {
      const plans = [(await server.plan(operation, params)).data, await user(lab).data(call)];
      for (const { impact } of plans) {
        const hidden = impact?.hidden_problems ?? [];
        expect(hidden.map((line) => line.split(" ")[0]).sort(), operation).toEqual(names);
      }
    }
  });

  test("extending a running window names a problem that it has yet to suppress", async () => {
    const { triggers } = await lab.createHost({
      host: "kiosk",
      triggers: [{ name: "Jammed", key: "jam" }],
    });
    await lab.send([{ host: "kiosk", key: "jam", value: 1 }]);
    await lab.problemOf(triggers.Jammed);
    const { result } = await user(lab).apply("maintenance create kiosk --for 1h");
    await using server = await warmServer(lab);
    // Whether the server has suppressed it by now is a matter of seconds.
    server.proxy.hooks.onCall = ({ params }) => void delete params.suppressed;
    const { data } = await server.plan("maintenance.extend", {
      id: result.maintenanceids[0],
      by: "1h",
    });
    expect(data.impact.hidden_problem_count).toBe(1);
  });

  test("a threshold in a function's parameter is found, though no expression names it", async () => {
    const { impact } = await user(lab).data("thresholds set shop SPAN 10m");
    expect(impact.triggers).toEqual(["Busy"]);
  });

  test("a name that has moved, gained a rival or gone is never taken from the directory", async () => {
    const ids = {};
    for (const host of ["moved", "heir", "twin", "rival", "gone", "row1"]) {
      ids[host] = (await lab.createHost({ host, name: `Host ${host}` })).hostid;
    }
    await using server = await warmServer(lab);
    await lab.rpc("host.update", { hostid: ids.moved, host: "old", name: "Old" });
    await lab.rpc("host.update", { hostid: ids.heir, host: "moved" });
    await lab.rpc("host.update", { hostid: ids.rival, name: "twin" });
    await lab.rpc("host.delete", [ids.gone]);
    ids.row2 = (await lab.createHost({ host: "row2" })).hostid;

    const disable = (name) => server.write("host.disable", { hosts: [name] });
    expect((await disable("twin")).error.code).toBe("AMBIGUOUS_MATCH");
    expect((await disable("gone")).error.code).toBe("HOST_NOT_FOUND");
    expect((await disable("riva")).error.code).toBe("HOST_NOT_FOUND");
    await disable("moved");
    await disable("row*");
    const disabled = await lab.rpc("host.get", { output: ["hostid"], filter: { status: 1 } });
    expect(disabled.map(({ hostid }) => hostid).sort()).toEqual(
      [ids.heir, ids.row1, ids.row2].sort(),
    );
  });
});
