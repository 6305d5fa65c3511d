// Made-up incidents in the manner of a microservice benchmark: one sample a second, a CPU or
// memory fault in one container, and bystanders that would mislead a bare z-score.
import type { Case, CaseSeries } from "./cases.ts";

const SERVICES = 13;
const HALF_SECONDS = 300;
const START = 1_700_000_000;

/** Repeatable numbers from 0 to 1 (the Park-Miller generator). */
export function randomNumbers(seed: number): () => number {
  let state = (seed * 7919 + 104_729) % 2_147_483_647;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}

type Random = ReturnType<typeof randomNumbers>;

export const normal = (random: Random): number =>
  Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random());

/** Every order of magnitude between two numbers is equally likely. */
const between = (random: Random, low: number, high: number): number =>
  low * (high / low) ** random();

/** A container's exporter refreshes a value every few seconds, and averages it over a minute. */
function exported(random: Random, raw: (second: number) => number, smoothing: number): number[] {
  const refresh = 1 + Math.floor(random() * 15);
  let [level, shown] = [raw(0), raw(0)];
  return Array.from({ length: 2 * HALF_SECONDS }, (_, second) => {
    level += (raw(second) - level) / smoothing;
    if (second % refresh === 0) shown = level;
    return shown;
  });
}

function service(random: Random, fault: string | undefined, isSlowed: boolean) {
  const isOn = (second: number): boolean => second >= HALF_SECONDS;
  const idleCpu = between(random, 0.05, 15);
  const stress = { cpu: between(random, 40, 100), memory: between(random, 10, 90) }[fault ?? ""];
  const cpu = (second: number): number => {
    const burst = random() < 0.003 ? 60 * idleCpu : 0;
    return idleCpu * Math.exp(0.5 * normal(random)) + burst + (isOn(second) ? (stress ?? 0) : 0);
  };

  // Memory is flat but for rare small steps, so that any step is many deviations.
  let resident = between(random, 5e6, 4e8);
  const taken = fault === "memory" ? between(random, 1e8, 5e8) : 0;
  const memory = (second: number): number => {
    if (random() < 0.003) resident *= 1 + 0.04 * normal(random);
    return resident + (isOn(second) ? taken * (0.6 + 0.4 * random()) : 0);
  };

  const quick = between(random, 0.004, 0.2);
  const slowing = isSlowed ? between(random, 1.2, 6) : 1;
  const latency = (second: number): number =>
    quick * Math.exp(0.9 * normal(random)) * (isOn(second) ? slowing : 1);
  return {
    cpu: exported(random, cpu, 30),
    memory: exported(random, memory, 1),
    latency: exported(random, latency, 20),
  };
}

/** With no `fault`, a quiet period. */
export function containerCase(seed: number, fault?: "cpu" | "memory"): Case {
  const random = randomNumbers(seed);
  const faulty = Math.floor(random() * SERVICES);
  const series = Array.from({ length: SERVICES }, (_, index): CaseSeries[] => {
    const isSlowed = fault !== undefined && (index === faulty || random() < 0.25);
    const metrics = service(random, index === faulty ? fault : undefined, isSlowed);
    return Object.entries(metrics).map(([name, values]) => ({
      host: `service-${index}`,
      name,
      points: values.map((value, second) => ({ clock: START + second, value })),
    }));
  }).flat();
  const from = START + HALF_SECONDS;
  return {
    name: `${fault ?? "quiet"}-${seed}`,
    faulty: fault && `service-${faulty}`,
    baseline: { from: START, to: from - 1 },
    window: { from, to: from + HALF_SECONDS - 1 },
    series,
  };
}

export const containerCases = (count: number): Case[] =>
  Array.from({ length: count }, (_, seed) => containerCase(seed, seed % 2 ? "memory" : "cpu"));
