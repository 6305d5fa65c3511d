import { expect, test } from "bun:test";

import { paramsOf } from "../../src/core/params.ts";
import { readInput } from "../../src/execute/input.ts";
import { toolSuggester } from "../../src/mcp/suggestions.ts";
import { isChange } from "../../src/ops/define.ts";
import { operations } from "../../src/ops/registry.ts";
import { product, variables } from "../support/product.ts";
import { request, toolCall } from "./support.ts";

const inspected = product({}, variables({ INTROSPECTION: "1" }));

async function converse(...messages) {
  const stdin = messages.map((message) => `${JSON.stringify(message)}\n`).join("");
  const { stdout } = await inspected.cli("mcp", { stdin });
  return stdout.trim().split("\n").map(JSON.parse);
}

const initialize = (protocolVersion) =>
  request(0, "initialize", {
    protocolVersion,
    capabilities: {},
    clientInfo: { name: "test", version: "0" },
  });

const listed = async () => (await converse(request(1, "tools/list")))[0].result.tools;

test("a call that asks for a task runs as an ordinary one", async () => {
  const call = request(1, "tools/call", { name: "zabbix_problems", task: { ttl: 1000 } });
  const [{ result }] = await converse(call);
  expect(result.structuredContent.error.code).toBe("NO_PROFILE");
});

test.each([
  ["prompts/get", {}],
  ["prompts/get", { name: "triage", arguments: { focus: 5 } }],
  ["tools/call", { name: "zabbix_problems", arguments: "text" }],
  ["tools/list", { cursor: 5 }],
  ["initialize", {}],
])("%s with %j has invalid params", async (method, params) => {
  expect(await converse(request(1, method, params))).toMatchObject([{ error: { code: -32602 } }]);
});

test("a batch gets one reply under 2025-03-26, and is refused under a later version", async () => {
  const batch = [
    request(1, "ping"),
    request(undefined, "notifications/initialized"),
    toolCall(2, "zabbix_problems"),
    "nonsense",
  ];
  const replies = (await converse(initialize("2025-03-26"), batch)).find(Array.isArray);
  expect(replies.map(({ id }) => id).sort()).toEqual([1, 2, null]);
  const later = await converse(initialize("2025-06-18"), batch);
  expect(later.find(({ id }) => id === null).error.code).toBe(-32600);
});

test("the instructions give the date and the zone", async () => {
  await using server = await inspected.mcp([], { TZ: "Asia/Tokyo" });
  expect(server.client.getInstructions()).toMatch(/day \d{4}-\d\d-\d\d\. .* read in Asia\/Tokyo/);
});

test("the tool list keeps what changes a parameter's meaning", async () => {
  const tools = await listed();

  const { monitored } = tools.find(({ name }) => name === "zabbix_hosts").inputSchema.properties;
  expect(monitored.description).toContain("false");
});

test("the tool list has a working example of each change, and marks its lists", async () => {
  const planning = (await listed()).find(({ name }) => name === "zabbix_plan_create");
  const lines = Object.values(planning.inputSchema.properties).flatMap(({ description }) =>
    description.split("\n"),
  );
  for (const operation of operations.filter(isChange)) {
    const [noun, verb = noun] = operation.name.split(".");
    const line = lines.find((text) => {
      const names = text.split(" ")[0].split(/[.|]/);
      return names[0] === noun && names.includes(verb);
    });
    const example = JSON.parse(/\{.*\}/.exec(line)[0]);
    expect(() => readInput(operation, example), line).not.toThrow();
    for (const { name, schema } of paramsOf(operation.input)) {
      if (!(name in example)) expect(line).toContain(schema.items ? `${name}[]` : name);
    }
  }
});

test("a suggestion names a tool, unless only a person can follow it", () => {
  const suggest = toolSuggester(variables({ COMMAND: "/opt/My Apps/zabbix-ai-cli-mcp" }));
  expect(suggest("items.list", { host: "db1", state: "disabled" })).toBe(
    'zabbix_list {"kind":"items","host":"db1","filters":{"state":"disabled"}}',
  );
  expect(suggest("undo", { plan_id: "pl_1", profile: "prod" })).toBe(
    'zabbix_plan_create {"operation":"undo","params":{"plan_id":"pl_1"}}',
  );
  expect(suggest("zabbix_list", { kind: "triggers" })).toBe('zabbix_list {"kind":"triggers"}');
  expect(suggest("approve", { plan_id: "pl_1" })).toBe(
    "'/opt/My Apps/zabbix-ai-cli-mcp' approve pl_1",
  );
});
