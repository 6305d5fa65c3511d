import { invalid } from "../../core/errors.ts";
import { inputSchema, optional, text } from "../../core/params.ts";
import { PRODUCT, VERSION } from "../../core/product.ts";
import { commandLine, commandName } from "../../core/spelling.ts";
import type { Operation } from "../../ops/define.ts";
import { operations } from "../../ops/registry.ts";
import { defineLocal } from "../command.ts";

const overview = ({ name, kind, tool, summary }: Operation) => ({
  name,
  kind: kind === "write" ? "write" : "read",
  command: commandName(name),
  tool,
  summary,
});

export const schema = defineLocal({
  name: "schema",
  summary: "Describe every operation, or one with its JSON Schema",
  input: { operation: optional(text("An operation, such as host.investigate, or api-methods")) },
  positional: ["operation"],
  examples: {
    "Every operation": {},
    "One operation": { operation: "host.investigate" },
    "What api call accepts": { operation: "api-methods" },
  },
  async run(input): Promise<{ data: object }> {
    if (input.operation === undefined) return { data: operations.map(overview) };
    if (input.operation === "api-methods")
      return { data: (await import("../../gate/methods.ts")).methodTable() };
    const found = operations.find(({ name, tool }) =>
      [name, tool, commandName(name)].includes(input.operation),
    );
    if (!found) {
      throw invalid(
        `'${input.operation}' is not an operation`,
        `the operations are: ${operations.map(({ name }) => name).join(", ")}`,
      );
    }
    const examples = Object.values(found.examples).map((example) => commandLine(found, example));
    return {
      data: {
        ...overview(found),
        details: found.details,
        input_schema: inputSchema(found.input),
        examples,
      },
    };
  },
});

export const version = defineLocal({
  name: "version",
  summary: "This program's version",
  input: {},
  examples: { Show: {} },
  run: async () => ({ data: { name: PRODUCT, version: VERSION, runtime: `Bun ${Bun.version}` } }),
  view: ({ name, version, runtime }) => [`${name} ${version} (${runtime})`],
});
