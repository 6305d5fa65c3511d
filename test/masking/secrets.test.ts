import { afterAll, beforeAll, expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import pLimit from "p-limit";
import { paramsOf } from "../../src/core/params.ts";
import { commandName, flagName } from "../../src/core/spelling.ts";
import { READS } from "../../src/gate/method-table.ts";
import { operations } from "../../src/ops/registry.ts";
import { raw, user } from "../support/changes.ts";
import { eachLab } from "../support/lab.ts";
import { echoingSite, PLAIN_MARKER, plantFailures } from "./failures.ts";
import { MARKER, NUMERIC_MARKER, plantSecrets } from "./planted.ts";

const leaksIn = (text) =>
  text.match(new RegExp(`.{0,40}(${MARKER}|${NUMERIC_MARKER}|${PLAIN_MARKER})[\\w-]*`, "g")) ?? [];

eachLab("masking-secrets", { pollers: true }, (lab) => {
  const me = user(lab);
  // An open plan holds the values that it will send, so those plans get a store of their own.
  const planner = user(lab);
  let [site, planted, failures] = [];
  beforeAll(async () => {
    site = echoingSite();
    planted = await plantSecrets(lab);
    failures = await plantFailures(lab, site.url.origin);
  }, 240_000);
  afterAll(() => site.stop(true));
  const fieldOf = async (field, method, params, who = me) => {
    const { result } = await who.data(raw(method, { output: [field], ...params }));
    return result.map((row) => row[field]);
  };
  const printed = async (args, who = me) => {
    const { stdout, stderr, code } = await who.cli([...args, "--debug"]);
    return { code, text: stdout + stderr };
  };

  test("no read method returns one, with full output and every select", async () => {
    const works = (method, params) =>
      lab.rpcVerbatim(method, params).then(JSON.stringify, (error) => ({ error: error.message }));
    const extras = {
      "history.get": { history: 4 },
      "trigger.get": { expandExpression: true },
      "triggerprototype.get": { expandExpression: true },
    };
    const [leaks, carriers] = [[], []];
    const sweep = async ([method, selects]) => {
      const params = {
        output: "extend",
        limit: 5000,
        ...extras[method],
        ...Object.fromEntries(selects.map((select) => [select, "extend"])),
      };
      // A release that is strict about its parameters names the select that it lacks.
      let direct = await works(method, params);
      const lacking = () =>
        selects.find((name) => name in params && direct.error?.match(`${name}\\b`));
      while (lacking()) {
        delete params[lacking()];
        direct = await works(method, params);
      }
      if (!direct.error && leaksIn(direct).length > 0) carriers.push(method);
      const variants = direct.error ? [{}] : [params];
      if (/^(host|usermacro|trigger)\./.test(method))
        variants.push({ ...params, preservekeys: true });
      if (/^(event|problem)\./.test(method))
        variants.push(...[0, 4, 5].map((object) => ({ source: 3, object, limit: 500 })));
      if (method === "alert.get") variants.push({ eventsource: 3, eventobject: 4, limit: 500 });
      if (method === "history.get") variants.push({ history: 1, limit: 500 });
      if (method === "item.get") variants.push({ webitems: true, hostids: failures.hostid });
      if (method === "usermacro.get") variants.push({ globalmacro: true }, { output: ["value"] });
      for (const variant of variants) {
        const { code, text } = await printed(raw(method, variant));
        if (carriers.includes(method) && method !== "history.get") expect(code, text).toBe(0);
        leaks.push(...leaksIn(text).map((leak) => `${method}: ${leak}`));
      }
    };
    await pLimit(3).map([...READS], sweep);
    expect(leaks).toEqual([]);
    const expected =
      "action alert auditlog dashboard dcheck discoveryrule drule event graph history host hostgroup hostinterface hostprototype httptest item itemprototype map mediatype template trigger user usermacro";
    expect(carriers).toContainValues(expected.split(" ").map((object) => `${object}.get`));
  });

  test("errors keep their sense, and lose what their check was given", async () => {
    const hostids = failures.hostid;
    const refused = 'Response code "404" did not match any of the required status codes "200"';
    const page = `${refused} <pre>Cannot GET *** for ***</pre> Tenant quota exhausted`;
    const itemErrors = await fieldOf("error", "item.get", { hostids, filter: { state: 1 } });
    // 6.0 does not quote the page. On 7.0 the dependent item repeats its master's error.
    if (lab.atLeast("7.0")) expect(itemErrors.filter((error) => error === page)).toHaveLength(2);
    expect(itemErrors.join()).toContain("Login refused for ***");
    const internal = { output: "extend", hostids, source: 3, object: 4 };
    expect(await fieldOf("name", "problem.get", internal)).toContain(
      lab.atLeast("7.0") ? page : refused,
    );
    const alerts = await fieldOf("error", "alert.get", { eventids: failures.eventid });
    expect(alerts.join()).toContain("Sending failed: <pre>Cannot GET /services/*** for ***</pre>");
    expect((await fieldOf("error", "discoveryrule.get", { hostids })).join()).toContain(
      "No tenants for ***",
    );
    expect((await fieldOf("error", "trigger.get", { hostids })).join()).toContain("90%");
    expect(await fieldOf("name", "problem.get", { eventids: failures.eventid })).toEqual([
      `Portal failed: required pattern "Welcome" was not found on ${site.url.origin}/***`,
    ]);
  });

  test("a discovered instance shows, in its key and in an expression", async () => {
    const hostids = failures.hostid;
    expect(await fieldOf("key_", "item.get", { hostids })).toContain("portErrors[Gi0/7,***]");
    const expanded = { hostids, expandExpression: true };
    expect(await fieldOf("expression", "trigger.get", expanded)).toContainValues([
      "last(/edge1/portErrors[Gi0/7,***])>{$UNDEFINED}",
      "last(/edge1/level)>{$PLAIN}",
    ]);
    const { values } = await me.data("metrics latest edge1 Gi0/7");
    expect(values).toMatchObject([{ key: "portErrors[Gi0/7,***]" }]);
  });

  test("a token that cannot read the macros is shown none of their values", async () => {
    const { token } = await lab.createUser({ username: "viewer", rights: { Vault: "read" } });
    const viewer = user({ url: lab.url, token });
    const errors = await Promise.all(
      ["item.get", "trigger.get", "discoveryrule.get"].map((method) =>
        fieldOf("error", method, { filter: { state: 1 } }, viewer),
      ),
    );
    expect(errors.join()).toContain("Login refused for ***");
    expect(leaksIn(errors.join())).toEqual([]);
  });

  test("an old event does not give away what its item was given then", async () => {
    const hostids = failures.hostid;
    const [{ itemid }] = await lab.rpc("item.get", { hostids, filter: { key_: "script.text" } });
    await lab.rpc("item.update", { itemid, parameters: [{ name: "login", value: "another" }] });
    await lab.reloadConfig();
    await lab.until(
      async () => (await lab.rpc("item.get", { itemids: itemid }))[0].error.includes("another"),
      "the new error",
    );
    const names = await fieldOf("name", "event.get", { source: 3, object: 4, objectids: itemid });
    expect(names.join()).toContain("Login refused for ***");
    expect(leaksIn(names.join())).toEqual([]);
  });

  test("--reveal shows a person the rest, and stores none of it", async () => {
    const command = [
      ...raw("item.get", { hostids: failures.hostid, output: ["error"] }),
      "--reveal",
    ];
    expect((await me.terminal(command)).text).toContain(PLAIN_MARKER);
    const latest = await me.terminal("metrics latest vault1 Database --reveal --output json");
    expect(latest.text).toContain(`${MARKER}-key`);
    await me.terminal("metrics history vault1 Database --reveal");
    expect((await me.cli(command)).error.code).toBe("INVALID_ARGUMENTS");
    const stored = [...new Bun.Glob("**").scanSync({ cwd: me.home, absolute: true })];
    expect(stored.flatMap((path) => leaksIn(readFileSync(path, "latin1")))).toEqual([]);
  });

  test("none can be probed for", async () => {
    await using server = await me.mcp();
    for (const [method, params] of [
      ["host.get", { search: { ipmi_password: "z" }, countOutput: true }],
      ["host.get", { filter: { tls_psk: "ab" } }],
      ["host.get", { search: '{"tls_psk":"ab"}' }],
      ["host.get", { searchInventory: { notes: "z" } }],
      ["usermacro.get", { search: { value: "z" } }],
      ["item.get", { search: { headers: "z" } }],
      ["item.get", { search: { username: "z" } }],
      ["item.get", { search: { key_: "db.ping[monitor,z" }, startSearch: true }],
      ["item.get", { search: { key_: "*z*" }, searchWildcardsEnabled: true }],
      ["item.get", { search: { key_: "zq" } }],
      ["item.get", { search: { key_: "system.RUN[z" } }],
      ["item.get", { search: { key_: "vfs.fs.*[z" }, searchWildcardsEnabled: true }],
      ["item.get", { filter: { key_: "db.ping[monitor,guess]" } }],
      ["item.get", { sortfield: "key_" }],
      ["problem.get", { source: 3, object: 4, search: { name: "z" } }],
      ["event.get", { source: "3", object: 4, filter: { name: "z" } }],
      ["trigger.get", { expandComment: true }],
      ["mediatype.get", { filter: { passwd: "z" } }],
      ["auditlog.get", { search: { details: "z" } }],
      ["script.get", {}],
      ["configuration.export", { format: "json", options: { hosts: [planted.hostid] } }],
    ]) {
      expect(
        (await server.call("zabbix_api_call", { method, params })).error?.code,
        JSON.stringify(params),
      ).toBe("OPERATION_DENIED");
    }
  });

  /** Runs every operation as JSON and as a page. Gives the leaks, and the operations that answered. */
  async function runAll(common, own = {}) {
    const [leaks, answered, refusals] = [[], [], {}];
    await pLimit(3).map(operations, async (operation) => {
      const [example] = Object.values(operation.examples);
      const input = {};
      for (const { name, required, schema } of paramsOf(operation.input)) {
        if (required || name === "host" || name === "hosts")
          input[name] = schema.enum?.[0] ?? common[name] ?? example[name];
      }
      const flags = Object.entries({ ...input, ...own[operation.name] }).flatMap(([name, value]) =>
        value ? [`--${flagName(name)}`, String(value)] : [],
      );
      for (const output of ["json", "table"]) {
        const command = [...commandName(operation.name).split(" "), ...flags, "--output", output];
        const { code, text } = await printed(command, planner);
        if (code === 0 || operation.name === "problems.wait") answered.push(operation.name);
        else
          refusals[operation.name] = text
            .split("\n")
            .filter((line) => !line.startsWith("debug"))
            .join();
        leaks.push(...leaksIn(text).map((leak) => `${operation.name}: ${leak}`));
      }
    });
    return { leaks, answered, refusals };
  }

  test("no operation shows one, as JSON or as a page", async () => {
    const { eventid, triggerid, maintenanceid, ruleid } = planted;
    const { plan_id } = await planner.apply(`triggers disable ${failures.spareTriggerid}`);
    writeFileSync(join(me.home, "hosts.csv"), `host,macros\nvault1,{$DSN}=${MARKER}-file`);
    const byId = { id: triggerid, host: undefined, search: undefined };
    const stored = await runAll(
      {
        host: "vault1",
        hosts: "vault1",
        event: eventid,
        text: "Problem: Database down on vault1",
        search: "Database",
        by: "1h",
        plan_id,
        macro: "{$MAX}",
        value: "2",
        method: "host.get",
      },
      {
        "discoveryrules.set_lost_resources": { host: undefined, itemid: ruleid, lifetime: "9d" },
        "events.acknowledge": { operations: "acknowledge" },
        "host.create": { host: "copy1", like: "vault1", address: "192.0.2.9" },
        "host.import": { csv: undefined, file: join(me.home, "hosts.csv") },
        "host.update": { macros: `{$DSN}=${MARKER}-typed` },
        "maintenance.create": { hosts: "vault1", for: "1h" },
        "maintenance.delete": { id: maintenanceid },
        "maintenance.expire": { id: maintenanceid },
        "maintenance.extend": { id: maintenanceid },
        "mediatypes.enable": { name: "Vault mail" },
        "mediatypes.disable": { name: "Vault hook" },
        "metrics.history": { search: "a" },
        "problems.wait": { for: "1s" },
        "triggers.enable": byId,
        "triggers.disable": byId,
        "triggers.update": { ...byId, expression: "last(/vault1/line)=1" },
        "triggers.backtest": byId,
        "triggers.why": byId,
      },
    );
    const failing = await runAll(
      {
        host: "edge1",
        hosts: "edge1",
        event: failures.eventid,
        text: failures.eventid,
        search: "e",
      },
      {
        "host.create": { host: "copy2", like: "edge1" },
        "metrics.history": { search: "error" },
        "problems.wait": { for: "1s" },
        report: { kind: "health" },
        "triggers.backtest": { search: "Portal" },
        "triggers.why": { search: "threshold" },
      },
    );
    expect([...stored.leaks, ...failing.leaks]).toEqual([]);
    // An operation that only refuses has shown nothing, and so has not been tried.
    const answered = [...stored.answered, ...failing.answered];
    expect(Object.entries(stored.refusals).filter(([name]) => !answered.includes(name))).toEqual(
      [],
    );
  }, 240_000);

  test("nor does an internal event, asked for by its id", async () => {
    const events = await lab.rpc("problem.get", { source: 3, object: 4, hostids: failures.hostid });
    const { eventid } = events.find(({ name }) => name.includes(`refused for ${PLAIN_MARKER}`));
    for (const command of ["problems get", "resolve", "alert why"]) {
      const { text } = await printed([...command.split(" "), eventid]);
      expect(leaksIn(text), command).toEqual([]);
    }
  });

  test("none that a raw write replaces or sets reaches a plan, an error, the audit log or the store", async () => {
    const { hostid, itemid } = planted;
    const [{ hostmacroid }] = await lab.rpc("usermacro.get", {
      hostids: hostid,
      filter: { macro: "{$DSN}" },
    });
    const texts = [];
    for (const [call, confirm, code] of [
      [raw("usermacro.update", { hostmacroid, value: `${MARKER}-new` }), "{$DSN}", 0],
      [
        raw("usermacro.create", { hostid, macro: "{$BAD}", type: 2, value: `${MARKER}-invalid` }),
        "{$BAD}",
        4,
      ],
      [raw("item.update", { itemid, name: "Renamed" }), "Check 0", 0],
      [
        raw("item.create", {
          hostid,
          name: "Twin",
          key_: `db.ping[monitor,${MARKER}-key]`,
          type: 2,
          value_type: 0,
        }),
        "Twin",
        4,
      ],
      [
        raw("host.update", {
          hostid,
          macros: [{ macro: "{$DSN}", value: `${MARKER}-list` }],
          inventory: { notes: MARKER },
        }),
        "vault1",
        0,
      ],
    ]) {
      const result = await printed([...call, "--apply", "--confirm", confirm]);
      expect(result.code, result.text).toBe(code);
      texts.push(result.text);
    }
    expect((await me.data("audit list --limit 1"))[0].notes.join()).toContain("{$DB.PASSWORD}");
    texts.push(
      (await printed(["audit", "list"])).text,
      readFileSync(join(me.stateDir, "changes.db"), "latin1"),
    );
    const { plan_id } = await me.data(
      raw("host.update", { hostid, interfaces: [], macros: [{ macro: "{$NEW}", value: MARKER }] }),
    );
    texts.push((await printed(["plans", "show", plan_id])).text);
    texts.push(
      (await me.terminal(["approve", plan_id], { answers: [["Apply this plan?", "n"]] })).text,
    );
    expect(texts.flatMap(leaksIn)).toEqual([]);
  });
});
