// Input that only a command line can take from a file or from standard input.
import { decodeText, unreadable } from "../config/files.ts";
import { Failure, invalid } from "../core/errors.ts";
import { readAtMost } from "../core/streams.ts";
import type { System } from "../core/system.ts";
import { FILE } from "./arguments.ts";
import type { Command } from "./command.ts";

const MAX_BYTES = 4 * 1024 * 1024;

async function readBounded(stream: ReadableStream<Uint8Array>, what: string): Promise<string> {
  const tooLarge = (): Failure => invalid(`${what} is larger than 4 MiB`);
  return decodeText(await readAtMost(stream, MAX_BYTES, tooLarge), what);
}

export const readStdin = ({ stdin }: System): Promise<string> =>
  readBounded(stdin.stream(), "standard input");

async function readFile(path: string): Promise<string> {
  try {
    return await readBounded(Bun.file(path).stream(), `the file ${path}`);
  } catch (error) {
    throw error instanceof Failure ? error : unreadable("the file", path, error);
  }
}

/** Where an input's text is to be read from: a path, `-`, or nowhere. */
function sourceOf(command: Command, name: string, value: unknown): string | undefined {
  if (typeof value !== "string") return undefined;
  if (command.file && name === FILE) return value;
  if (name === command.stdin && value === "-") return value;
  // No JSON object starts with `@` or `-`.
  const isJson = (command.input[name] as { type?: string } | undefined)?.type === "object";
  if (!isJson) return undefined;
  return value === "-" ? value : /^@(.+)$/.exec(value)?.[1];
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
    else if (source !== "-") read[target] = await readFile(source);
    else if (stdinIsTaken) throw invalid("standard input cannot hold both the token and the text");
    else read[target] = await readStdin(system);
  }
  return read;
}
