import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { run } from "../../lab/system.ts";
import { generated } from "../../scripts/generate.ts";
import { BINARY, variables } from "../support/product.ts";
import { lacks, ROOT } from "./support.ts";

test.each(Object.keys(generated))("%s matches the registry", (path) => {
  const isCurrent = readFileSync(join(ROOT, path), "utf8") === generated[path];
  expect(isCurrent, `${path} is out of date: run \`npm run generate\``).toBe(true);
});

describe("the smoke check", () => {
  const smoke = (...command) =>
    run([process.execPath, join(ROOT, "scripts/smoke.mjs"), ...command]);

  test("passes on the binary", async () => {
    expect(await smoke(BINARY, "mcp")).toMatch(/lists its \d+ tools/);
  });

  test("fails on a program that is no server", async () => {
    await expect(smoke(BINARY, "version")).rejects.toThrow("failed");
  });
});

test.skipIf(lacks("actionlint"))("actionlint accepts the workflows", async () => {
  const workflows = new Bun.Glob(".github/workflows/*.yml").scanSync({ cwd: ROOT, dot: true });
  expect(await run(["actionlint", ...workflows], { cwd: ROOT })).toBe("");
});

test("the build refuses a platform that it does not know", async () => {
  const building = run([process.execPath, "build.ts", "--platform", "plan9"], { cwd: ROOT });
  await expect(building).rejects.toThrow('no platform "plan9"');
});

test("the lock file holds no address", () => {
  expect(readFileSync(join(ROOT, "bun.lock"), "utf8")).not.toContain("://");
});

test("the binary starts with nothing in its environment but a URL and a token", async () => {
  const env = variables({ URL: "http://127.0.0.1:1", TOKEN: "a-token-for-tests" });
  const input = '{"jsonrpc":"2.0","id":1,"method":"tools/list"}\n';
  expect(await run([BINARY, "mcp"], { env, input })).toContain("zabbix_problems");
});
