// The two source files that are made from the operations: their list, and their names as types.
import { join } from "node:path";
import type { Declaration } from "../src/core/declaration.ts";
import { ROOT } from "./compile.ts";

const OPS = join(ROOT, "src/ops");
const GENERATED = "// Written by `npm run generate`.";

const isOperation = (value: unknown): boolean =>
  typeof value === "object" && value !== null && "kind" in value && "examples" in value;

/** Lists every operation, and every list of them, that a file in a noun's folder exports. */
export async function registrySource(): Promise<string> {
  const imports: string[] = [];
  const entries: string[] = [];
  for (const path of [...new Bun.Glob("*/*.ts").scanSync(OPS)].sort()) {
    const exported = Object.entries(await import(join(OPS, path)));
    const found = exported.filter(([, value]) => [value].flat().some(isOperation));
    if (found.length === 0) continue;
    const names = found.map(([name]) => name).join(", ");
    imports.push(`import { ${names} } from "./${path.replaceAll("\\", "/")}";`);
    entries.push(...found.map(([name, value]) => (Array.isArray(value) ? `...${name}` : name)));
  }
  imports.push('import type { Operation } from "./define.ts";');
  const pathOf = (line: string): string => line.slice(line.indexOf('"'));
  imports.sort((a, b) => pathOf(a).localeCompare(pathOf(b)));
  return `${GENERATED}
${imports.join("\n")}

/** Commands, help, completion, MCP tools, \`schema\` and the reference are all made from this. */
export const operations: Operation[] = [${entries.join(", ")}];`;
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
