import { expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { product, scratch } from "../support/product.ts";

const NAMES = [
  "triage",
  "investigate-host",
  "missing-alert",
  "missing-data",
  "tune-trigger",
  "post-mortem",
  "maintenance",
  "manage-hosts",
].map((name) => `zabbix-${name}`);
const filesIn = (folder) => NAMES.map((name) => join(folder, "skills", name, "SKILL.md"));

test.each([
  ["claude", ".claude"],
  ["codex", ".agents"],
])(
  "skills install %s writes each listed skill to %s, at home or in the project",
  async (agent, folder) => {
    const [user, cwd] = [product(), scratch()];
    const paths = async (flags) =>
      (await user.data(`skills install ${agent} ${flags}`, { cwd })).map(({ path }) => path);
    expect(await paths("")).toEqual(filesIn(join(user.home, folder)));
    expect(await paths("--project")).toEqual(filesIn(join(cwd, folder)));
    const headers = filesIn(join(cwd, folder)).map((path) =>
      Bun.YAML.parse(readFileSync(path, "utf8").split("---")[1]),
    );
    expect(headers).toEqual(await user.data("skills list"));
  },
);

test("Claude Code's own folder setting is followed", async () => {
  const folder = scratch();
  const installed = await product({}, { CLAUDE_CONFIG_DIR: folder }).data("skills install claude");
  expect(installed.map(({ path }) => path)).toEqual(filesIn(folder));
});

test("an edited skill is kept, until --force", async () => {
  const user = product();
  const [{ path }] = await user.data("skills install claude");
  const original = readFileSync(path, "utf8");
  writeFileSync(path, "my own steps");

  const again = await user.cli("skills install claude");
  expect(again.data.map(({ status }) => status)).toEqual(["kept", ...Array(7).fill("unchanged")]);
  expect([again.warnings, readFileSync(path, "utf8")]).toEqual([
    [expect.stringContaining("--force")],
    "my own steps",
  ]);

  expect((await user.data("skills install claude --force"))[0].status).toBe("replaced");
  expect(readFileSync(path, "utf8")).toBe(original);
});
