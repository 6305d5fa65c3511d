// `npm run generate`: rewrites the files that come from the operations.
// A test fails while they are out of date.
import { join } from "node:path";
import { ROOT } from "./compile.ts";
import { catalogueSource, namesSource, registrySource } from "./registry.ts";

/** Each file's text by its path. */
export const generated: Record<string, string> = {};

/** Formats as the linter would, so that linting changes nothing. */
async function generate(path: string, text: string): Promise<void> {
  const biome = [process.execPath, "x", "--bun", "biome"];
  const format = Bun.$`${biome} format --stdin-file-path=${path} < ${Buffer.from(text)}`;
  const formatted = await format.cwd(ROOT).text();
  generated[path] = formatted;
  if (import.meta.main) await Bun.write(join(ROOT, path), formatted);
}

await generate("src/ops/registry.ts", await registrySource());

// These load the registry, so it is written first.
const { commands } = await import("../src/cli/registry.ts");
const { bundleManifest, reference } = await import("./reference.ts");
await Promise.all([
  generate("src/cli/catalogue.ts", await catalogueSource(commands)),
  generate("src/core/param-names.ts", namesSource(commands)),
  generate("manifest.json", bundleManifest()),
  generate("docs/reference.md", reference()),
]);

if (import.meta.main) console.log(`Wrote ${Object.keys(generated).sort().join(", ")}.`);
