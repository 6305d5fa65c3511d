// Whether Zabbix itself is well, from the values of its internal items.
import { plural } from "../../../core/collections.ts";
import { keyArguments } from "../../../domain/item-names.ts";

/** The limits at which Zabbix's own health templates raise a problem. */
export const HIGH_PERCENT = 75;
const LONG_QUEUE = 100;
const CACHES: Record<string, string> = {
  "rcache buffer": "configuration",
  "wcache history": "history",
  "wcache index": "history index",
  "wcache trend": "trend",
  "vcache buffer": "value",
  "vmware buffer": "VMware",
  "proxy_buffer buffer": "proxy buffer",
};

export interface Reading {
  key: string;
  value: number;
}

export interface Load {
  name: string;
  percent: number;
}

/** Of the server or of one proxy. A part that no item measures is null. */
export interface Vitals {
  /** Items that are over ten minutes late. */
  queue: number | null;
  /** Highest first. */
  processes: Load[] | null;
  caches: Load[] | null;
  valueCacheIsFull: boolean;
}

function highestFirst(loads: Load[]): Load[] | null {
  const sorted = loads.toSorted((a, b) => b.percent - a.percent || a.name.localeCompare(b.name));
  return sorted.length > 0 ? sorted : null;
}

export function vitalsOf(readings: Reading[]): Vitals {
  const values = new Map(readings.map(({ key, value }) => [keyArguments(key).join(" "), value]));
  const loads = (nameOf: (parameters: string) => string | undefined): Load[] | null =>
    highestFirst(
      [...values].flatMap(([parameters, value]) => {
        const name = nameOf(parameters);
        return name ? { name, percent: Number(value.toFixed(1)) } : [];
      }),
    );
  return {
    queue: values.get("queue 10m") ?? null,
    processes: loads((parameters) => /^process (.+) avg busy$/.exec(parameters)?.[1]),
    caches: loads((parameters) => CACHES[/^(.+) pused$/.exec(parameters)?.[1] ?? ""]),
    valueCacheIsFull: values.get("vcache cache mode") === 1,
  };
}

export interface Ailment {
  message: string;
  fix: string;
}

export const isHigh = ({ percent }: Load): boolean => percent > HIGH_PERCENT;

/** `owner` is "the server", or a proxy. */
export function ailmentsOf(vitals: Vitals, owner: string): Ailment[] {
  const { queue, processes, caches, valueCacheIsFull } = vitals;
  const ailments = [
    ...(caches ?? []).filter(isHigh).map(({ name, percent }) => ({
      message: `The ${name} cache of ${owner} is ${percent}% full.`,
      fix: name.startsWith("history")
        ? "Look for a slow database before enlarging it."
        : "Enlarge it in the configuration file, and restart.",
    })),
    ...(processes ?? []).filter(isHigh).map(({ name, percent }) => ({
      message: `The ${name} processes of ${owner} are ${percent}% busy.`,
      fix: "Find what keeps them busy, or start more of them in the configuration file.",
    })),
  ];
  if (valueCacheIsFull) {
    ailments.push({
      message: `The value cache of ${owner} is in low-memory mode.`,
      fix: "Raise ValueCacheSize, and restart.",
    });
  }
  if (queue !== null && queue > LONG_QUEUE) {
    ailments.push({
      message: `The queue of ${owner} holds ${plural(queue, "item")} over ten minutes late.`,
      fix: "See which they are under Administration > Queue.",
    });
  }
  return ailments;
}
