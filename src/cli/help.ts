// citty lays out every page of help.

import { type ArgDef, type ArgsDef, type CommandDef, renderUsage } from "citty";
import { joined } from "../core/collections.ts";
import { type Param, paramsOf } from "../core/params.ts";
import { PRODUCT, VERSION } from "../core/product.ts";
import { commandLine, commandName, flagName } from "../core/spelling.ts";
import type { Ui } from "../core/ui.ts";
import { flagsOf, GLOBAL_FLAGS, positionalsOf, type Route } from "./arguments.ts";
import type { Command } from "./command.ts";

const HEADING = /^(USAGE|ARGUMENTS|OPTIONS|COMMANDS)\b/gm;

function argumentOf({ schema, required }: Param, isPositional: boolean): ArgDef {
  const options = schema.enum ?? schema.items?.enum;
  const description = joined([schema.description, options && `(${options.join(", ")})`], " ");
  if (isPositional) return { type: "positional", description, required };
  if (schema.type === "boolean") return { type: "boolean", description };
  const valueHint = schema.type === "array" ? "a,b" : undefined;
  return { type: "string", description, required, valueHint };
}

function argumentsOf(params: Param[], positionals: string[] = []): ArgsDef {
  // citty puts positionals in the order that it meets them.
  const place = ({ name }: Param): number => positionals.indexOf(name);
  const entries = params
    .toSorted((a, b) => place(a) - place(b))
    .map((param) => [flagName(param.name), argumentOf(param, place(param) >= 0)]);
  return Object.fromEntries(entries);
}

const ofCommand = (command: Command): CommandDef => ({
  meta: { name: `${PRODUCT} ${commandName(command.name)}`, description: command.summary },
  args: argumentsOf([...flagsOf(command), ...paramsOf(GLOBAL_FLAGS)], positionalsOf(command)),
});

/** The commands under `words`, with those of one noun together. */
function ofFamily({ family, words }: Route): CommandDef {
  const nouns = Map.groupBy(family, ({ name }) => name.split(".")[0]);
  const entries = [...nouns.values()].flat().map(({ name, summary }) => {
    const label = commandName(name).split(" ").slice(words.length).join(" ");
    return { label, meta: { description: summary } };
  });
  // citty aligns names on the right, which would hide the nouns.
  const width = Math.max(...entries.map(({ label }) => label.length));
  const subCommands = entries.map(({ label, meta }) => [label.padEnd(width), { meta }]);
  const description = "Zabbix for on-call engineers and their AI agents";
  return {
    meta: { name: [PRODUCT, ...words].join(" "), version: VERSION, description },
    args: argumentsOf(paramsOf(GLOBAL_FLAGS)),
    subCommands: Object.fromEntries(subCommands),
  };
}

/** citty colours by its own rules, and lists every command on the usage line. */
async function usage(definition: CommandDef, ui: Ui): Promise<string> {
  return Bun.stripANSI(await renderUsage(definition))
    .replace(/(?<=^USAGE .*\[OPTIONS\] ).*\|.*$/m, "<command>")
    .replace(/ +$/gm, "")
    .replace(HEADING, (heading) => ui.paint("bold", heading))
    .trimEnd();
}

function examplesOf(command: Command, ui: Ui): string {
  const lines = Object.entries(command.examples).flatMap(([title, input]) => [
    ui.paint("dim", `# ${title}`),
    commandLine(command, input),
  ]);
  return `${ui.paint("bold", "EXAMPLES")}\n\n${lines.map((line) => `  ${line}`).join("\n")}`;
}

export async function renderHelp(route: Route, ui: Ui): Promise<string> {
  const { command, words } = route;
  const start = `Start with ${ui.command("login", { url: "https://zabbix.example.com" })}`;
  const blocks = command
    ? [
        await usage(ofCommand(command), ui),
        command.details && ui.bullets([command.details], ""),
        examplesOf(command, ui),
      ]
    : [await usage(ofFamily(route), ui), words.length === 0 && start];
  return `${joined(blocks, "\n\n")}\n`;
}
