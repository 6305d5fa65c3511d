import { parseArgs } from "node:util";
import { invalid } from "../core/errors.ts";
import { TypedList } from "../core/lists.ts";
import { choice, flag, optional, type Param, paramsOf, text } from "../core/params.ts";
import { PRODUCT } from "../core/product.ts";
import { commandName, flagName, nearest } from "../core/spelling.ts";
import type { Command } from "./command.ts";

export const GLOBAL_FLAGS = {
  profile: optional(text("The profile to use")),
  output: optional(
    choice("auto is a table at a terminal and JSON elsewhere", ["auto", "json", "table", "csv"]),
  ),
  json: flag("Short for --output json"),
  timeout: optional(text("Longest wait for one reply from Zabbix (default 30s)")),
  token_stdin: flag("Read the Zabbix token from standard input"),
  debug: flag("Log requests, with secrets masked, and the stack of any defect to stderr"),
  reveal: flag("Show what a read would mask; only at a terminal"),
  help: flag("Show help"),
};

const NEGATIVE_NUMBER = /^-\d[\w.]*$/;

const globals = paramsOf(GLOBAL_FLAGS);

/** Takes the place of the input that holds a file's text. */
export const FILE = "file";

/** A command's own flags. */
export function flagsOf(command: Command | undefined): Param[] {
  if (!command) return [];
  const { input, image, file } = command;
  const flags = { ...(file && { [FILE]: text("The file, or - for standard input") }), ...input };
  if (image) Object.assign(flags, { [image]: optional(text("Write a PNG to this file")) });
  return paramsOf(flags).filter(({ name }) => name !== file);
}

export function positionalsOf({ file, positional = [] }: Command): string[] {
  return file ? [FILE, ...positional.filter((name) => name !== file)] : positional;
}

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
  // Flags may be spelt as MCP parameters are, and a negative number is a value, not a row of short
  // flags.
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

export interface Route<Entry = Command> {
  /** The words that name a command, or the noun of several. */
  words: string[];
  command?: Entry;
  /** The commands that begin with `words`. */
  family: Entry[];
  /** The arguments without those words. */
  rest: string[];
  /** A word that continues no command. */
  stray?: string;
}

export function route<Entry extends { name: string }>(
  args: string[],
  commands: Entry[],
): Route<Entry> {
  const found: Route<Entry> = { words: [], family: commands, rest: args };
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
  /**
   * The first thing wrong. Parsing goes on past it, so that it is reported in the format asked for.
   */
  fault?: Error;
}

type Token = ReturnType<typeof tokenise>[number];

class ArgumentReader {
  readonly parsed: Arguments = { global: {}, input: {} };
  readonly #own: Param[];
  readonly #positionals: string[] = [];
  /** Where `false` stands in `--monitored false`, which is then no positional. */
  #answerAt?: number;

  constructor(readonly route: Route) {
    this.#own = flagsOf(route.command);
    for (const token of tokenise(route.rest, [...globals, ...this.#own])) this.#read(token);
    this.#placePositionals();
  }

  #read(token: Token): void {
    if (token.kind === "positional" && token.index !== this.#answerAt) {
      this.#positionals.push(token.value);
    }
    if (token.kind !== "option") return;
    const { name, rawName, value, inlineValue, index } = token;
    const param = [...this.#own, ...globals].find((known) => flagName(known.name) === name);
    if (!param) this.#refuseUnknown(name, rawName);
    else if (param.schema.type === "boolean") this.#assign(param, value ?? this.#answerTo(index));
    else if (value === undefined || (!inlineValue && value.startsWith("--"))) {
      this.#refuse(`${rawName} needs a value`);
    } else this.#assign(param, value);
  }

  #answerTo(flagIndex: number): string | true {
    const next = this.route.rest[flagIndex + 1] ?? "";
    if (!/^(true|false)$/i.test(next)) return true;
    this.#answerAt = flagIndex + 1;
    return next;
  }

  #placePositionals(): void {
    const { command } = this.route;
    const slots = (command ? positionalsOf(command) : [])
      .filter((name) => !(name in this.parsed.input))
      .flatMap((name) => this.#own.filter((param) => param.name === name));
    const overflow = slots.at(-1)?.schema.type === "array" ? slots.at(-1) : undefined;
    const count = this.#positionals.length;
    for (const [index, value] of this.#positionals.entries()) {
      const slot = slots[index] ?? overflow;
      if (slot) this.#assign(slot, value);
      else this.#refuse(`too many arguments (${count}); quote a value that holds spaces`);
    }
  }

  #assign(param: Param, value: string | boolean): void {
    const values = this.#own.includes(param) ? this.parsed.input : this.parsed.global;
    const earlier = values[param.name];
    const flag = `--${flagName(param.name)}`;
    // In a script this is an unset variable, and leaving the option out could widen the change.
    if (value === "" && "plan" in (this.route.command ?? {})) this.#refuse(`${flag} is empty`);
    else if (param.schema.type === "array") {
      const texts = earlier instanceof TypedList ? earlier.texts : [];
      values[param.name] = new TypedList([...texts, String(value)]);
    } else if (earlier === undefined || earlier === value) values[param.name] = value;
    else this.#refuse(`${flag} was given twice`);
  }

  #flags(): string[] {
    return [...this.#own, ...globals].map(({ name }) => `--${flagName(name)}`);
  }

  #refuseUnknown(name: string, rawName: string): void {
    const meant = nearest(rawName, this.#flags());
    if (name === "token") this.#refuse("a token is never a flag; use --token-stdin");
    else this.#refuse(`unknown flag ${rawName}${meant ? `; did you mean ${meant}?` : ""}`);
  }

  #refuse(message: string): void {
    const help = [PRODUCT, ...this.route.words, "--help"].join(" ");
    this.parsed.fault ??= invalid(message, `accepted: ${this.#flags().join(", ")}; see ${help}`);
  }
}

export const readArguments = (route: Route): Arguments => new ArgumentReader(route).parsed;
