// What MCP clients demand of a server, checked on the compiled binary.
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { join } from "node:path";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { run } from "../../lab/system.ts";
import { BINARY, product, scratch } from "../support/product.ts";
import { emptyZabbix, httpServer } from "./support.ts";

const zabbix = emptyZabbix();
const user = product(zabbix);
afterAll(() => zabbix[Symbol.asyncDispose]());

/** Under Bun, since these need a newer Node than 20. */
const official = (program, ...args) =>
  run(
    [process.execPath, "--bun", join(import.meta.dir, "../../node_modules/.bin", program), ...args],
    {
      cwd: scratch(),
      env: { HOME: user.home, PATH: process.env.PATH },
    },
  );

describe("the tool list", () => {
  let tools;
  let instructions;
  beforeAll(async () => {
    await using server = await user.mcp();
    ({ tools } = await server.client.listTools());
    instructions = server.client.getInstructions();
  });

  const schemasIn = (schema) => [
    schema,
    ...[...Object.values(schema.properties ?? {}), ...(schema.items ? [schema.items] : [])].flatMap(
      schemasIn,
    ),
  ];

  test("has flat schemas: one type each, items for every array, and no alternatives", () => {
    for (const { name, inputSchema } of tools) {
      expect(inputSchema.type, name).toBe("object");
      for (const schema of schemasIn(inputSchema)) {
        expect(schema.type, name).toBeOneOf([
          "object",
          "array",
          "string",
          "integer",
          "number",
          "boolean",
        ]);
        expect("items" in schema, name).toBe(schema.type === "array");
        expect(schema, name).not.toContainAnyKeys([
          "anyOf",
          "oneOf",
          "allOf",
          "not",
          "$ref",
          "const",
        ]);
        expect(inputSchema.properties, name).toContainKeys(inputSchema.required ?? []);
      }
    }
  });

  test("costs at most 4,000 tokens", () => {
    expect(tools.length).toBeLessThanOrEqual(24);
    expect(countTokens(JSON.stringify(tools))).toBeLessThanOrEqual(4000);
  });

  test("stays under the smallest limits on names and descriptions", () => {
    for (const { name, description, inputSchema } of tools) {
      expect(`mcp_zabbix-ai-cli-mcp_${name}`).toMatch(/^[\w-]{1,60}$/);
      expect(description.length, name).toBeWithin(1, 1025);
      for (const schema of schemasIn(inputSchema))
        expect(schema.description?.length ?? 0, name).toBeWithin(0, 1025);
    }
    expect(instructions.length).toBeWithin(1, 2049);
  });
});

describe("the official tools", () => {
  let server;
  beforeAll(async () => {
    server = await httpServer(user, ["--read-only"]);
  });
  afterAll(() => server[Symbol.asyncDispose]());

  // The other scenarios call the suite's own sample tools and prompts, or need sessions or other capabilities.
  test.each([
    "server-initialize",
    "ping",
    "tools-list",
    "prompts-list",
    "dns-rebinding-protection",
  ])("conformance: %s", async (scenario) => {
    expect(
      await official("conformance", "server", "--url", server.url, "--scenario", scenario),
    ).toMatch(/Passed: ([1-9])\/\1, 0 failed/);
  });

  const inspect = async (...args) => JSON.parse(await official("mcp-inspector", "--cli", ...args));

  test("the inspector calls a tool over stdio", async () => {
    const settings = Object.entries(user.env()).flatMap(([name, value]) => [
      "-e",
      `${name}=${value}`,
    ]);
    const result = await inspect(
      BINARY,
      "mcp",
      ...settings,
      "--method",
      "tools/call",
      "--tool-name",
      "zabbix_hosts",
    );
    expect(result.structuredContent).toMatchObject({ ok: true, data: [] });
  });

  test("the inspector lists tools and gets a prompt over HTTP", async () => {
    const { tools } = await inspect(server.url, "--method", "tools/list");
    expect(tools.map(({ name }) => name)).toContain("zabbix_problems");
    const { messages } = await inspect(
      server.url,
      "--method",
      "prompts/get",
      "--prompt-name",
      "triage",
    );
    expect(messages[0].content.text).toContain("zabbix_problem");
  });
});
