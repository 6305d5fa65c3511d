// Input that only a command line can take from a file or from standard input.
import { statSync } from "node:fs";
import { decodeText, readText } from "../config/files.ts";
import { invalid } from "../core/errors.ts";
import type { System } from "../core/system.ts";
import { FILE } from "./arguments.ts";
import type { Command } from "./command.ts";

const MAX_BYTES = 4 * 1024 * 1024;

const tooLarge = (what: string): Error => invalid(`${what} is larger than 4 MiB`);

export async function readStdin({ stdin }: System): Promise<string> {
  let size = 0;
  const bounded = new TransformStream<Uint8Array, Uint8Array>({
    transform(part, controller) {
      size += part.length;
      if (size > MAX_BYTES) throw tooLarge("standard input");
      controller.enqueue(part);
    },
  });
  const bytes = await new Response(stdin.stream().pipeThrough(bounded)).bytes();
  return decodeText(bytes, "standard input");
}

function readFile(path: string): string {
  const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  if (size > MAX_BYTES) throw tooLarge(path);
  return readText(path, "the file");
}

/** Where an input's text is to be read from: a path, `-`, or nowhere. */
function sourceOf(command: Command, name: string, value: unknown): string | undefined {
  if (typeof value !== "string") return undefined;
  if (command.file && name === FILE) return value;
  if (name === command.stdin && value === "-") return value;
  // JSON starts with neither sign, so it can take both.
  const isJson = (command.input[name] as { type?: string } | undefined)?.type === "object";
  return isJson ? /^(?:@(.+)|(-))$/.exec(value)?.slice(1).join("") : undefined;
}

/** The input, with the text of each file or of standard input in place of its name. */
export async function withSources(
  command: Command,
  input: Record<string, unknown>,
  system: System,
  { stdinIsTaken }: { stdinIsTaken: boolean },
): Promise<Record<string, unknown>> {
  if (command.file && input[FILE] === undefined) {
    throw invalid("a file is needed", "give its path, or - for standard input");
  }
  const read: Record<string, unknown> = {};
  for (const [name, value] of Object.entries(input)) {
    const source = sourceOf(command, name, value);
    const target = command.file && name === FILE ? command.file : name;
    if (source === undefined) read[target] = value;
    else if (source !== "-") read[target] = readFile(source);
    else if (stdinIsTaken) throw invalid("standard input cannot hold both the token and the text");
    else read[target] = await readStdin(system);
  }
  return read;
}
