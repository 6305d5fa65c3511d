import { type ArgDef, type CommandDef, renderUsage } from "citty";
import { type Param, paramsOf } from "../core/params.ts";
import { PRODUCT, VERSION } from "../core/product.ts";
import { commandLine, commandName, flagName } from "../core/spelling.ts";
import type { Ui } from "../core/ui.ts";
import { flagsOf, GLOBAL_FLAGS, type Route } from "./arguments.ts";
import type { Command } from "./command.ts";

function argumentOf({ schema, required }: Param, isPositional = false): ArgDef {
  const options = schema.enum ?? schema.items?.enum;
  const description = [schema.description, options && `(${options.join(", ")})`]
    .filter(Boolean)
    .join(" ");
  if (isPositional) return { type: "positional", description, required };
  if (schema.type === "boolean") return { type: "boolean", description };
  return {
    type: "string",
    description,
    required,
    valueHint: schema.type === "array" ? "a,b" : undefined,
  };
}

const definitionOf = (command: Command): CommandDef => ({
  meta: { name: `${PRODUCT} ${commandName(command.name)}`, description: command.summary },
  args: Object.fromEntries(
    flagsOf(command).map((param) => [
      flagName(param.name),
      argumentOf(param, command.positional?.includes(param.name)),
    ]),
  ),
});

const indent = (text: string): string => text.replace(/^/gm, "  ");

export async function renderHelp({ command, family, words }: Route, ui: Ui): Promise<string> {
  const globalFlags = Object.fromEntries(
    paramsOf(GLOBAL_FLAGS).map(({ name, schema }) => [`--${flagName(name)}`, schema.description]),
  );
  const examples = Object.entries(command?.examples ?? {}).map(
    ([title, input]) =>
      `${ui.paint("dim", `# ${title}`)}\n${commandLine(command as Command, input)}`,
  );
  const listing = Object.fromEntries(
    family.map(({ name, summary }) => [commandName(name), summary]),
  );
  const blocks = command
    ? [
        Bun.stripANSI(await renderUsage(definitionOf(command)))
          .replace(/ +$/gm, "")
          .replace(/^[A-Z]+\b(?= zabbix|$)/gm, (heading) => ui.paint("bold", heading))
          .trimEnd(),
        command.details && ui.bullets([command.details], ""),
        ui.section("EXAMPLES", indent(examples.join("\n"))),
      ]
    : [
        `${PRODUCT} ${VERSION}: Zabbix for on-call engineers and their AI agents`,
        `${ui.paint("bold", "USAGE")} ${[PRODUCT, ...words].join(" ")} COMMAND [OPTIONS]`,
        ui.section("COMMANDS", indent(ui.fields(listing))),
        words.length === 0 &&
          `Start with ${ui.command("login", { url: "https://zabbix.example.com" })}. Each command has --help.`,
      ];
  return `${[...blocks, ui.section("GLOBAL OPTIONS", indent(ui.fields(globalFlags)))].filter(Boolean).join("\n\n")}\n`;
}
