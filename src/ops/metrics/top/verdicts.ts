import { plural } from "../../../core/collections.ts";
import type { Window } from "../../../domain/time.ts";
import type { Context } from "../../../zabbix/context.ts";
import type { Forecast } from "../model/forecast.ts";
import type { Item } from "../one-metric.ts";
import type { Stamp } from "../stamps.ts";

export interface Figures extends Partial<Stamp> {
  value: number;
  data_from?: string;
  previous?: number;
  current?: number;
  change_percent?: number;
  seconds_to_full?: number;
  full_at?: string;
  per_day?: number;
  fit?: {
    quality: "good" | "fair" | "poor";
    r2: number;
    points: number;
    basis: Forecast["basis"];
    cleanups?: number;
  };
}

/** An item's figures, or why it has none: words that complete "12 items ...". */
export type Verdict = { item: Item } & ({ figures: Figures } | { without: string });

/** `mayWiden` if the window is only the default one. */
export type Ranking = (
  context: Context,
  items: Item[],
  window: Window,
  mayWiden: boolean,
) => Promise<Verdict[]>;

export function warnOfUnranked(context: Context, verdicts: Verdict[]): void {
  const reasons = verdicts.flatMap((verdict) => ("without" in verdict ? verdict.without : []));
  const parts = [...Map.groupBy(reasons, (reason) => reason)].map(
    ([why, { length }]) => `${plural(length, "item")} ${why}`,
  );
  if (parts.length > 0) context.warn(`Not ranked: ${parts.join("; ")}.`);
}
