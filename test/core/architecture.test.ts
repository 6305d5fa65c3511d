import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";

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
  "view",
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

test("domain logic takes the time and the zone as arguments", () => {
  const impure = files.filter(
    ({ path, text }) =>
      path.startsWith("domain/") &&
      /Date\.now|Temporal\.Now|new Date\(\)|process\.|fetch\(/.test(text),
  );
  expect(impure.map(({ path }) => path)).toEqual([]);
});
