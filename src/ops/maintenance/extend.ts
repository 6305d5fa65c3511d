import { abridge } from "../../core/collections.ts";
import { Failure, invalid } from "../../core/errors.ts";
import { text } from "../../core/params.ts";
import type { Draft } from "../../domain/change.ts";
import {
  ceilEnd,
  describeTime,
  parseLength,
  resumed,
  stretchedTo,
} from "../../domain/maintenance-window.ts";
import { describeSchedule, lastRun, recurs } from "../../domain/schedules.ts";
import { formatDuration } from "../../domain/time.ts";
import type { Context } from "../../zabbix/context.ts";
import type { Maintenance } from "../../zabbix/maintenance.ts";
import { defineWrite } from "../define.ts";
import { unknownInPeriods } from "./model/unknown-fields.ts";
import { findWindow, retime, timeChange, WINDOW } from "./window.ts";

function recurLonger(context: Context, window: Maintenance, by: number): Promise<Draft> {
  const till = ceilEnd(Math.max(Number(window.active_till), context.now) + by);
  const longer = `${formatDuration(by)} longer, until ${describeTime(till, context.zone)}`;
  return retime(
    context,
    window,
    { active_till: till },
    {
      summary: `Keep maintenance "${window.name}" recurring ${longer}`,
      changes: [timeChange("active_till", window.active_till, till)],
      notes: [
        `It still runs ${describeSchedule(window)}, and no single run gets longer. ` +
          "To cover more of today, create a one-time window.",
      ],
    },
  );
}

function endOf(window: Maintenance, by: number): number {
  const { name } = window;
  const unknown = unknownInPeriods(window);
  if (unknown.length > 0) {
    throw new Failure(
      "UNSUPPORTED_ZABBIX_VERSION",
      `the periods of maintenance '${name}' hold settings that would be lost (${abridge(unknown)})`,
      { suggestion: "extend it in the web UI, or create a second window" },
    );
  }
  const end = lastRun(window)?.to;
  if (end !== undefined) return end;
  const another = {
    hosts: window.hosts.slice(0, 3).map((host) => host.name),
    for: formatDuration(by),
  };
  throw invalid(
    `maintenance '${name}' has no period inside its active range, so it has no end to move`,
    (suggest) => `create a new window, as in ${suggest("maintenance.create", another)}`,
  );
}

function lastLonger(context: Context, window: Maintenance, by: number): Promise<Draft> {
  const { now, zone } = context;
  const oldEnd = endOf(window, by);
  const end = ceilEnd(Math.max(oldEnd, now) + by);
  const hasEnded = oldEnd <= now;
  const times = hasEnded ? resumed(window, oldEnd, now, end) : stretchedTo(window, oldEnd, end);
  const longer = `by ${formatDuration(by)}, until ${describeTime(end, zone)}`;
  return retime(context, window, times, {
    summary: `Extend maintenance "${window.name}" ${longer}`,
    changes: [timeChange("until", oldEnd, end)],
    notes: [
      hasEnded && "It had ended, so the extra time counts from now.",
      window.timeperiods.length > 1 && !hasEnded && "Only the last of its periods gets longer.",
    ],
  });
}

export const maintenanceExtend = defineWrite({
  name: "maintenance.extend",
  summary: "Make a maintenance window last longer",
  details:
    "One that has ended runs again, from now. A recurring one keeps its schedule, and recurs for longer.",
  scope: "maintenance",
  input: { ...WINDOW, by: text("How much longer, such as 1h") },
  positional: ["id"],
  examples: { "One more hour": { id: "42", by: "1h" } },
  async plan(input, context) {
    const by = parseLength("by", input.by);
    const window = await findWindow(context, input);
    return recurs(window) ? recurLonger(context, window, by) : lastLonger(context, window, by);
  },
});
