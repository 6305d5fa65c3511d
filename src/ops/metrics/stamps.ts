import type { Ui } from "../../core/ui.ts";
import { MINUTE } from "../../domain/calendar.ts";
import { rfc3339 } from "../../domain/time.ts";

export interface Stamp {
  timestamp: string;
  /** The sender's clock is ahead of Zabbix's. */
  future?: true;
}

/** Clocks that keep good time may still be a little apart. */
const TOLERATED_SKEW = MINUTE;

export const stampOf = ({ clock }: { clock: number }, now: number): Stamp => ({
  timestamp: rfc3339(clock),
  future: clock > now + TOLERATED_SKEW || undefined,
});

export function ageCell(ui: Ui, timestamp: string, { future }: Pick<Stamp, "future">): string {
  const age = ui.age(timestamp);
  return future ? ui.paint("yellow", `${age} in the future`) : age;
}
