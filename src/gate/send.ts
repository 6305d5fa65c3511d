// The only caller of `Session.write`.
import { isRecord } from "../core/collections.ts";
import { Failure, messageOf } from "../core/errors.ts";
import { type ApiCall, type Probe, pin } from "../domain/change.ts";
import type { Reader } from "../zabbix/client/reader.ts";
import type { RpcOutcome } from "../zabbix/client/server.ts";
import type { Session } from "../zabbix/client/session.ts";
import { readProbe } from "../zabbix/probes.ts";
import type { Outcome } from "./plan.ts";

export interface Sent extends Outcome {
  failure?: Failure;
}

/** A write answers with lists of ids, sometimes as numbers or keyed by position. */
function idsIn(results: unknown[]): Record<string, string[]> {
  const ids: Record<string, string[]> = {};
  for (const [name, list] of results.filter(isRecord).flatMap(Object.entries))
    ids[name] = [
      ...(ids[name] ?? []),
      ...(typeof list === "object" ? Object.values(list ?? []) : [list]).map(String),
    ];
  return ids;
}

export const createdIds = ({ result }: Outcome): string[] => Object.values(result ?? {}).flat();

async function stateAfter(
  zabbix: Reader,
  watch: Probe[],
  replies: RpcOutcome[],
  created: string[],
): Promise<Outcome["after"]> {
  const pins = watch.map(async ({ byCreated, ...probe }) => {
    if (byCreated) {
      const narrowed = { ...probe, query: { ...probe.query, [byCreated]: created } };
      return pin(narrowed, await readProbe(zabbix, narrowed));
    }
    const reply = replies.shift() as RpcOutcome;
    if ("failure" in reply) throw reply.failure;
    return pin(probe, reply.result as object[]);
  });
  // The change is made either way; without this record it only cannot be undone.
  return Promise.all(pins).catch(() => undefined);
}

/** Sends once. A batch runs in order, so the reads behind the calls see the state that those leave. */
export async function send(
  session: Session,
  zabbix: Reader,
  calls: ApiCall[],
  watch: Probe[],
): Promise<Sent> {
  const reads = watch
    .filter(({ byCreated }) => !byCreated)
    .map(({ object, query }) => ({ method: `${object}.get`, params: query }));
  let replies: RpcOutcome[];
  try {
    replies = await session.write([
      ...calls.map((call) => ({ ...call, verbatim: true })),
      ...reads,
    ]);
  } catch (error) {
    return {
      status: "unknown",
      error: messageOf(error),
      failure: error instanceof Failure ? error : undefined,
    };
  }
  const answers = replies.splice(0, calls.length);
  const failures = answers.flatMap((answer) => ("failure" in answer ? answer.failure : []));
  const result = idsIn(answers.flatMap((answer) => ("result" in answer ? [answer.result] : [])));
  const lost = failures.find(({ code }) => code === "CONNECTION_FAILED");
  const failure = lost ?? failures[0];
  if (!failure)
    return {
      status: "applied",
      result,
      after: await stateAfter(zabbix, watch, replies, Object.values(result).flat()),
    };
  const status = lost ? "unknown" : failures.length < calls.length ? "partly_applied" : "failed";
  return {
    status,
    result: status === "failed" ? undefined : result,
    error: failure.message,
    failure,
  };
}
