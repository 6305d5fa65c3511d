import { afterAll, describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { readArguments, route } from "../../src/cli/arguments.ts";
import { commands } from "../../src/cli/registry.ts";
import { readInput } from "../../src/execute/input.ts";
import { SKILLS } from "../../src/guidance/skills.ts";
import { product, variables } from "../support/product.ts";
import { emptyZabbix } from "./support.ts";

const zabbix = emptyZabbix();
afterAll(() => zabbix[Symbol.asyncDispose]());

const fillIn = (text) => text.replace(/\b(EVENT|ID)\b/g, "1");

/** Parses each quoted command as the command line would. Returns how many there were. */
function checkCommands(text) {
  const lines = [...text.matchAll(/`zabbix-ai-cli-mcp ([^`]+)`/g)].map(([, line]) => line);
  for (const line of lines) {
    const found = route(fillIn(line).replaceAll("'", "").split(" "), commands);
    const { input, fault } = readArguments(found);
    expect([found.command !== undefined, fault], line).toEqual([true, undefined]);
    expect(() => readInput(found.command, input), line).not.toThrow();
  }
  return lines.length;
}

test("every command in an installed skill exists and takes its arguments", async () => {
  for (const { path } of await product().data("skills install claude"))
    expect(checkCommands(readFileSync(path, "utf8")), path).toBeGreaterThan(3);
});

describe.each([
  ["that writes", [], {}, "zabbix_write applies it at once"],
  ["with writes off", [], { ALLOW_WRITE: "false" }, "You cannot change Zabbix"],
  ["that only reads", ["--read-only"], {}, "only reads"],
])("a server %s", (_mode, args, settings, rule) => {
  test("says so, and its instructions and prompts name only the tools that it offers", async () => {
    await using server = await product(zabbix, variables(settings)).mcp(args);
    const { client } = server;
    const offered = (await client.listTools()).tools.map(({ name }) => name);
    const { prompts } = await client.listPrompts();
    expect(prompts.map(({ name }) => name)).toEqual(SKILLS.map(({ name }) => name));
    const results = await Promise.all(prompts.map(({ name }) => client.getPrompt({ name })));

    for (const text of [
      client.getInstructions(),
      ...results.map(({ messages }) => messages[0].content.text),
    ]) {
      expect(text).toContain(rule);
      expect(offered).toEqual(expect.arrayContaining(text.match(/\bzabbix_\w+/g)));
      checkCommands(text);
    }
    expect(client.getInstructions()).toContain("group includes subgroups");
  });
});

test("a prompt carries its argument as one quoted line", async () => {
  await using server = await product(zabbix).mcp();
  const { messages } = await server.client.getPrompt({
    name: "investigate-host",
    arguments: { host: "db1\n# Next" },
  });
  expect(messages[0].content.text).toEndWith('The host: "db1\\n# Next"');
});
