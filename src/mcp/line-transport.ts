import { isRecord } from "../core/collections.ts";
import type { Output } from "../core/system.ts";
import { type Input, linesOf } from "./lines.ts";
import { ErrorCode, parseMessage, type Transport } from "./sdk.ts";

/** The one version of the protocol that has batches. */
const WITH_BATCHES = "2025-03-26";
const LARGEST_BATCH = 100;

/** The requests of one line, whose answers go out together. */
interface Exchange {
  isBatch: boolean;
  unanswered: Set<unknown>;
  answers: object[];
}

function refusal(code: ErrorCode, message: string, value?: unknown): object {
  const id = isRecord(value) && /^(string|number)$/.test(typeof value.id) ? value.id : null;
  return { jsonrpc: "2.0", id, error: { code, message } };
}

/**
 * JSON-RPC over stdio, one message a line. The SDK's transport leaves a bad message unanswered,
 * and does not notice that its client has gone.
 */
export class LineTransport implements Transport {
  onmessage?: Transport["onmessage"];
  onclose?: () => void;
  readonly #exchanges = new Set<Exchange>();
  /** Our own requests, which are forms. */
  readonly #asked = new Set<string | number>();
  #written: Promise<unknown> = Promise.resolve();
  #hasEnded = false;
  #takesBatches = false;

  constructor(
    readonly input: Input,
    readonly output: Output,
    readonly onInitialized: () => void,
  ) {}

  async start(): Promise<void> {}

  async close(): Promise<void> {
    // An open read would keep the process alive.
    await this.input.cancel();
    this.onclose?.();
  }

  async send(message: Parameters<Transport["send"]>[0]): Promise<void> {
    if (!("method" in message)) return this.#settle(message.id, message);
    if ("id" in message) this.#asked.add(message.id);
    await this.#write(message);
    if (this.#hasEnded) this.#abandonForms();
  }

  /** Closes once the input has ended and every request in it has its answer. */
  async read(): Promise<void> {
    for await (const line of linesOf(this.input)) {
      if (line?.trim() !== "") await this.#receiveLine(line);
    }
    this.#hasEnded = true;
    this.#abandonForms();
    await this.#closeIfDone();
  }

  /** Resolves once the answers that are about to be ready have been written. */
  async flushed(): Promise<void> {
    await new Promise((resolve) => setImmediate(resolve));
    await this.#written;
  }

  async #write(message: object): Promise<void> {
    // One write at a time, since a large one goes out in pieces.
    this.#written = this.#written.then(() => this.output.write(`${JSON.stringify(message)}\n`));
    if (!(await this.#written)) await this.close();
  }

  async #receiveLine(line: string | null): Promise<void> {
    if (line === null) {
      return this.#write(refusal(ErrorCode.InvalidRequest, "the message is larger than 4 MiB"));
    }
    let value: unknown;
    try {
      value = JSON.parse(line);
    } catch {
      const cause = "the message is not JSON; send one message a line";
      return this.#write(refusal(ErrorCode.ParseError, cause));
    }
    const size = Array.isArray(value) ? value.length : 0;
    const isBatch = this.#takesBatches && size > 0 && size <= LARGEST_BATCH;
    const exchange: Exchange = { isBatch, unanswered: new Set(), answers: [] };
    const deliveries = (isBatch ? (value as unknown[]) : [value]).map((one) =>
      this.#admit(one, exchange),
    );
    const needsNoAnswer = exchange.unanswered.size === 0;
    this.#exchanges.add(exchange);
    for (const deliver of deliveries) deliver?.();
    if (needsNoAnswer) await this.#finish(exchange);
  }

  /** Notes what a message will need, and returns the way to pass it on. */
  #admit(value: unknown, exchange: Exchange): (() => void) | undefined {
    const message = parseMessage(value);
    if (!message) {
      const cause = "the message is not a single JSON-RPC 2.0 message";
      exchange.answers.push(refusal(ErrorCode.InvalidRequest, cause, value));
      return undefined;
    }
    const deliver = (): void => this.onmessage?.(message);
    if (!("method" in message)) return this.#asked.delete(message.id ?? "") ? deliver : undefined;

    const { method, params } = message;
    if ("id" in message) exchange.unanswered.add(message.id);
    if (method === "initialize") this.#takesBatches = params?.protocolVersion === WITH_BATCHES;
    if (method === "notifications/initialized") this.onInitialized();
    if (method !== "notifications/cancelled") return deliver;
    // A cancelled request gets no answer.
    return () => {
      deliver();
      this.#settle(params?.requestId);
    };
  }

  async #settle(id: unknown, answer?: object): Promise<void> {
    const exchange = this.#exchanges.values().find(({ unanswered }) => unanswered.has(id));
    if (!exchange) return;
    exchange.unanswered.delete(id);
    if (answer) exchange.answers.push(answer);
    if (exchange.unanswered.size === 0) await this.#finish(exchange);
  }

  async #finish(exchange: Exchange): Promise<void> {
    const { isBatch, answers } = exchange;
    if (answers[0]) await this.#write(isBatch ? answers : answers[0]);
    this.#exchanges.delete(exchange);
    await this.#closeIfDone();
  }

  /** Once the input has ended, nobody can answer a form. */
  #abandonForms(): void {
    const error = { code: ErrorCode.ConnectionClosed, message: "the client has gone" };
    for (const id of this.#asked) this.onmessage?.({ jsonrpc: "2.0", id, error });
    this.#asked.clear();
  }

  async #closeIfDone(): Promise<void> {
    if (this.#hasEnded && this.#exchanges.size === 0) await this.close();
  }
}
