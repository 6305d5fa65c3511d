import type { Input } from "../core/declaration.ts";
import type { Envelope } from "../core/envelope.ts";
import { exitCodeOf, invalid } from "../core/errors.ts";
import { PRODUCT } from "../core/product.ts";
import { commandName } from "../core/spelling.ts";
import type { System } from "../core/system.ts";
import { parseDuration } from "../domain/time.ts";
import { cleanDeep } from "../domain/untrusted.ts";
import type { Caller } from "../execute/call.ts";
import { execute } from "../execute/execute.ts";
import { readInput } from "../execute/input.ts";
import { errorBody, respond } from "../execute/respond.ts";
import { Runtime } from "../execute/runtime.ts";
import { GLOBAL_FLAGS, type Route, readArguments, route } from "./arguments.ts";
import type { Command } from "./command.ts";
import { renderError, renderPage } from "./page.ts";
import { commandSuggester, commands } from "./registry.ts";
import { startSpinner } from "./spinner.ts";
import { createUi } from "./ui.ts";

const MAX_STDIN_BYTES = 1024 * 1024;
const MAX_TIMEOUT_SECONDS = 3600;

type GlobalFlags = Input<typeof GLOBAL_FLAGS>;

async function readStdin({ stdin }: System): Promise<string> {
  let size = 0;
  const bounded = new TransformStream<Uint8Array, Uint8Array>({
    transform(part, controller) {
      size += part.length;
      if (size > MAX_STDIN_BYTES) throw invalid("standard input is larger than 1 MiB");
      controller.enqueue(part);
    },
  });
  const text = await new Response(stdin.stream().pipeThrough(bounded)).text();
  if (text.includes("\0")) throw invalid("standard input is not UTF-8 text", "save it as UTF-8, not UTF-16");
  return text;
}

async function debugLog({ stderr }: System): Promise<(line: string) => void> {
  const { createConsola, LogLevels } = await import("consola/core");
  const reporters = [
    { log: ({ type, args }: { type: string; args: unknown[] }) => stderr.write(`${type}: ${args[0]}\n`) },
  ];
  return createConsola({ level: LogLevels.debug, throttle: 0, reporters }).debug;
}

function unknownCommand({ words, stray, family }: Route): Error {
  const typed = [...words, stray].filter(Boolean).join(" ");
  const accepted = family.map(({ name }) => commandName(name)).join(", ");
  return invalid(`'${typed}' is not a command`, `the commands are: ${accepted}; see ${PRODUCT} --help`);
}

async function runCommand(
  command: Command,
  input: Record<string, unknown>,
  flags: GlobalFlags,
  system: System,
): Promise<Envelope> {
  const readsInput = command.stdin !== undefined && input[command.stdin] === "-";
  if (flags.token_stdin && readsInput) throw invalid("standard input cannot hold both the token and the text");
  const runtime = new Runtime({
    env: system.env,
    profile: flags.profile,
    timeoutSeconds: flags.timeout ? Math.min(parseDuration(flags.timeout), MAX_TIMEOUT_SECONDS) : undefined,
    token: flags.token_stdin ? await readStdin(system) : undefined,
    debug: flags.debug ? await debugLog(system) : undefined,
  });
  const raw = readsInput ? { ...input, [command.stdin as string]: await readStdin(system) } : input;
  const finished = new AbortController();
  const caller: Caller = { runtime, signal: finished.signal, suggest: commandSuggester(flags.profile) };
  const spinner =
    command.kind !== "local" && system.stderr.isTerminal && !flags.debug ? startSpinner(system.stderr) : undefined;
  try {
    if (command.kind !== "local")
      return (await execute(command, raw, { ...caller, progress: spinner?.update })).envelope;
    const ui = createUi(system, system.stdout, caller.suggest);
    const interactive = system.stdin.isTerminal && system.stderr.isTerminal && !flags.token_stdin;
    const reply = await respond(command, raw, caller, (values, call) =>
      command.run(values, { system, runtime, call, ui, interactive, commands }),
    );
    return reply.envelope;
  } finally {
    // Requests whose answer is no longer needed would keep the process alive.
    finished.abort();
    await spinner?.stop();
  }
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
  let envelope: Envelope;
  try {
    flags = readInput({ name: PRODUCT, input: GLOBAL_FLAGS, examples: {} }, global);
    if (found.stray === undefined && (flags.help || (found.words.length === 0 && !fault))) {
      await stdout.write(await (await import("./help.ts")).renderHelp(found, ui));
      return 0;
    }
    if (!command && (found.stray !== undefined || found.words.length > 0)) throw unknownCommand(found);
    if (fault || !command) throw fault;
    envelope = await runCommand(command, input, flags, system);
  } catch (error) {
    envelope = cleanDeep({ ok: false, error: errorBody(error, suggest) });
  }

  const ownsOutput = command?.kind === "local" && command.ownsOutput;
  const wantsJson = flags.json || flags.output === "json" || (flags.output !== "table" && !stdout.isTerminal);
  if (wantsJson && !ownsOutput) await stdout.write(`${JSON.stringify(envelope, null, stdout.isTerminal ? 2 : 0)}\n`);
  else if (!envelope.ok) await stderr.write(renderError(envelope.error, createUi(system, stderr, suggest)));
  else if (!ownsOutput) await stdout.write(renderPage(command as Command, envelope, ui));
  return envelope.ok ? 0 : exitCodeOf(envelope.error.code);
}
