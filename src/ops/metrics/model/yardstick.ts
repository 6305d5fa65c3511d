// How much an item must move before anyone would care, however still it usually is.
import { UNSIGNED } from "../../../domain/codes.ts";
import type { Yardstick } from "./departure.ts";

/** The least difference that anyone would notice, by units. */
const LEAST_BY_UNITS: Record<string, number> = {
  "%": 2,
  s: 0.001,
  ms: 1,
  Bps: 10_000,
  bps: 80_000,
};
/** Zabbix's own keys that wander on an idle machine, and by how much. */
const LEAST_BY_KEY: [key: RegExp, least: number][] = [
  [/^system\.cpu\.load/, 0.7],
  [/^system\.cpu\.(switches|intr)/, 2000],
  [/^(system\.cpu\.(?!num)|vfs\.dev\.util|zabbix\[process,)/, 8],
  [/^vfs\.dev\.(queue_size|\w+\.time\.rate)/, 0.2],
  [/^vfs\.dev\.\w+\.(await|rate)/, 20],
  [/^proc\.num\[,,run/, 5],
  [/^zabbix\[(wcache,values|vcache,cache|vps|\w*queue)/, 10],
];
const MEGABYTE = 2 ** 20;
const LEAST_SHARE_OF_BYTES = 0.02;
const LEAST_FROM_ZERO = 0.05;
const DUST = 0.002;

export function yardstickOf(
  item: { key_: string; units: string; value_type: string },
  usual: number,
): Yardstick {
  const [, byKey] = LEAST_BY_KEY.find(([key]) => key.test(item.key_)) ?? [];
  const least = byKey ?? LEAST_BY_UNITS[item.units.replace(/^!/, "")];
  if (item.units === "B")
    return { least: Math.max(MEGABYTE, LEAST_SHARE_OF_BYTES * usual), negligible: MEGABYTE };
  if (least) return { least, negligible: least };
  if (item.value_type === UNSIGNED) return { least: 1, negligible: 1 };
  // Without units, only the series' own level says what is small, and zero says nothing.
  if (Math.abs(usual) < DUST / 10) return { least: LEAST_FROM_ZERO, negligible: 1 };
  return { least: DUST, negligible: Math.max(DUST, Math.abs(usual) / 10) };
}
