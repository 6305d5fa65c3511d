import { Failure } from "../../core/errors.ts";
import { id, optional, text } from "../../core/params.ts";
import { parseLength } from "../../domain/maintenance-window.ts";
import { formatDuration } from "../../domain/time.ts";
import type { Context } from "../../zabbix/context.ts";
import {
  describeEvent,
  findEvent,
  isOfTrigger,
  isResolved,
  type ProblemEvent,
} from "../../zabbix/events.ts";
import { defineRead } from "../define.ts";
import { timeAndAge } from "../views.ts";

const DEFAULT_WAIT = "30m";
const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 5000;

/** The same event with its recovery's id, if it has one by now. */
async function refreshed({ zabbix }: Context, event: ProblemEvent): Promise<ProblemEvent> {
  const { eventid, source, object } = event;
  const [row] = await zabbix.get("event", {
    output: ["r_eventid", "acknowledged", "severity"],
    selectHosts: isOfTrigger(event) ? ["hostid"] : undefined,
    eventids: [eventid],
    source,
    object,
  });
  // A deleted trigger leaves its events behind, without hosts.
  const isOrphan = row && isOfTrigger(event) && !isResolved(row) && row.hosts.length === 0;
  if (!row || isOrphan)
    throw new Failure(
      "NOT_FOUND",
      `the trigger of problem ${eventid} is gone, so it will never recover`,
    );
  return { ...event, ...row, hosts: event.hosts };
}

/** Whoever waits may have just restarted something, so Zabbix may be out of reach for a while. */
const isPassing = (error: unknown): error is Failure =>
  error instanceof Failure &&
  (error.code === "CONNECTION_FAILED" || error.options.retryable === true);

async function untilResolved(
  context: Context,
  open: ProblemEvent,
  seconds: number,
): Promise<ProblemEvent> {
  const deadline = performance.now() + seconds * 1000;
  let event = open;
  let outage: Failure | undefined;
  for (let pause = FIRST_PAUSE_MS; !isResolved(event); pause *= 1.5) {
    const left = deadline - performance.now();
    if (left <= 0) {
      const stillOpen = `problem ${event.eventid} is still open after ${formatDuration(seconds)}`;
      throw (
        outage ??
        new Failure("TIMEOUT", stillOpen, {
          retryable: true,
          suggestion: (suggest) =>
            `see its values with ${suggest("problems.get", { event: open.eventid })}`,
        })
      );
    }
    context.progress(`Waiting for '${event.name}' to recover`);
    await Bun.sleep(Math.min(pause, LONGEST_PAUSE_MS, left));
    try {
      event = await refreshed(context, event);
      outage = undefined;
    } catch (error) {
      if (!isPassing(error)) throw error;
      outage = error;
    }
  }
  return event;
}

export const problemsWait = defineRead({
  name: "problems.wait",
  summary: "Wait until a problem recovers",
  details: "Exits 0 on recovery, or with TIMEOUT.",
  input: {
    event: id("Event id"),
    for: optional(text(`The longest to wait (default ${DEFAULT_WAIT})`)),
  },
  positional: ["event"],
  examples: { "After a fix": { event: "48213", for: "10m" } },
  async run(input, context) {
    const seconds = parseLength("for", input.for ?? DEFAULT_WAIT);
    const event = await untilResolved(context, await findEvent(context, input.event), seconds);
    return { data: await describeEvent(context, event) };
  },
  view: (problem, ui) => [
    `${ui.paint("green", "Resolved")}  ${problem.name}`,
    ui.fields({
      Event: problem.eventid,
      Host: problem.hosts?.join(", "),
      Started: timeAndAge(ui, problem.started),
      Resolved: problem.resolved && timeAndAge(ui, problem.resolved),
    }),
  ],
});
