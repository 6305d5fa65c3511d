import { beforeAll, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import pLimit from "p-limit";
import { paramsOf } from "../../src/core/params.ts";
import { commandName, flagName } from "../../src/core/spelling.ts";
import { READS } from "../../src/gate/method-table.ts";
import { operations } from "../../src/ops/registry.ts";
import { raw, user } from "../support/changes.ts";
import { eachLab } from "../support/lab.ts";
import { MARKER, NUMERIC_MARKER, plantSecrets } from "./planted.ts";

const leaksIn = (text) =>
  text.match(new RegExp(`.{0,40}(${MARKER}|${NUMERIC_MARKER})[\\w-]*`, "g")) ?? [];

eachLab("masking-secrets", {}, (lab) => {
  const me = user(lab);
  let planted;
  beforeAll(async () => {
    planted = await plantSecrets(lab);
  }, 120_000);
  const printed = async (args) => {
    const { stdout, stderr, code } = await me.cli([...args, "--debug"]);
    return { code, text: stdout + stderr };
  };

  test("no read method returns one, with full output and every select", async () => {
    const works = (method, params) =>
      lab.rpc(method, params).then(JSON.stringify, (error) => ({ error: error.message }));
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

  test("no operation shows one, as JSON or as a page", async () => {
    const { eventid, triggerid, maintenanceid, mediatypeid, ruleid } = planted;
    const { plan_id } = await me.apply(`triggers enable ${triggerid}`);
    const common = {
      host: "vault1",
      event: eventid,
      text: "Problem: Database down on vault1",
      search: "Database",
      id: maintenanceid,
      by: "1h",
      mediatypeid,
      plan_id,
      macro: "{$MAX}",
      value: "2",
      method: "host.get",
    };
    const own = {
      "maintenance.create": { hosts: "vault1", for: "1h" },
      "triggers.enable": { id: triggerid },
      "triggers.disable": { id: triggerid },
      "discoveryrules.set_lost_resources": { host: undefined, itemid: ruleid, lifetime: "9d" },
      "metrics.history": { search: "a" },
    };
    const leaks = [];
    for (const operation of operations) {
      const input = {};
      for (const { name, required, schema } of paramsOf(operation.input)) {
        if (required || name === "host") input[name] = schema.enum?.[0] ?? common[name];
      }
      const flags = Object.entries({ ...input, ...own[operation.name] }).flatMap(([name, value]) =>
        value ? [`--${flagName(name)}`, value] : [],
      );
      const runs = ["json", "table"].map((output) =>
        printed([...commandName(operation.name).split(" "), ...flags, "--output", output]),
      );
      for (const { code, text } of await Promise.all(runs)) {
        // These two have nothing to act on here, and their errors are checked instead.
        if (!["items.recheck", "undo"].includes(operation.name))
          expect(code, `${operation.name}: ${text}`).toBe(0);
        leaks.push(...leaksIn(text).map((leak) => `${operation.name}: ${leak}`));
      }
    }
    expect(leaks).toEqual([]);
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
