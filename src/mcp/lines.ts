import { MAX_MESSAGE_BYTES } from "./sdk.ts";

const NEWLINE = 0x0a;

export type Input = ReadableStreamDefaultReader<Uint8Array>;

/** Each line, or null for one that is too long, of which nothing is kept. */
export async function* linesOf(input: Input): AsyncGenerator<string | null> {
  let parts: Uint8Array[] = [];
  let size = 0;
  const add = (part: Uint8Array): void => {
    size += part.length;
    if (size > MAX_MESSAGE_BYTES) parts = [];
    else parts.push(part);
  };
  const take = (): string | null => {
    const line = size > MAX_MESSAGE_BYTES ? null : new TextDecoder().decode(Buffer.concat(parts));
    [parts, size] = [[], 0];
    return line;
  };
  for (let read = await input.read(); !read.done; read = await input.read()) {
    let chunk = read.value;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE)) {
      add(chunk.subarray(0, end));
      yield take();
      chunk = chunk.subarray(end + 1);
    }
    add(chunk);
  }
  yield take();
}
