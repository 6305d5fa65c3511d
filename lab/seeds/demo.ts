import type { Lab } from "../lab.ts";
import { until } from "../system.ts";
import type { TrapperValue } from "../trapper.ts";
import { seedSmall, wave } from "./small.ts";
import { KEYS } from "./small-config.ts";

const DAY = 24 * 60;

/** By host: its CPU trigger, and the value of so many minutes ago if it is not the usual one. */
const STORIES: Record<string, { expression: string; at(age: number): number | false }> = {
  // A spike of two minutes, which a trigger that needs five never saw.
  api1: {
    expression: `min(//${KEYS.cpu},5m)>{$CPU.UTIL.MAX}`,
    at: (age) => (age === 200 || age === 201) && 98,
  },
  // A blip about every hour, and one real problem of forty minutes.
  api2: {
    expression: `last(//${KEYS.cpu})>{$CPU.UTIL.MAX}`,
    at: (age) => (age % 67 > 64 || (age > 500 && age <= 540)) && 92 + (age % 5),
  },
};

/** The small estate, and two hosts on which to question and replay triggers. */
export async function seedDemo(lab: Lab): Promise<void> {
  await seedSmall(lab);
  const now = Math.floor(Date.now() / 1000);
  for (const [host, { expression, at }] of Object.entries(STORIES)) {
    const { items } = await lab.createHost({
      host,
      groups: ["API servers"],
      macros: { "{$CPU.UTIL.MAX}": "90" },
      items: [{ key: KEYS.cpu, name: "CPU utilization", units: "%" }],
      triggers: [{ name: "High CPU utilization", expression }],
    });
    const values = Array.from({ length: DAY }, (_, index): TrapperValue => {
      const age = DAY - 1 - index;
      return { host, key: KEYS.cpu, value: at(age) || wave(age, 45, 14), clock: now - age * 60 };
    });
    await lab.send(values);
    const stored = `select 1 from history where itemid = ${items[KEYS.cpu]} and clock = ${now}`;
    await until(() => lab.sql(stored), "the values to be stored");
  }
}
