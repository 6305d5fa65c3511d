import manifest from "../manifest.json";
import { description, version } from "../package.json";
import { GLOBAL_FLAGS } from "../src/cli/arguments.ts";
import type { Command } from "../src/cli/command.ts";
import { commands } from "../src/cli/registry.ts";
import { type Param, paramsOf } from "../src/core/params.ts";
import { ENV_PREFIX } from "../src/core/product.ts";
import { commandLine, commandName, flagName } from "../src/core/spelling.ts";
import { Runtime } from "../src/execute/runtime.ts";
import { SKILLS } from "../src/guidance/skills.ts";
import { LIST_TOOL, listKindOf } from "../src/mcp/list-tool.ts";
import { toolsFor } from "../src/mcp/tools.ts";
import { isChange } from "../src/ops/define.ts";
import { operations } from "../src/ops/registry.ts";

/** Every tool: those of a server that may write, whatever this machine's own settings are. */
const env = {
  [`${ENV_PREFIX}URL`]: "https://zabbix.example.com",
  [`${ENV_PREFIX}CONFIG_DIR`]: import.meta.dir,
};
const tools = toolsFor(new Runtime({ env }), { readOnly: false }).map(({ listing }) => listing);

const code = (text: string): string => `\`${text}\``;
const prose = (text = ""): string => text.replace(/[*<]/g, "\\$&");
const firstSentence = (text = ""): string => text.replace(/\.(\s.*)?$/s, "");
const link = ({ name }: Command): string =>
  `[${code(commandName(name))}](#${commandName(name).replaceAll(" ", "-")})`;

function table(headings: string[], rows: string[][]): string {
  const line = (cells: string[]): string =>
    `| ${cells.map((cell) => cell.replaceAll("|", "\\|").replaceAll("\n", " ")).join(" | ")} |`;
  return rows.length > 0 ? [headings, headings.map(() => "---"), ...rows].map(line).join("\n") : "";
}

function typeOf({
  type,
  enum: options,
  items,
  minimum,
  maximum,
  pattern,
}: Param["schema"]): string {
  if (items) return `list: ${typeOf(items)}`;
  if (options) return options.map(code).join(", ");
  if (type === "integer") return `${minimum} to ${maximum}`;
  return {
    string: pattern ? "id" : "text",
    number: "number",
    boolean: "switch",
    object: "JSON",
    array: "list",
  }[type];
}

const flagTable = (input: Command["input"], positional: string[] = []): string =>
  table(
    ["Flag", "Takes", "Meaning"],
    paramsOf(input).map(({ name, schema, required }) => [
      [
        code(`--${flagName(name)}`),
        required && "required",
        positional.includes(name) && "positional",
      ]
        .filter(Boolean)
        .join(", "),
      typeOf(schema),
      prose(schema.description),
    ]),
  );

const section = (command: Command): string[] => [
  `### ${commandName(command.name)}`,
  prose(`${command.summary}. ${command.details ?? ""}`.trim()),
  flagTable(command.input, command.positional),
  [
    "```sh",
    ...Object.entries(command.examples).map(
      ([title, input]) => `# ${title}\n${commandLine(command, input)}`,
    ),
    "```",
  ].join("\n"),
];

function toolsOffering({ name }: Command): string[] {
  const operation = operations.find((known) => known.name === name);
  if (!operation) return [];
  const reading = listKindOf(operation) ? LIST_TOOL : operation.tool;
  return [reading ?? [], isChange(operation) ? "zabbix_write" : []].flat();
}

const blocks = (): string[] => [
  "# Command and tool reference",
  "`npm run generate` writes this page from the registry. `--help` and `schema` print the same facts.",
  "## Commands",
  "`zabbix_plan_create` takes the same operations as `zabbix_write`, and only plans them.",
  table(
    ["Command", "MCP tool", "Purpose"],
    commands.map((command) => [
      link(command),
      toolsOffering(command).map(code).join(", "),
      prose(command.summary),
    ]),
  ),
  "## Global flags",
  "They work before or after the command. A list is comma-separated or repeated.",
  flagTable(GLOBAL_FLAGS),
  "## MCP tools",
  "A parameter is its command's flag, with `_` for `-`. Required ones are in bold.",
  table(
    ["Tool", "Parameters", "Purpose"],
    tools.map(({ name, description, inputSchema: { properties = {}, required } }) => [
      code(name),
      Object.keys(properties)
        .map((param) => (required?.includes(param) ? `**${code(param)}**` : code(param)))
        .join(", "),
      prose(firstSentence(description)),
    ]),
  ),
  "## MCP prompts",
  table(
    ["Prompt", "Optional argument", "Purpose"],
    SKILLS.map(({ name, subject, title }) => [
      code(name),
      `${code(subject.name)}: ${subject.description}`,
      title,
    ]),
  ),
  "## Each command",
  ...commands.flatMap(section),
];

export const reference = (): string => blocks().filter(Boolean).join("\n\n");

export function bundleManifest(): string {
  const listed = tools.map(({ name, description }) => ({
    name,
    description: firstSentence(description),
  }));
  return JSON.stringify({ ...manifest, version, description, tools: listed }, null, 2);
}
