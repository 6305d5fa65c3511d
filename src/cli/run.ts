import { exitCodeOf, invalid } from "../core/errors.ts";
import { PRODUCT } from "../core/product.ts";
import { commandName } from "../core/spelling.ts";
import type { System } from "../core/system.ts";
import { cleanDeep } from "../domain/untrusted.ts";
import { readInput } from "../execute/input.ts";
import { errorBody, logDefect, type Reply } from "../execute/respond.ts";
import { GLOBAL_FLAGS, type Route, readArguments, route } from "./arguments.ts";
import type { Command } from "./command.ts";
import { type GlobalFlags, invoke } from "./invoke.ts";
import { createLog } from "./log.ts";
import { renderError, renderPage } from "./page.ts";
import { commandSuggester, commands } from "./registry.ts";
import { createUi } from "./ui.ts";

function unknownCommand({ words, stray, family }: Route): Error {
  const typed = [...words, stray].filter(Boolean).join(" ");
  const accepted = family.map(({ name }) => commandName(name)).join(", ");
  return invalid(
    `'${typed}' is not a command`,
    `the commands are: ${accepted}; see ${PRODUCT} --help`,
  );
}

/** Returns the exit code. */
export async function runCli(args: string[], system: System): Promise<number> {
  const { stdout, stderr } = system;
  const found = route(args, commands);
  const { command } = found;
  const { global, input, fault } = readArguments(found);
  const suggest = commandSuggester(global.profile as string | undefined);
  const ui = createUi(system, stdout, suggest);
  let flags: GlobalFlags = {};
  const isPage = (): boolean =>
    !flags.json && (flags.output === "table" || (flags.output !== "json" && stdout.isTerminal));
  const log = createLog(stderr, global.debug !== undefined && global.debug !== "false");
  let reply: Reply;
  try {
    flags = readInput({ name: PRODUCT, input: GLOBAL_FLAGS, examples: {} }, global);
    if (found.stray === undefined && (flags.help || (found.words.length === 0 && !fault))) {
      await stdout.write(await (await import("./help.ts")).renderHelp(found, ui));
      return 0;
    }
    if (!command && (found.stray !== undefined || found.words.length > 0))
      throw unknownCommand(found);
    if (fault || !command) throw fault;
    reply = await invoke(command, input, { flags, system, ui, log, isPage: isPage() });
  } catch (error) {
    logDefect(log, error);
    reply = { envelope: cleanDeep({ ok: false, error: errorBody(error, suggest) }) };
  }
  const { envelope, forView } = reply;

  const ownsOutput = command?.kind === "local" && command.ownsOutput;
  if (!isPage() && !ownsOutput)
    await stdout.write(`${JSON.stringify(envelope, null, stdout.isTerminal ? 2 : 0)}\n`);
  else if (!envelope.ok)
    await stderr.write(renderError(command, envelope.error, createUi(system, stderr, suggest)));
  else if (!ownsOutput) {
    const pageUi = createUi(system, stdout, suggest, envelope.meta.clock_offset_seconds);
    await stdout.write(
      renderPage(command as Command, { ...envelope, data: forView?.() ?? envelope.data }, pageUi),
    );
  }
  return envelope.ok ? 0 : exitCodeOf(envelope.error.code);
}
