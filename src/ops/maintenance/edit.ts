import { invalid } from "../../core/errors.ts";
import { id, text } from "../../core/params.ts";
import { MINUTE } from "../../domain/calendar.ts";
import {
  ceilEnd,
  describeTime,
  floorMinute,
  parseLength,
  resumed,
  stretchedTo,
} from "../../domain/maintenance-window.ts";
import { describeSchedule, lastRun, recurs, scheduleState } from "../../domain/periods.ts";
import { formatDuration } from "../../domain/time.ts";
import { scheduleZone } from "../../zabbix/clock.ts";
import { defineWrite } from "../define.ts";
import { findWindow, planDeletion, retime, timeChange } from "./plans.ts";

const WINDOW = { id: id("The window's id, from maintenance list") };
const SETTLES = "Zabbix takes up to two minutes to act on a changed window.";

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
    const window = await findWindow(context, input.id);
    const { now } = context;
    const { name, active_till } = window;
    if (recurs(window)) {
      const till = ceilEnd(Math.max(Number(active_till), now) + by);
      const summary = `Keep maintenance "${name}" recurring ${formatDuration(by)} longer, until ${describeTime(till, context.zone)}`;
      const note = `It still runs ${describeSchedule(window)}, and no single run gets longer. To cover more of today, create a one-time window.`;
      return retime(
        context,
        window,
        summary,
        { active_till: till },
        [timeChange("active_till", active_till, till)],
        [note],
      );
    }
    const oldEnd = lastRun(window)?.to;
    if (oldEnd === undefined) {
      throw invalid(
        `maintenance '${name}' has no period inside its active range, so it has no end to move`,
        (suggest) =>
          `create a new window, as in ${suggest("maintenance.create", { hosts: window.hosts.slice(0, 3).map((host) => host.name), for: input.by })}`,
      );
    }
    const end = ceilEnd(Math.max(oldEnd, now) + by);
    const summary = `Extend maintenance "${name}" by ${formatDuration(by)}, until ${describeTime(end, context.zone)}`;
    const times =
      oldEnd <= now ? resumed(window, oldEnd, now, end) : stretchedTo(window, oldEnd, end);
    const notes = [oldEnd <= now && "It had ended, so the extra time counts from now."];
    return retime(context, window, summary, times, [timeChange("until", oldEnd, end)], notes);
  },
});

export const maintenanceExpire = defineWrite({
  name: "maintenance.expire",
  summary: "End a maintenance window now, and keep its record",
  scope: "maintenance",
  input: WINDOW,
  positional: ["id"],
  examples: { "The work is done": { id: "42" } },
  async plan(input, context) {
    const window = await findWindow(context, input.id);
    const { now } = context;
    const { name, active_since, active_till } = window;
    const till = Math.min(Number(active_till), floorMinute(now));
    // A range must start before it ends.
    const since = Math.min(Number(active_since), till - MINUTE);
    const changes = [
      ...(since < Number(active_since) ? [timeChange("active_since", active_since, since)] : []),
      timeChange("active_till", active_till, till),
    ];
    const { state } = scheduleState(window, now, scheduleZone(context));
    return retime(
      context,
      window,
      `End maintenance "${name}" now`,
      { active_since: since, active_till: till },
      changes,
      [
        state === "expired" ? "It has already ended." : SETTLES,
        recurs(window) &&
          state !== "expired" &&
          `This also ends every later run (${describeSchedule(window)}).`,
      ],
    );
  },
});

export const maintenanceDelete = defineWrite({
  name: "maintenance.delete",
  summary: "Delete a maintenance window",
  scope: "maintenance",
  input: WINDOW,
  positional: ["id"],
  examples: { "By id": { id: "42" } },
  plan: (input, context) => planDeletion(context, [input.id]),
});
