import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import {
  ErrorCode,
  JSONRPCMessageSchema,
  type RequestId,
} from "@modelcontextprotocol/sdk/types.js";
import { isRecord } from "../core/collections.ts";
import type { Output, System } from "../core/system.ts";
import type { Runtime } from "../execute/runtime.ts";
import { createServer, MAX_MESSAGE_BYTES } from "./server.ts";
import { type ServerMode, toolsFor } from "./tools.ts";

const NEWLINE = 0x0a;

type Input = ReadableStreamDefaultReader<Uint8Array>;

/** Each line, or null for one that is too long, of which nothing is kept. */
async function* linesOf(input: Input): AsyncGenerator<string | null> {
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

/** The SDK's own stdio transport drops a bad message unanswered, and does not notice that its client has gone. */
class LineTransport implements Transport {
  onmessage?: Transport["onmessage"];
  onclose?: () => void;
  readonly #unanswered = new Set<unknown>();
  #written: Promise<unknown> = Promise.resolve();
  #hasEnded = false;

  constructor(
    readonly input: Input,
    readonly output: Output,
  ) {}

  async start(): Promise<void> {}

  async close(): Promise<void> {
    // An open read would keep the process alive.
    await this.input.cancel();
    this.onclose?.();
  }

  async send(message: object): Promise<void> {
    // One write at a time, since a large one goes out in pieces.
    this.#written = this.#written.then(() => this.output.write(`${JSON.stringify(message)}\n`));
    if (!(await this.#written)) return this.close();
    if ("id" in message && !("method" in message)) this.#settle(message.id);
  }

  /** Closes once the input has ended and every request in it has its answer. */
  async read(): Promise<void> {
    for await (const line of linesOf(this.input)) {
      if (line === null)
        await this.#refuse(ErrorCode.InvalidRequest, "the message is larger than 4 MiB");
      else if (line.trim()) await this.#receive(line);
    }
    this.#hasEnded = true;
    this.#settle(undefined);
  }

  #settle(id: unknown): void {
    this.#unanswered.delete(id);
    if (this.#hasEnded && this.#unanswered.size === 0) this.close();
  }

  #refuse(code: ErrorCode, message: string, id: RequestId | null = null): Promise<void> {
    return this.send({ jsonrpc: "2.0", id, error: { code, message } });
  }

  async #receive(line: string): Promise<void> {
    let value: unknown;
    try {
      value = JSON.parse(line);
    } catch {
      return this.#refuse(ErrorCode.ParseError, "the message is not JSON; send one message a line");
    }
    const { data: message } = JSONRPCMessageSchema.safeParse(value);
    if (!message) {
      const id =
        isRecord(value) && /^(string|number)$/.test(typeof value.id)
          ? (value.id as RequestId)
          : null;
      return this.#refuse(
        ErrorCode.InvalidRequest,
        "the message is not a single JSON-RPC 2.0 message",
        id,
      );
    }
    if (!("method" in message)) return;
    if ("id" in message) this.#unanswered.add(message.id);
    // A cancelled request gets no answer.
    else if (message.method === "notifications/cancelled") this.#settle(message.params?.requestId);
    this.onmessage?.(message);
  }
}

/** Returns when the client has gone. Closing the server cancels the calls that are still running. */
export async function serveStdio(
  runtime: Runtime,
  mode: ServerMode,
  system: System,
): Promise<void> {
  const server = createServer(runtime, toolsFor(runtime, mode));
  const transport = new LineTransport(system.stdin.stream().getReader() as Input, system.stdout);
  const closed = new Promise<void>((resolve) => {
    server.onclose = resolve;
  });
  await server.connect(transport);
  system.onStop(() => server.close());
  await Promise.all([transport.read(), closed]);
}
