// Input whose meaning depends on the Zabbix, and the forms that only a command line has.
import { beforeAll, expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { eachLab } from "../support/lab.ts";
import { product } from "../support/product.ts";

eachLab("typed-input", {}, (lab) => {
  const { cli, data, mcp, home } = product(lab);
  const hostsOf = async (...args) =>
    (await data(["host", "list", ...args])).map(({ host }) => host);
  const namesOf = (rows) => rows.map(({ name }) => name);

  beforeAll(async () => {
    const hosts = {
      web01: { groups: ["Hall 2,5"], tags: { Env: "Prod", circuit: "Oslo, north ring" } },
      web02: { groups: ["Hall 1"], tags: { Env: "Test", critical: "" } },
      web21: { name: "=1+1;@x", groups: ["Hall 1"], tags: {} },
      db1: { name: "Up? web0x", groups: ["Hall 1"], tags: {} },
    };
    for (const [host, spec] of Object.entries(hosts)) {
      const triggers = [3, 5].map((priority) => ({
        name: `Level ${priority}`,
        key: `k${priority}`,
        priority,
      }));
      await lab.createHost({ host, ...spec, triggers });
    }
    await lab.send(["k3", "k5"].map((key) => ({ host: "web01", key, value: 1 })));
    await lab.until(async () => (await lab.rpc("problem.get", {})).length === 2, "two problems");
  });

  test.each([
    ["web0?", ["web01", "web02"]],
    ["web{02..21}", ["web02", "web21"]],
    ["{db,web}*1", ["db1", "web01", "web21"]],
    ["Up?", ["db1"]],
    ["web0[12]", []],
  ])("the pattern %s finds %j", async (search, hosts) => {
    expect((await hostsOf(search)).sort()).toEqual(hosts);
  });

  test("a pattern that matches only a part of a name gets a hint", async () => {
    expect((await cli("problems list --search {3,5}")).warnings.join()).toContain("'*{3,5}*'");
    expect(await data("problems list --search *{3,5}*")).toHaveLength(2);
  });

  test("problems can be asked for by calendar period", async () => {
    expect(await data("problems list --period this-month")).toHaveLength(2);
    expect(await data("problems list --period last-month")).toEqual([]);
    expect(await data("problems list --period last-month --resolved")).toEqual([]);
  });

  test("braces keep their commas in a list, and name hosts in a read", async () => {
    const { targets } = await data("maintenance create web{01,02},db1 --for 1h");
    expect(targets).toHaveLength(3);
    expect(await data("problems list --host web{01,02}")).toHaveLength(2);
  });

  test("a comma that is part of a name or a tag stays in it", async () => {
    const plan = (...args) => data(["maintenance", "create", "--for", "1h", ...args]);
    expect(namesOf((await plan("--groups", "Hall 2,5,Hall 1")).targets).sort()).toEqual([
      "Hall 1",
      "Hall 2,5",
    ]);
    expect(await hostsOf("--tag", "circuit=Oslo, north ring")).toEqual(["web01"]);
    expect(await hostsOf("--tag", "Env=Test,critical")).toEqual(["web02"]);
    await using server = await mcp();
    expect(
      (await server.call("zabbix_hosts", { tag: "circuit=Oslo, north ring" })).data,
    ).toHaveLength(1);
  });

  test("a comma that Zabbix cannot settle is named", async () => {
    const { error } = await cli(["host", "list", "--tag", "circuit=Oslo, south ring"]);
    expect(error.message).toContain("the comma in");
    expect(error.suggestion).toContain('["circuit=Oslo, south ring"]');
  });

  test("a tag can be required to differ, and one in another case gets a hint", async () => {
    expect(await hostsOf("web0?", "--tag", "Env!=Prod")).toEqual(["web02"]);
    const { data: rows, warnings } = await cli("problems list --tag env=prod");
    expect(rows).toEqual([]);
    expect(warnings.join()).toContain("there is Env=Prod");
  });

  test("a cursor works only with its own filter", async () => {
    const { next_cursor } = (await cli("host list web --limit 1")).meta;
    expect(await hostsOf("web", "--cursor", next_cursor)).toHaveLength(3);
    const { error } = await cli(`host list db --cursor ${next_cursor}`);
    expect(error.message).toContain("with these filters");
  });

  test("CSV holds the rows, and no cell that a spreadsheet would run", async () => {
    const { stdout, stderr } = await cli("host list web2 --output csv");
    expect(parse(stdout, { columns: true })).toMatchObject([{ host: "web21", name: "'=1+1;@x" }]);
    expect(stdout).toContain(`"'=1+1;@x"`);
    expect(stderr).toBe("");
    expect((await cli("host list --output csv --limit 1")).stderr).toContain("Showing 1 of");
    expect((await cli("version --output csv")).code).toBe(2);
  });

  test("api call takes its parameters from a file or from standard input", async () => {
    const params = JSON.stringify({ output: ["host"], filter: { host: "db1" } }, null, 2);
    writeFileSync(join(home, "params.json"), `\uFEFF${params}\r\n`);
    const found = [{ host: "db1" }];
    expect((await data("api call host.get @params.json")).result).toMatchObject(found);
    expect((await data("api call host.get -", { stdin: params })).result).toMatchObject(found);
    expect((await cli("api call host.get @absent.json")).error.message).toContain("does not exist");
  });

  test("the site's severity names work, and a clash with the standard ones is named", async () => {
    const names = {
      severity_name_3: "High",
      severity_name_4: "Major",
      severity_name_5: "Critical",
    };
    await lab.rpc("settings.update", names);
    expect(namesOf(await data("problems list --severity critical"))).toEqual(["Level 5"]);
    expect(namesOf(await data("problems list --severity disaster"))).toEqual(["Level 5"]);
    const { data: rows, warnings } = await cli("problems list --severity high");
    expect(namesOf(rows)).toEqual(["Level 5", "Level 3"]);
    expect(warnings.join()).toContain("calls level 3 'High'");
    const { error } = await cli(`events acknowledge ${rows[0].eventid} --severity high`);
    expect(error.suggestion).toContain("3 or 4");
    expect((await cli("problems list --severity nonsense")).error.suggestion).toContain("Major");
  });

  // Last, since it stops the server.
  test("a wait that cannot end says that the server is stopped", async () => {
    const [{ eventid }] = await data("problems list");
    await lab.stopDaemon("server");
    const { error } = await cli(`problems wait ${eventid} --for 1s`);
    expect(error).toMatchObject({ code: "TIMEOUT", server_stopped: true });
  });
});
