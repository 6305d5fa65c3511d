import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";

import { operations } from "../../src/ops/registry.ts";

const SOURCE = join(import.meta.dir, "../../src");

/** A folder may import from those after it. */
const LAYERS = [
  "main.ts",
  "cli",
  "mcp",
  "guidance",
  "execute",
  "ops",
  "gate",
  "zabbix",
  "config",
  "chart",

  "domain",
  "core",
];

const files = [...new Bun.Glob("**/*.ts").scanSync(SOURCE)].map((path) => ({
  path,
  text: readFileSync(join(SOURCE, path), "utf8"),
}));
const layerOf = (path) => LAYERS.indexOf(path.split("/")[0]);

test("imports run one way", () => {
  const backwards = files.flatMap(({ path, text }) =>
    [...text.matchAll(/(?:from |import\()"(\.[^"]+\.ts)"/g)]
      .map(([, target]) => relative(SOURCE, join(SOURCE, dirname(path), target)))
      .filter((target) => layerOf(path) < 0 || layerOf(target) < layerOf(path))
      .map((target) => `${path} -> ${target}`),
  );
  expect(backwards).toEqual([]);
});

test("pure logic takes the time and the zone as arguments", () => {
  const impure = files.filter(
    ({ path, text }) =>
      /^domain\/|\/model\//.test(path) &&
      /Date\.now|Temporal\.Now|new Date\(\)|process\.|fetch\(/.test(text),
  );
  expect(impure.map(({ path }) => path)).toEqual([]);
});

const pathsWith = (pattern) =>
  files.filter(({ text }) => pattern.test(text)).map(({ path }) => path);

test("one file imports the MCP SDK", () => {
  expect(pathsWith(/@modelcontextprotocol/)).toEqual(["mcp/sdk.ts"]);
});

test("only the gate can send a write", () => {
  expect(pathsWith(/session\.write\(/i)).toEqual(["gate/send.ts"]);
  expect(pathsWith(/\bfetch\(/)).toEqual(["zabbix/client/http.ts"]);
  // Nothing else is handed a session or a server to send with.
  const holders = pathsWith(/import [^;]*\b(Session|Server)\b[^;]* from "\./);
  expect(holders.filter((path) => !/^(execute|gate|zabbix\/client)\//.test(path))).toEqual([]);
});

test("generic code does not branch on an operation's name", () => {
  const names = operations.map(({ name }) => RegExp.escape(name)).join("|");
  const branching = pathsWith(new RegExp(`\\b(operation|name) [!=]== "(${names})"`));
  expect(branching.filter((path) => !path.startsWith("ops/"))).toEqual([]);
});
