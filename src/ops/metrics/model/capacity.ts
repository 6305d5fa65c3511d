import { USED_WORDS } from "../../../domain/item-search.ts";

/**
 * Which way a metric moves as something fills, and where it ends: a number, or the key of the item
 * that holds it.
 */
export type Capacity = { direction: 1 | -1; limit: number } | { direction: 1; totalKey: string };

const MODE = /([[,]\s*"?)p?(used|free|available)("?\s*\])$/;
const FREE_WORDS = /\b(free|available|remaining)\b/i;
/** A mount point such as `/srv/free` says nothing about the metric. */
const PATHS = /\S*[/\\]\S*/g;

/**
 * Undefined when nothing says what "full" would be. The key's last argument decides, and otherwise
 * the name.
 */
export function capacityOf({
  name,
  key_,
  units,
}: {
  name: string;
  key_: string;
  units: string;
}): Capacity | undefined {
  // Stock templates call the share of time that a device is busy "Disk utilization".
  if (key_.startsWith("vfs.dev.")) return undefined;
  const mode = MODE.exec(key_)?.[2];
  const words =
    `${name} ${key_.replace(/\[.*/s, "").replace(/[._]p?(?=free|used|avail)/g, " ")}`.replace(
      PATHS,
      "",
    );
  const isFree = mode ? mode !== "used" : FREE_WORDS.test(words) && !USED_WORDS.test(words);
  if (isFree) return { direction: -1, limit: 0 };
  if (units.replace(/^!/, "") === "%" || /pused/.test(key_)) return { direction: 1, limit: 100 };
  const totalKey = mode
    ? key_.replace(MODE, "$1total$3")
    : key_.replace(/(?<=[._])used(?=$|[.[])/, "total");
  return totalKey === key_ ? undefined : { direction: 1, totalKey };
}
