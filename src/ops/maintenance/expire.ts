import { MINUTE } from "../../domain/calendar.ts";
import { floorMinute } from "../../domain/maintenance-window.ts";
import { describeSchedule, recurs, scheduleState } from "../../domain/schedules.ts";
import { scheduleZone } from "../../zabbix/clock.ts";
import { defineWrite } from "../define.ts";
import { findWindow, retime, timeChange, WINDOW } from "./window.ts";

export const maintenanceExpire = defineWrite({
  name: "maintenance.expire",
  summary: "End a maintenance window now, and keep its record",
  scope: "maintenance",
  input: WINDOW,
  positional: ["id"],
  examples: { "The work is done": { id: "42" } },
  async plan(input, context) {
    const window = await findWindow(context, input);
    const { name, active_since, active_till } = window;
    const till = Math.min(Number(active_till), floorMinute(context.now));
    // A range must start before it ends.
    const since = Math.min(Number(active_since), till - MINUTE);
    const changes = [timeChange("active_till", active_till, till)];
    if (since < Number(active_since))
      changes.unshift(timeChange("active_since", active_since, since));

    const hasEnded = scheduleState(window, context.now, scheduleZone(context)).state === "expired";
    const hasLaterRuns = recurs(window) || window.timeperiods.length > 1;
    const notes = hasEnded
      ? ["It has already ended."]
      : [
          "Zabbix takes up to two minutes to act on a changed window.",
          hasLaterRuns && `This also ends every later run (${describeSchedule(window)}).`,
        ];
    const times = { active_since: since, active_till: till };
    return retime(context, window, times, {
      summary: `End maintenance "${name}" now`,
      changes,
      notes,
    });
  },
});
