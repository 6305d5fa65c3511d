import { resolve } from "node:path";
import { withConfigLock } from "../config/lock.ts";
import type { Input } from "../core/declaration.ts";
import { invalid, messageOf } from "../core/errors.ts";
import type { System } from "../core/system.ts";
import type { Ui } from "../core/ui.ts";
import { parseDuration } from "../domain/time.ts";
import type { Caller } from "../execute/call.ts";
import { execute } from "../execute/execute.ts";
import { type Reply, respond } from "../execute/respond.ts";
import { Runtime } from "../execute/runtime.ts";
import type { Log } from "../execute/settings.ts";
import type { GLOBAL_FLAGS } from "./arguments.ts";
import type { Command } from "./command.ts";
import { readStdin, withSources } from "./sources.ts";
import { startSpinner } from "./spinner.ts";

const MAX_TIMEOUT_SECONDS = 3600;

export type GlobalFlags = Input<typeof GLOBAL_FLAGS>;

export interface Invocation {
  flags: GlobalFlags;
  system: System;
  ui: Ui;
  log: Log;
  commands: Command[];
}

async function saveImage({ envelope, image }: Reply, name: string, file: string): Promise<void> {
  if (!envelope.ok || !image) return;
  await Bun.write(file, image).catch((error) => {
    throw invalid(`cannot write ${file}: ${messageOf(error)}`);
  });
  Object.assign(envelope.data as object, { [`${name}_file`]: resolve(file) });
}

function checkFlags(
  { image }: Command,
  input: Record<string, unknown>,
  { flags, system }: Invocation,
): void {
  const imageFile = image && input[image];
  if (imageFile && !/\.png$/i.test(String(imageFile))) {
    throw invalid(`--${image} needs a file name that ends in .png`);
  }
  if (flags.reveal && !system.stdout.isTerminal) {
    throw invalid(
      "--reveal shows secrets, and so works only while standard output is a terminal",
      "run it at a terminal, without a pipe or a redirection",
    );
  }
}

async function startRuntime(command: Command, { flags, system, log }: Invocation) {
  const timeout = flags.timeout && Math.min(parseDuration(flags.timeout), MAX_TIMEOUT_SECONDS);
  return new Runtime({
    env: system.env,
    profile: flags.profile,
    timeoutSeconds: timeout || undefined,
    token: flags.token_stdin ? await readStdin(system) : undefined,
    log,
    debugs: flags.debug,
    usesHints: !(command.kind === "local" && command.ownsOutput),
  });
}

function run(
  command: Command,
  raw: object,
  caller: Caller,
  invocation: Invocation,
): Promise<Reply> {
  if (command.kind !== "local") return execute(command, raw, caller);
  const { flags, system, ui, commands } = invocation;
  const interactive = system.stdin.isTerminal && system.stderr.isTerminal && !flags.token_stdin;
  return respond(command, raw, caller, (values, call) => {
    const shell = { system, runtime: caller.runtime, call, ui, interactive, commands };
    const work = () => command.run(values, shell);
    return command.editsConfig ? withConfigLock(system.env, work) : work();
  });
}

/** Runs one command, doing what only a command line can: standard input, files and the spinner. */
export async function invoke(
  command: Command,
  input: Record<string, unknown>,
  invocation: Invocation,
): Promise<Reply> {
  const { flags, system, ui } = invocation;
  const { image } = command;
  checkFlags(command, input, invocation);
  const raw = await withSources(command, input, system, { stdinIsTaken: !!flags.token_stdin });
  const imageFile = image && (input[image] as string | undefined);
  if (imageFile) raw[image] = true;
  const runtime = await startRuntime(command, invocation);

  const finished = new AbortController();
  const usesTerminal = command.kind === "local" && (command.ownsOutput || command.prompts);
  const spins = !usesTerminal && system.stderr.isTerminal && !flags.debug;
  const spinner = spins ? startSpinner(system.stderr) : undefined;
  const caller: Caller = {
    runtime,
    credential: runtime.credential,
    signal: finished.signal,
    suggest: ui.command,
    progress: spinner?.update,
    reveals: flags.reveal,
  };
  try {
    const reply = await run(command, raw, caller, invocation);
    if (imageFile) await saveImage(reply, image, imageFile);
    return reply;
  } finally {
    // Requests whose answer is no longer needed would keep the process alive.
    finished.abort();
    runtime.credential.saveHints?.();
    await spinner?.stop();
  }
}
