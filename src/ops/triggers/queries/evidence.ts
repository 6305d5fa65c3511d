// Reads the past of many triggers a few at a time, so that only those few histories are ever in
// memory.
import pLimit from "p-limit";
import { chunks, indexBy } from "../../../core/collections.ts";
import type { Window } from "../../../domain/time.ts";
import type { Context } from "../../../zabbix/context.ts";
import { type Evidence, needsOf, withWarmUp } from "../model/backtest.ts";
import type { StoredHistory } from "../model/history.ts";
import type { Item, Trigger } from "../model/trigger.ts";
import { attempt, CannotReplay } from "../model/values.ts";
import type { Variant } from "../model/variant.ts";
import { readItemHistory } from "./histories.ts";
import { type Recorded, readRecorded } from "./recorded.ts";

const TRIGGERS_TOGETHER = 12;
/** Leaves the frontend some of its PHP workers for people. */
const PARALLEL_HOSTS = 4;

export interface Subject {
  trigger: Trigger;
  /** Every variant that will be replayed. Each item is read once for all of them. */
  variants: (Variant | CannotReplay)[];
}

export interface Findings extends Evidence {
  recorded: ReturnType<Recorded["problemsOf"]>;
  holds: ReturnType<Recorded["holdsOn"]>;
  /** The variant, unless it or the values of one of its items could not be read. */
  usable(variant: Variant | CannotReplay): Variant;
}

async function readHistories(context: Context, subjects: Subject[], window: Window) {
  const variants = subjects
    .flatMap((subject) => subject.variants)
    .filter((variant): variant is Variant => !(variant instanceof CannotReplay))
    .filter((variant) => !(attempt(() => needsOf([variant], window)) instanceof CannotReplay));
  const items = indexBy(
    variants.flatMap((variant) => variant.items),
    "itemid",
  );
  const histories = new Map<string, StoredHistory>();
  const obstacles = new Map<string, CannotReplay>();
  const usage = { bytes: 0 };
  const reads = [...needsOf(variants, window)].map(async ([itemid, need]) => {
    try {
      histories.set(
        itemid,
        await readItemHistory(context.zabbix, items.get(itemid) as Item, need, usage),
      );
    } catch (error) {
      if (!(error instanceof CannotReplay)) throw error;
      obstacles.set(itemid, error);
    }
  });
  await Promise.all(reads);
  const usable = (variant: Variant | CannotReplay): Variant => {
    if (variant instanceof CannotReplay) throw variant;
    needsOf([variant], window);
    const obstacle = variant.items.map(({ itemid }) => obstacles.get(itemid)).find(Boolean);
    if (obstacle) throw obstacle;
    return variant;
  };
  return { histories, usable };
}

/** `judge`'s answers, in the order of the subjects. */
export async function judgeEach<Own extends Subject, Result>(
  context: Context,
  subjects: Own[],
  window: Window,
  judge: (subject: Own, findings: Findings) => Result,
): Promise<Result[]> {
  const triggers = subjects.map(({ trigger }) => trigger);
  const byHost = Map.groupBy(subjects, ({ trigger }) => trigger.hosts[0].hostid);
  const parts = [...byHost.values()].flatMap((own) => chunks(own, TRIGGERS_TOGETHER));
  const recording = readRecorded(context, triggers, withWarmUp(window));
  const results = new Map<Own, Result>();
  const limit = pLimit(PARALLEL_HOSTS);
  const judgePart = async (part: Own[]): Promise<void> => {
    const [values, recorded] = await Promise.all([readHistories(context, part, window), recording]);
    for (const subject of part) {
      const { trigger } = subject;
      const problems = { recorded: recorded.problemsOf(trigger), holds: recorded.holdsOn(trigger) };
      results.set(
        subject,
        judge(subject, { trigger, window, now: context.now, ...values, ...problems }),
      );
    }
    if (parts.length > 1) context.progress("Replaying triggers", results.size, subjects.length);
  };
  try {
    await Promise.all([recording, limit.map(parts, judgePart)]);
  } finally {
    limit.clearQueue();
  }
  return subjects.map((subject) => results.get(subject) as Result);
}
