import { resolve } from "node:path";
import type { Input } from "../core/declaration.ts";
import { invalid, messageOf } from "../core/errors.ts";
import type { System } from "../core/system.ts";
import type { Ui } from "../core/ui.ts";
import { parseDuration } from "../domain/time.ts";
import { execute } from "../execute/execute.ts";
import { type Reply, respond } from "../execute/respond.ts";
import { Runtime } from "../execute/runtime.ts";
import type { Log } from "../execute/settings.ts";
import type { GLOBAL_FLAGS } from "./arguments.ts";
import type { Command } from "./command.ts";
import { commands } from "./registry.ts";
import { startSpinner } from "./spinner.ts";

const MAX_STDIN_BYTES = 1024 * 1024;
const MAX_TIMEOUT_SECONDS = 3600;

export type GlobalFlags = Input<typeof GLOBAL_FLAGS>;

export interface Invocation {
  flags: GlobalFlags;
  system: System;
  ui: Ui;
  log: Log;
  /** Whether the answer will be drawn as a page, not printed as JSON. */
  isPage: boolean;
}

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
  if (text.includes("\0"))
    throw invalid("standard input is not UTF-8 text", "save it as UTF-8, not UTF-16");
  return text;
}

async function saveImage({ envelope, image }: Reply, name: string, file: string): Promise<void> {
  if (!envelope.ok || !image) return;
  await Bun.write(file, image).catch((error) => {
    throw invalid(`cannot write ${file}: ${messageOf(error)}`);
  });
  Object.assign(envelope.data as object, { [`${name}_file`]: resolve(file) });
}

/** Runs one command, doing for it what only a command line can: standard input, files and the spinner. */
export async function invoke(
  command: Command,
  input: Record<string, unknown>,
  { flags, system, ui, log, isPage }: Invocation,
): Promise<Reply> {
  const { stdin, image } = command;
  const readsInput = stdin !== undefined && input[stdin] === "-";
  if (flags.token_stdin && readsInput)
    throw invalid("standard input cannot hold both the token and the text");
  const imageFile = image && (input[image] as string | undefined);
  if (imageFile && !/\.png$/i.test(imageFile))
    throw invalid(`--${image} needs a file name that ends in .png`);
  const raw = {
    ...input,
    ...(readsInput && { [stdin]: await readStdin(system) }),
    ...(imageFile && { [image]: true }),
  };
  const runtime = new Runtime({
    env: system.env,
    profile: flags.profile,
    timeoutSeconds: flags.timeout
      ? Math.min(parseDuration(flags.timeout), MAX_TIMEOUT_SECONDS)
      : undefined,
    token: flags.token_stdin ? await readStdin(system) : undefined,
    log,
    debugs: flags.debug,
    usesHints: !(command.kind === "local" && command.ownsOutput),
  });

  const finished = new AbortController();
  const usesTerminal = command.kind === "local" && (command.ownsOutput || command.prompts);
  const spins = !usesTerminal && system.stderr.isTerminal && !flags.debug;
  const spinner = spins ? startSpinner(system.stderr) : undefined;
  const columns = isPage ? ui.width : undefined;
  const caller = {
    runtime,
    credential: runtime.credential,
    signal: finished.signal,
    suggest: ui.command,
    progress: spinner?.update,
    columns,
  };
  const interactive = system.stdin.isTerminal && system.stderr.isTerminal && !flags.token_stdin;
  try {
    const reply = await (command.kind === "local"
      ? respond(command, raw, caller, (values, call) =>
          command.run(values, { system, runtime, call, ui, interactive, commands }),
        )
      : execute(command, raw, caller));
    if (imageFile) await saveImage(reply, image, imageFile);
    return reply;
  } finally {
    // Requests whose answer is no longer needed would keep the process alive.
    finished.abort();
    runtime.credential.saveHints?.();
    await spinner?.stop();
  }
}
