// The source files that are made from the operations: their list, the command line's catalogue,
// and their names as types.
import { join } from "node:path";
import type { Command } from "../src/cli/command.ts";
import type { Declaration } from "../src/core/declaration.ts";
import { ROOT } from "./compile.ts";

const OPS = join(ROOT, "src/ops");
const GENERATED = "// Written by `npm run generate`.";

const isOperation = (value: unknown): boolean =>
  typeof value === "object" && value !== null && "kind" in value && "examples" in value;

interface Export {
  /** Under `src/ops`. */
  path: string;
  name: string;
  value: Declaration | Declaration[];
}

/** Every operation, and every list of them, that a file in a noun's folder exports. */
async function exportedOperations(): Promise<Export[]> {
  const found: Export[] = [];
  for (const file of [...new Bun.Glob("*/*.ts").scanSync(OPS)].sort()) {
    const path = file.replaceAll("\\", "/");
    for (const [name, value] of Object.entries<Export["value"]>(await import(join(OPS, file)))) {
      if ([value].flat().some(isOperation)) found.push({ path, name, value });
    }
  }
  return found;
}

export async function registrySource(): Promise<string> {
  const found = await exportedOperations();
  const imports = [...Map.groupBy(found, ({ path }) => path)].map(
    ([path, own]) => `import { ${own.map(({ name }) => name).join(", ")} } from "./${path}";`,
  );
  const entries = found.map(({ name, value }) => (Array.isArray(value) ? `...${name}` : name));
  imports.push('import type { Operation } from "./define.ts";');
  const pathOf = (line: string): string => line.slice(line.indexOf('"'));
  imports.sort((a, b) => pathOf(a).localeCompare(pathOf(b)));
  return `${GENERATED}
${imports.join("\n")}

/** Commands, help, completion, MCP tools, \`schema\` and the reference are all made from this. */
export const operations: Operation[] = [${entries.join(", ")}];`;
}

/** Only reads load alone: each that does splits the bundle further, which costs a server memory. */
export async function catalogueSource(commands: readonly Command[]): Promise<string> {
  const found = await exportedOperations();
  const entries = commands.map(({ name, kind, positional, image, file }) => {
    const members = JSON.stringify({ name, positional, image, file }).slice(1, -1);
    const source = found.find(({ value }) => !Array.isArray(value) && value.name === name);
    if (!source || kind !== "read") return `{ ${members} }`;
    return `{ ${members}, load: async () => (await import("../ops/${source.path}")).${source.name} }`;
  });
  return `${GENERATED}
import type { CatalogueEntry } from "./command.ts";

export const catalogue: CatalogueEntry[] = [${entries.join(", ")}];`;
}

export function namesSource(commands: readonly Declaration[]): string {
  const members = commands.map(({ name, input }) => {
    const params = Object.keys(input).map((param) => JSON.stringify(param));
    return `"${name}": ${params.join(" | ") || "never"};`;
  });
  return `${GENERATED}

/** Each command's parameters, so that the compiler can check a suggestion. */
export interface ParamNames {
${members.sort().join("\n")}
}`;
}
