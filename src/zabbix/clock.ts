// Zabbix's clock and time zone, either of which may differ from this machine's.
import { MINUTE } from "../domain/calendar.ts";
import { formatDuration } from "../domain/time.ts";
import type { Context } from "./context.ts";

/** Whether a difference between the clocks is large enough to tell the user of. */
export const isNoticeable = (clockOffset: number): boolean => Math.abs(clockOffset) >= MINUTE;

export function clockWarning(clockOffset: number): string | undefined {
  if (!isNoticeable(clockOffset)) return undefined;
  const difference = formatDuration(Math.abs(clockOffset));
  const side = clockOffset > 0 ? "behind" : "ahead of";
  return `This machine's clock is ${difference} ${side} Zabbix's; ages and time windows follow Zabbix's.`;
}

/** Schedules follow the server's zone; without the setting, ours is the best guess. */
export const scheduleZone = (context: Context): string => context.serverZone ?? context.zone;

export function warnOfGuessedZone({ serverZone, zone, warn }: Context, schedules: string): void {
  if (serverZone) return;
  warn(
    `${schedules} are read in ${zone}; set the profile's 'timezone' if the Zabbix server is elsewhere.`,
  );
}
