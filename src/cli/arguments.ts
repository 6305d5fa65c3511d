import { parseArgs } from "node:util";
import { invalid } from "../core/errors.ts";
import { choice, flag, optional, type Param, paramsOf, text } from "../core/params.ts";
import { PRODUCT } from "../core/product.ts";
import { commandName, flagName } from "../core/spelling.ts";
import { splitList } from "../execute/input.ts";
import type { Command } from "./command.ts";

export const GLOBAL_FLAGS = {
  profile: optional(text("The profile to use")),
  output: optional(
    choice("auto is a table at a terminal and JSON elsewhere", ["auto", "json", "table"]),
  ),
  json: flag("Short for --output json"),
  timeout: optional(text("Longest wait for one reply from Zabbix (default 30s)")),
  token_stdin: flag("Read the Zabbix token from standard input"),
  debug: flag("Log requests, with secrets masked, to stderr"),
  help: flag("Show help"),
};

const NEGATIVE_NUMBER = /^-\d[\w.]*$/;

const globals = paramsOf(GLOBAL_FLAGS);

/** A command's own flags. */
export const flagsOf = (command: Command | undefined): Param[] =>
  paramsOf({
    ...command?.input,
    ...(command?.image && { [command.image]: optional(text("Write a PNG to this file")) }),
  });

/** Lenient, so that every refusal is worded here and lists what is accepted. */
function tokenise(args: string[], params: Param[]) {
  const options = Object.fromEntries(
    params.map(({ name, schema }) => [
      flagName(name),
      {
        type: schema.type === "boolean" ? "boolean" : "string",
        ...(name === "help" && { short: "h" }),
      } as const,
    ]),
  );
  // Flags may be spelt as MCP parameters are, and a negative number is a value, not a row of short flags.
  const respelt = args.map((arg) =>
    NEGATIVE_NUMBER.test(arg)
      ? "0"
      : arg.replace(/^--[a-z_]+(?==|$)/, (name) =>
          flagName(name).slice(2) in options ? flagName(name) : name,
        ),
  );
  const { tokens } = parseArgs({
    args: respelt,
    options,
    strict: false,
    allowPositionals: true,
    tokens: true,
  });
  return tokens.map((token) => {
    if (token.kind === "positional") return { ...token, value: args[token.index] as string };
    return token.kind === "option" && token.inlineValue === false
      ? { ...token, value: args[token.index + 1] as string }
      : token;
  });
}

export interface Route {
  /** The words that name a command, or the noun of several. */
  words: string[];
  command?: Command;
  /** The commands that begin with `words`. */
  family: Command[];
  /** The arguments without those words. */
  rest: string[];
  /** A word that continues no command. */
  stray?: string;
}

export function route(args: string[], commands: Command[]): Route {
  const found: Route = { words: [], family: commands, rest: args };
  const taken = new Set<number>();
  for (const token of tokenise(args, globals)) {
    if (token.kind !== "positional") continue;
    if (token.value === "help" && taken.size === 0)
      return route([...args.toSpliced(token.index, 1), "--help"], commands);
    const name = [...found.words, flagName(token.value)].join(" ");
    const family = commands.filter((command) =>
      `${commandName(command.name)} `.startsWith(`${name} `),
    );
    if (family.length === 0) return { ...found, stray: token.value };
    taken.add(token.index);
    const command = family.find((candidate) => commandName(candidate.name) === name);
    Object.assign(found, {
      words: name.split(" "),
      family,
      command,
      rest: args.filter((_, index) => !taken.has(index)),
    });
    if (command) break;
  }
  return found;
}

export interface Arguments {
  global: Record<string, unknown>;
  input: Record<string, unknown>;
  /** The first thing wrong. Parsing goes on past it, so that it is reported in the format asked for. */
  fault?: Error;
}

export function readArguments({ rest, command, words }: Route): Arguments {
  const own = flagsOf(command);
  const parsed: Arguments = { global: {}, input: {} };
  const refuse = (message: string): void => {
    const accepted = [...own, ...globals].map(({ name }) => `--${flagName(name)}`).join(", ");
    parsed.fault ??= invalid(
      message,
      `accepted: ${accepted}; see ${[PRODUCT, ...words].join(" ")} --help`,
    );
  };
  const assign = (param: Param, value: string | boolean): void => {
    const values = own.includes(param) ? parsed.input : parsed.global;
    const earlier = values[param.name];
    // In a script this is an unset variable, and leaving the option out could widen the change.
    if (value === "" && command && "plan" in command) refuse(`--${flagName(param.name)} is empty`);
    else if (param.schema.type === "array") {
      try {
        values[param.name] = [earlier ?? [], splitList(param.name, String(value))].flat();
      } catch (error) {
        parsed.fault ??= error as Error;
      }
    } else if (earlier === undefined || earlier === value) values[param.name] = value;
    else refuse(`--${flagName(param.name)} was given twice`);
  };

  const positionals: string[] = [];
  // As in `--monitored false`, which would otherwise switch the flag on and search for "false".
  let answerAt: number | undefined;
  for (const token of tokenise(rest, [...globals, ...own])) {
    if (token.kind === "positional" && token.index !== answerAt) positionals.push(token.value);
    if (token.kind !== "option") continue;
    const param = [...own, ...globals].find(({ name }) => flagName(name) === token.name);
    if (!param)
      refuse(
        token.name === "token"
          ? "a token is never a flag; use --token-stdin"
          : `unknown flag ${token.rawName}`,
      );
    else if (param.schema.type === "boolean") {
      const answer =
        token.value === undefined
          ? rest[token.index + 1]?.match(/^(true|false)$/i)?.[0]
          : undefined;
      if (answer) answerAt = token.index + 1;
      assign(param, token.value ?? answer ?? true);
    } else if (token.value === undefined || (!token.inlineValue && token.value.startsWith("--")))
      refuse(`${token.rawName} needs a value`);
    else assign(param, token.value);
  }

  const open = (command?.positional ?? []).filter((name) => !(name in parsed.input));
  const slots = open.flatMap((name) => own.filter((param) => param.name === name));
  for (const [index, value] of positionals.entries()) {
    const last = slots.at(-1);
    const slot = slots[index] ?? (last?.schema.type === "array" ? last : undefined);
    if (slot) assign(slot, value);
    else refuse(`too many arguments (${positionals.length}); quote a value that holds spaces`);
  }
  return parsed;
}
