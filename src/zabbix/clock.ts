// Zabbix's clock and time zone, either of which may differ from this machine's.
import { MINUTE } from "../domain/calendar.ts";
import { formatDuration } from "../domain/time.ts";
import type { Server } from "./client/connection.ts";
import type { Context } from "./context.ts";

/** The clock offset if it is large enough to change an answer, and otherwise 0. */
export const clockError = (server: Server | undefined): number =>
  server && Math.abs(server.clockOffset) >= MINUTE ? server.clockOffset : 0;

export function clockWarning(server: Server | undefined): string | undefined {
  const offset = clockError(server);
  if (offset === 0) return undefined;
  const side = offset > 0 ? "behind" : "ahead of";
  return `This machine's clock is ${formatDuration(Math.abs(offset))} ${side} Zabbix's; ages and time windows follow Zabbix's.`;
}

export const CLOCK_LOOKUP = "clock offset";

/** The time by Zabbix's clock, for judgements in which seconds matter. A window that ends now need not wait to learn it. */
export async function zabbixNow({ zabbix, now, clockCorrection = 0 }: Context): Promise<number> {
  const offset = await zabbix.remembered(
    CLOCK_LOOKUP,
    async () => (await zabbix.server()).clockOffset,
  );
  return now - clockCorrection + offset;
}

/** Schedules follow the server's zone; without the setting, ours is the best guess. */
export const scheduleZone = (context: Context): string => context.serverZone ?? context.zone;

export function warnOfGuessedZone({ serverZone, zone, warn }: Context, schedules: string): void {
  if (!serverZone)
    warn(
      `${schedules} are read in ${zone}; set the profile's 'timezone' if the Zabbix server is elsewhere.`,
    );
}
