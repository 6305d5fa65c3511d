// The only caller of `Session.write`. Nothing here is ever sent twice.
import { isRecord } from "../core/collections.ts";
import { Failure, messageOf } from "../core/errors.ts";
import { type ApiCall, isReversal, type Probe, pin, type Step } from "../domain/change.ts";
import { Reader } from "../zabbix/client/reader.ts";
import type { RpcOutcome } from "../zabbix/client/server.ts";
import type { Session } from "../zabbix/client/session.ts";
import type { Context } from "../zabbix/context.ts";
import { laneOfProbe } from "../zabbix/probes.ts";
import { LaterIds, type Read } from "./later-ids.ts";
import type { Outcome, StepOutcome } from "./plan.ts";

/**
 * Zabbix 6.0 logs a warning for each call of a batch, and about twenty end the request in a 502.
 */
const LARGEST_REQUEST = 15;

export interface Sent extends Outcome {
  steps: StepOutcome[];
  failure?: Failure;
}

export interface Sending {
  session: Session;
  /** Ends the plan before its next step. What has been sent is always waited for. */
  stop: AbortSignal;
  progress: Context["progress"];
}

type Ids = Record<string, string[]>;

interface Done extends StepOutcome {
  results: unknown[];
  watch?: Probe[];
  error?: unknown;
}

/** A write answers with lists of ids, sometimes as numbers or keyed by position. */
function idsIn(results: unknown[]): Ids {
  const ids: Ids = {};
  for (const [name, list] of results.filter(isRecord).flatMap(Object.entries)) {
    const own = typeof list === "object" ? Object.values(list ?? []) : [list];
    ids[name] = [...(ids[name] ?? []), ...own.map(String)];
  }
  return ids;
}

export const allIds = (result: unknown): string[] => Object.values(result ?? {}).flat();

function verdictOn(answers: RpcOutcome[]): Pick<Done, "status" | "error"> {
  const failures = answers.flatMap((answer) => ("failure" in answer ? answer.failure : []));
  const lost = failures.find(({ code }) => code === "CONNECTION_FAILED");
  if (lost) return { status: "unknown", error: lost };
  if (failures.length === 0) return { status: "applied" };
  const status = failures.length < answers.length ? "partly_applied" : "failed";
  return { status, error: failures[0] };
}

const watchOf = ({ undo }: Step): Probe[] => (isReversal(undo) ? undo.watch : []);

const readKey = ({ object, query }: Read): string => JSON.stringify([object, query]);

/** One plan on its way to Zabbix. */
class Delivery {
  readonly done: Done[] = [];
  readonly #session: Session;
  readonly #zabbix: Reader;
  readonly #ids = new LaterIds((read) => this.#read(read));
  /** A batch runs in order, so reads behind a step's calls see the state that those leave. */
  #answers = new Map<string, RpcOutcome>();

  constructor(session: Session) {
    this.#session = session;
    // A caller that gives up must not cost the change its undo.
    this.#zabbix = new Reader(session, new AbortController().signal);
  }

  /** `next` holds the calls of the step after this one. */
  async send(step: Step, planned: ApiCall[], next: ApiCall[]): Promise<Done> {
    let calls: ApiCall[];
    try {
      calls = await this.#ids.fill(planned);
    } catch (error) {
      return { status: "not_sent", results: [], error };
    }
    const reads = await (next.length > 0 ? this.#ids.readsFor(next) : this.#finalReads(step));
    let answers: RpcOutcome[];
    try {
      answers = await this.#write(calls, reads);
    } catch (error) {
      return { status: "unknown", results: [], error };
    }
    const results = answers.map((answer) => ("result" in answer ? answer.result : undefined));
    for (const [index, call] of calls.entries()) {
      this.#ids.note(call, allIds(idsIn([results[index]])));
    }
    const verdict = verdictOn(answers);
    if (verdict.status !== "applied") return { ...verdict, results };
    return { ...verdict, results, ...(await this.#reversal(step, allIds(idsIn(results)))) };
  }

  /** How the changed objects are now. Without this record the change only cannot be undone. */
  async stateAfter(): Promise<Outcome["after"]> {
    const pins = this.done
      .flatMap(({ watch }) => watch ?? [])
      .map(async (planned, index) => {
        const probe = await this.#ids.fill(planned);
        return pin(probe, await this.#read(probe, laneOfProbe(index)));
      });
    return Promise.all(pins).catch(() => undefined);
  }

  async #reversal({ undo }: Step, created: string[]): Promise<Pick<Done, "undo" | "watch">> {
    if (!isReversal(undo)) return {};
    const watch = undo.watch.map(({ byCreated, ...probe }) =>
      byCreated ? { ...probe, query: { ...probe.query, [byCreated]: created } } : probe,
    );
    if (undo.deletesCreated) {
      return { watch, undo: [{ method: undo.deletesCreated, params: created }] };
    }
    return { watch, undo: await this.#ids.fill(undo.calls).catch(() => undefined) };
  }

  #finalReads(last: Step): Promise<Read[]> {
    const probes = [...this.done.flatMap(({ watch }) => watch ?? []), ...watchOf(last)];
    const known = probes.filter((probe) => !probe.byCreated && this.#ids.canFill(probe));
    return this.#ids.fill(known);
  }

  async #write(calls: ApiCall[], wanted: Read[]): Promise<RpcOutcome[]> {
    const distinct = [...new Map(wanted.map((read) => [readKey(read), read]))];
    const reads = calls.length + distinct.length <= LARGEST_REQUEST ? distinct : [];
    this.#answers = new Map();
    const replies = await this.#session.write([
      ...calls.map((call) => ({ ...call, verbatim: true })),
      ...reads.map(([, { object, query }]) => ({ method: `${object}.get`, params: query })),
    ]);
    const answers = replies.slice(calls.length);
    this.#answers = new Map(reads.map(([key], index) => [key, answers[index] as RpcOutcome]));
    return replies.slice(0, calls.length);
  }

  async #read(read: Read, lane?: string): Promise<object[]> {
    const answer = this.#answers.get(readKey(read));
    if (answer && "result" in answer) return answer.result as object[];
    return this.#zabbix.list(read.object, read.query, { lane });
  }
}

function statusOf(done: Done[], stepCount: number): Outcome["status"] {
  if (done.some(({ status }) => status === "unknown")) return "unknown";
  const applied = done.filter(({ status }) => status === "applied");
  if (applied.length === stepCount) return "applied";
  return applied.length > 0 || done[0]?.status === "partly_applied" ? "partly_applied" : "failed";
}

const interrupted = (): Failure => new Failure("TIMEOUT", "it was interrupted");

/** Sends each step in a request of its own, until one does not succeed. */
export async function send(sending: Sending, calls: ApiCall[], steps: Step[]): Promise<Sent> {
  const delivery = new Delivery(sending.session);
  const { done } = delivery;
  const waiting = [...calls];
  for (const [index, step] of steps.entries()) {
    if (index > 0 && sending.stop.aborted) {
      done.push({ status: "not_sent", results: [], error: interrupted() });
      break;
    }
    if (steps.length > 1) sending.progress(step.summary, index + 1, steps.length);
    const own = waiting.splice(0, step.size);
    done.push(await delivery.send(step, own, waiting.slice(0, steps[index + 1]?.size ?? 0)));
    if (done[index]?.status !== "applied") break;
  }
  const status = statusOf(done, steps.length);
  const { error } = done.at(-1) ?? {};
  const hasReversal = done.some(({ watch }) => watch);
  return {
    status,
    result: status === "failed" ? undefined : idsIn(done.flatMap(({ results }) => results)),
    error: error === undefined ? undefined : messageOf(error),
    failure: error instanceof Failure ? error : undefined,
    after: hasReversal ? await delivery.stateAfter() : undefined,
    steps: steps.map((_, index) => ({
      status: done[index]?.status ?? "not_sent",
      undo: done[index]?.undo,
    })),
  };
}
