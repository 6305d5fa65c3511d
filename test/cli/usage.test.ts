import { expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { commands } from "../../src/cli/registry.ts";
import { commandName } from "../../src/core/spelling.ts";
import { BINARY, product } from "../support/product.ts";

const { cli, data, terminal, home, env } = product();

test("with nothing configured, the message says how to log in", async () => {
  expect(await cli("problems list")).toMatchObject({
    code: 3,
    stderr: "",
    error: {
      code: "NO_PROFILE",
      retryable: false,
      suggestion: expect.stringContaining("zabbix-ai-cli-mcp login --url"),
    },
  });
  expect((await terminal("problems list")).text).toContain("login --url");
});

test.each([
  ["nonsense", "problems get, problems list"],
  ["host", "host investigate"],
  ["problem list", "did you mean zabbix-ai-cli-mcp problems list?"],
  ["hosts", "did you mean zabbix-ai-cli-mcp host?"],
  ["triag --json", "did you mean zabbix-ai-cli-mcp triage?"],
  ["host lsit", "did you mean zabbix-ai-cli-mcp host list?"],
  ["problems list --reveal", "at a terminal"],
  ["host delete web1", "host list"],
  ["problems list --sevrity high", "--severity"],
  ["problems list --token abc", "--token-stdin"],
  ["problems list --host", "--host"],
  ["problems list --host --json", "--host"],
  ["problems list --host a --host b", "--host"],
  ["problems list extra", "--host"],
  ["problems list --limit 0", "limit"],
  ["problems list --limit 501", "limit"],
  ["problems list --limit ten", "limit"],
  ["problems list --unacknowledged=maybe", "unacknowledged"],
  ["problems list --output yaml", "output"],
  ["problems get", "event*"],
  ["problems get abc", "event*"],
  ["schema nonsense", "host.investigate"],
])("'%s' is refused, with what is accepted", async (command, accepted) => {
  const { code, error, stderr } = await cli(command);
  expect([code, error.code, stderr]).toEqual([2, "INVALID_ARGUMENTS", ""]);
  expect(error.suggestion).toContain(accepted);
});

test("a negative number is a value, a flag may use underscores, and a change takes no empty flag", async () => {
  const { readArguments, route } = await import("../../src/cli/arguments.ts");
  const read = (...args) => readArguments(route(args, commands));
  expect(read("thresholds", "set", "db1", "{$LOW}", "-5.5").input.value).toBe("-5.5");
  expect(read("timeline", "--from", "-15m", "--host=a_b").input).toEqual({
    from: "-15m",
    host: "a_b",
  });
  expect(read("problems", "list", "--exclude_suppressed", "--search", "a_b").input).toEqual({
    exclude_suppressed: true,
    search: "a_b",
  });
  expect(read("host", "list", "--monitored", "false", "web").input).toEqual({
    monitored: "false",
    search: "web",
  });
  expect(read("items", "recheck", "db1", "--search", "").fault.message).toBe("--search is empty");
});

test("global flags work before and after the command", async () => {
  for (const command of [
    "--profile x problems list",
    "problems --profile x list",
    "problems list --profile=x",
  ]) {
    expect((await cli(command)).error.message).toBe("there is no profile 'x'");
  }
  expect((await terminal("--json version")).text).toContain('"ok": true');
  expect(await cli("--output table problems list")).toMatchObject({
    stdout: "",
    stderr: expect.stringContaining("NO_PROFILE"),
  });
});

test("every command has help with examples, and each example is accepted", async () => {
  const { readArguments, route } = await import("../../src/cli/arguments.ts");
  const { readInput } = await import("../../src/execute/input.ts");
  const overview = (await cli("--help")).stdout;
  for (const command of commands) {
    expect(overview).toContain(`${commandName(command.name)}  `);
    const { code, stdout } = await cli(`${commandName(command.name)} --help`);
    const examples = stdout.split("EXAMPLES")[1].match(/^ {2}zabbix-ai-cli-mcp .*/gm);
    expect([command.name, code, examples.length > 0]).toEqual([command.name, 0, true]);
    for (const example of examples) {
      const words = await Bun.$`sh -c ${`printf '%s\\n' ${example}`}`.text();
      const found = route(words.trim().split("\n").slice(1), commands);
      const { input, fault } = readArguments(found);
      expect([found.command.name, fault]).toEqual([command.name, undefined]);
      const { file, ...others } = input;
      readInput(command, {
        ...others,
        ...(file && { [command.file]: "host" }),
        ...(command.image && { [command.image]: true }),
      });
    }
  }
});

test("schema describes every operation", async () => {
  expect((await data("schema")).map(({ name }) => name)).toContain("problems.list");
  expect((await data("schema host.investigate")).input_schema).toMatchObject({
    required: ["host"],
    additionalProperties: false,
  });
});

test("output appends to a file, and a closed pipe is no error", async () => {
  const log = join(home, "log");
  writeFileSync(log, "first\n");
  await Bun.$`sh -c ${`${BINARY} --version >> ${log}; { ${BINARY} version; ${BINARY} version; } >> ${log}`}`.env(
    env(),
  );
  expect(readFileSync(log, "utf8").trim().split("\n")).toHaveLength(4);
  await Bun.$`sh -c ${`{ echo first; ${BINARY} version; ${BINARY} version; } > ${log}`}`.env(env());
  expect(readFileSync(log, "utf8").trim().split("\n")).toHaveLength(3);
  const piped = await Bun.$`sh -c ${`${BINARY} --help | true`}`.env(env()).quiet();
  expect(piped.stderr.toString()).toBe("");
});

test.each([
  ["/dev/zero", "the file /dev/zero is larger than 4 MiB"],
  [".", "cannot read the file .: it is a folder"],
  ["absent.csv", "cannot read the file absent.csv: it does not exist"],
])("%s is refused as a file to read", async (path, message) => {
  expect((await cli(`host import ${path}`)).error.message).toBe(message);
});

test("a suggested login does not name the profile that cannot be stored", async () => {
  const { error } = await cli("triage --profile environment");
  expect(error.suggestion).toContain("login --url https://zabbix.example.com, or set");
});
