import { joined } from "../core/collections.ts";
import { exitCodeOf, invalid, type Suggest } from "../core/errors.ts";
import { PRODUCT } from "../core/product.ts";
import { commandName, nearest } from "../core/spelling.ts";
import type { System } from "../core/system.ts";
import { cleanDeep } from "../domain/untrusted.ts";
import { readInput } from "../execute/input.ts";
import { errorBody, logDefect, type Reply } from "../execute/respond.ts";
import { GLOBAL_FLAGS, type Route, readArguments, route } from "./arguments.ts";
import { catalogue } from "./catalogue.ts";
import type { Command } from "./command.ts";
import { type GlobalFlags, invoke } from "./invoke.ts";
import { createLog } from "./log.ts";
import { renderError, renderNotes, renderPage } from "./page.ts";
import { commandSuggester } from "./suggestions.ts";
import { createUi } from "./ui.ts";

type Format = "json" | "table" | "csv";

function unknownCommand({ words, stray, family, rest }: Route): Error {
  const typed = joined([...words, stray], " ");
  const names = family.map(({ name }) => commandName(name));
  // The word after a mistyped noun may still be its verb.
  const withNext = `${typed} ${rest[rest.indexOf(stray ?? "") + 1]}`;
  const nouns = names.map((name) => name.replace(/ .*/, ""));
  const meant = stray && (nearest(withNext, names) ?? nearest(typed, [...names, ...nouns]));
  const guess = meant ? `did you mean ${PRODUCT} ${meant}? ` : "";
  return invalid(
    `'${typed}' is not a command`,
    `${guess}the commands are: ${names.join(", ")}; see ${PRODUCT} --help`,
  );
}

function formatOf({ json, output = "auto" }: GlobalFlags, { stdout }: System): Format {
  if (json) return "json";
  if (output !== "auto") return output;
  return stdout.isTerminal ? "table" : "json";
}

interface Printer {
  system: System;
  suggest: Suggest;
  format: Format;
  command?: Command;
}

/** Throws only before it has printed anything. */
async function print({ envelope, forView, rowsIn }: Reply, printer: Printer): Promise<void> {
  const { system, suggest, format, command } = printer;
  const { stdout, stderr } = system;
  const ownsOutput = command?.kind === "local" && command.ownsOutput;
  if (format === "json" && !ownsOutput) {
    await stdout.write(`${JSON.stringify(envelope, null, stdout.isTerminal ? 2 : 0)}\n`);
    return;
  }
  if (!envelope.ok) {
    await stderr.write(renderError(command, envelope.error, createUi(system, stderr, suggest)));
    return;
  }
  if (ownsOutput || !command) return;
  if (format === "csv") {
    await stdout.write((await import("./csv.ts")).renderCsv(envelope.data, rowsIn));
    const notes = renderNotes(envelope, createUi(system, stderr, suggest));
    if (notes) await stderr.write(`${notes}\n`);
    return;
  }
  const ui = createUi(system, stdout, suggest, envelope.meta.clock_offset_seconds);
  await stdout.write(renderPage(command, { ...envelope, data: forView?.() ?? envelope.data }, ui));
}

/** A read is loaded alone, which saves a quarter of its processor time. */
async function loadCommands(args: string[]): Promise<Command[]> {
  const load = route(args, catalogue).command?.load;
  if (load) return [await load()];
  return (await import("./registry.ts")).commands;
}

/** Returns the exit code. */
export async function runCli(args: string[], system: System): Promise<number> {
  const commands = await loadCommands(args);
  const found = route(args, commands);
  const { command, words, stray } = found;
  const { global, input, fault } = readArguments(found);
  const suggest = commandSuggester(global.profile as string | undefined);
  const ui = createUi(system, system.stdout, suggest);
  let log = createLog(system.stderr, false);
  let flags: GlobalFlags = {};

  const finish = async (reply: Reply): Promise<number> => {
    await print(reply, { system, suggest, command, format: formatOf(flags, system) });
    return reply.envelope.ok ? 0 : exitCodeOf(reply.envelope.error.code);
  };
  try {
    flags = readInput({ name: PRODUCT, input: GLOBAL_FLAGS, examples: {} }, global);
    if (flags.debug) log = createLog(system.stderr, true);
    if (stray === undefined && (flags.help || (words.length === 0 && !fault))) {
      await system.stdout.write(await (await import("./help.ts")).renderHelp(found, ui));
      return 0;
    }
    if (!command && (stray !== undefined || words.length > 0)) throw unknownCommand(found);
    if (fault || !command) throw fault;
    if (formatOf(flags, system) === "csv" && input.apply !== undefined) {
      throw invalid("a change has no list of rows to write as CSV", "use --output json");
    }
    return await finish(await invoke(command, input, { flags, system, ui, log, commands }));
  } catch (error) {
    logDefect(log, error);
    return finish({ envelope: cleanDeep({ ok: false, error: errorBody(error, suggest) }) });
  }
}
