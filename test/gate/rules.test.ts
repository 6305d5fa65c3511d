import { afterAll, describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import * as fc from "fast-check";
import { wantedWindow } from "../../src/domain/maintenance-window.ts";
import { Runtime } from "../../src/execute/runtime.ts";
import { assessCall } from "../../src/gate/methods.ts";
import { toolsFor } from "../../src/mcp/tools.ts";
import { product, variables } from "../support/product.ts";
import methods from "./methods-7.0.json";

const CHANGE_TOOLS = ["zabbix_plan_create", "zabbix_plan_status", "zabbix_write"];
// Listing tools and refusing input need no Zabbix.
const absent = Bun.serve({
  hostname: "127.0.0.1",
  port: 0,
  fetch: () => new Response("", { status: 404 }),
});
afterAll(() => absent.stop());
const me = product({ url: absent.url.origin, token: "a".repeat(64) });

describe("the tool list", () => {
  const listed = async (args, env) => {
    await using server = await me.mcp(args, variables(env));
    return (await server.client.listTools()).tools;
  };
  const changing = (tools) =>
    tools.map(({ name }) => name).filter((name) => CHANGE_TOOLS.includes(name));

  test("only zabbix_write lacks readOnlyHint", async () => {
    const tools = await listed([], {});
    expect(
      tools.filter(({ annotations }) => annotations?.readOnlyHint !== true).map(({ name }) => name),
    ).toEqual(["zabbix_write"]);
  });

  test("follows allow_write, --read-only and a server that never writes", async () => {
    expect(changing(await listed([], { ALLOW_WRITE: "false" }))).toEqual([
      "zabbix_plan_create",
      "zabbix_plan_status",
    ]);
    expect(changing(await listed(["--read-only"], { ALLOW_WRITE: "true" }))).toEqual([]);
    expect(changing(await listed([], { URL: "", TOKEN: "", INTROSPECTION: "1" }))).toEqual(
      CHANGE_TOOLS,
    );
    const tools = toolsFor(new Runtime({ env: me.env() }), { readOnly: false, neverWrites: true });
    expect(changing(tools.map(({ listing }) => listing))).not.toContain("zabbix_write");
  });

  test("null arguments are taken as none", async () => {
    await using server = await me.mcp();
    expect((await server.call("zabbix_write", null)).error.message).toContain("needs 'operation'");
  });
});

describe("the method table", () => {
  const verdict = (method, params) => {
    try {
      const { risk, person } = assessCall({ method, params }, { raw: true });
      return person ? `${risk}, person` : risk;
    } catch (error) {
      return error.code;
    }
  };

  test("classifies every method of Zabbix 7.0", async () => {
    const table = new Set((await me.data("schema api-methods")).map(({ method }) => method));
    expect(
      methods.filter((method) => !table.has(method) && !table.has(method.replace(/\..*/, ".*"))),
    ).toEqual([]);
  });

  test.each([
    ["script.execute", { scriptid: "1" }],
    ["token.generate", ["1"]],
    ["user.update", { userid: "1" }],
    ["configuration.import", {}],
    ["task.create", { type: 6, request: { itemid: "1" } }],
    ["made.up", {}],
    ["constructor", {}],
    ["mediatype.update", {}],
    [
      "mediatype.update",
      [
        { mediatypeid: "1", status: 0 },
        { mediatypeid: "2", status: 0, exec_path: "x" },
      ],
    ],
    ["discoveryrule.update", { itemid: "1", lifetime: "1d", key_: "x" }],
    ["host.update", { hostid: "1", ipmi_password: "x" }],
    ["hostinterface.update", { interfaceid: "1", details: { community: "x" } }],
    ["item.create", { type: "21" }],
    ["item.create", { type: "021" }],
    ["item.create", { type: [0, 21] }],
    ["item.create", { type: 0, key_: "system.run[id]" }],
    ["item.update", { itemid: "1", preprocessing: [{ type: 21 }] }],
    ["item.update", { itemid: "1", preprocessing: { 0: { type: "021" } } }],
  ])("refuses %s %j", (method, params) => expect(verdict(method, params)).toBe("OPERATION_DENIED"));

  test.each([
    ["host.update", { status: 1, tags: [] }, "write"],
    ["host.update", { status: "0" }, "write, person"],
    ["host.update", { name: "x" }, "write, person"],
    ["host.update", { templates: [] }, "write, person"],
    ["host.update", { proxyid: "1" }, "write, person"],
    ["host.update", { tags: [{ tag: "a", value: "{$SECRET}" }] }, "write, person"],
    ["host.update", { templates_clear: [] }, "destructive, person"],
    ["trigger.update", { description: "High load on {HOST.NAME}" }, "write"],
    ["trigger.update", { description: "{$DB.PASSWORD}" }, "write, person"],
    ["usermacro.update", { value: "5" }, "write, person"],
    ["hostgroup.massadd", { hosts: [] }, "write, person"],
    ["item.update", { history: "0" }, "destructive, person"],
    ["item.delete", ["1"], "destructive, person"],
    ["template.delete", [1], "destructive, person"],
    ["maintenance.delete", ["1"], "destructive"],
    ["host.delete", [], "INVALID_ARGUMENTS"],
    ["discoveryrule.update", { itemid: "1", lifetime_type: 1 }, "write"],
    ["discoveryrule.update", { itemid: "1", enabled_lifetime_type: 2 }, "write"],
    ["discoveryrule.update", { itemid: "1", lifetime_type: "2" }, "destructive"],
    ["discoveryrule.update", { itemid: "1", lifetime: "30d" }, "destructive"],
  ])("%s %j is %s", (method, params, expected) => expect(verdict(method, params)).toBe(expected));

  test("only the gate sends a write", () => {
    const sources = [...new Bun.Glob("src/**/*.ts").scanSync(`${import.meta.dir}/../..`)];
    const writers = sources.filter((path) =>
      /session\.write\(/i.test(readFileSync(`${import.meta.dir}/../../${path}`, "utf8")),
    );
    expect(writers).toEqual(["src/gate/send.ts"]);
  });
});

test("a window that starts now lasts its whole length, and a length that could be minutes is refused", () => {
  const now = 1_800_000_030;
  expect(wantedWindow({ for: "2h", start_at: "now" }, now, "UTC").to).toBeGreaterThanOrEqual(
    now + 7200,
  );
  expect(() => wantedWindow({ for: "120" }, now, "UTC")).toThrow("needs a unit");
});

test("a window covers all that was asked for, in whole minutes", () => {
  const property = fc.property(
    fc.integer({ min: 1.7e9, max: 2e9 }),
    fc.integer({ min: 1, max: 1e6 }),
    (now, seconds) => {
      const { from, to } = wantedWindow({ for: `${seconds}s` }, now, "UTC");
      expect(from).toBeLessThanOrEqual(now);
      expect(to).toBeGreaterThanOrEqual(Math.max(now + seconds, from + 300));
      expect([from % 60, to % 60]).toEqual([0, 0]);
    },
  );
  fc.assert(property, { seed: 3 });
});
