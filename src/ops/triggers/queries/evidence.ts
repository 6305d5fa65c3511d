// Reads the past of many triggers a few at a time, so that only those few histories are ever in
// memory.
import pLimit from "p-limit";
import { chunks, indexBy } from "../../../core/collections.ts";
import type { Window } from "../../../domain/time.ts";
import { PARALLEL_CHUNKS } from "../../../zabbix/bulk.ts";
import type { Context } from "../../../zabbix/context.ts";
import { type Evidence, needsOf, withWarmUp } from "../model/backtest.ts";
import type { StoredHistory } from "../model/history.ts";
import type { Item, Trigger } from "../model/trigger.ts";
import { attempt, CannotReplay } from "../model/values.ts";
import type { Variant } from "../model/variant.ts";
import { asObstacle, type Begun, beginBundle, bundlesOf, type Want } from "./bundles.ts";
import { type Recorded, readRecorded } from "./recorded.ts";

const TRIGGERS_TOGETHER = 12;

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

/** Some triggers of one host, and what they need of each item. */
interface Part<Own> {
  subjects: Own[];
  wants: Want[];
}

function partOf<Own extends Subject>(subjects: Own[], window: Window): Part<Own> {
  const variants = subjects
    .flatMap((subject) => subject.variants)
    .filter((variant): variant is Variant => !(variant instanceof CannotReplay))
    .filter((variant) => !(attempt(() => needsOf([variant], window)) instanceof CannotReplay));
  const items = indexBy(
    variants.flatMap((variant) => variant.items),
    "itemid",
  );
  const wants = [...needsOf(variants, window)].map(([itemid, need]) => ({
    item: items.get(itemid) as Item,
    need,
  }));
  return { subjects, wants };
}

async function completeHistories(begun: Begun, window: Window) {
  const histories = new Map<string, StoredHistory>();
  const obstacles = new Map<string, CannotReplay>();
  const usage = { bytes: 0 };
  const reads = begun.map(async ([itemid, pending]) => {
    const history =
      pending instanceof CannotReplay ? pending : await pending(usage).catch(asObstacle);
    if (history instanceof CannotReplay) obstacles.set(itemid, history);
    else histories.set(itemid, history);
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
  const parts = [...byHost.values()]
    .flatMap((own) => chunks(own, TRIGGERS_TOGETHER))
    .map((own) => partOf(own, window));
  const recording = readRecorded(context, triggers, withWarmUp(window));
  const results = new Map<Own, Result>();
  const limit = pLimit(PARALLEL_CHUNKS);
  const judgePart = async (part: Part<Own>, begun: Begun): Promise<void> => {
    const [values, recorded] = await Promise.all([completeHistories(begun, window), recording]);
    for (const subject of part.subjects) {
      const { trigger } = subject;
      const problems = { recorded: recorded.problemsOf(trigger), holds: recorded.holdsOn(trigger) };
      results.set(
        subject,
        judge(subject, { trigger, window, now: context.now, ...values, ...problems }),
      );
    }
    if (parts.length > 1) context.progress("Replaying triggers", results.size, subjects.length);
  };
  const judgeBundle = async (bundle: Part<Own>[], place: number): Promise<void> => {
    const begun = await beginBundle(context, bundle, `histories ${place}`);
    // One at a time, since the rest of a dense history may be large.
    for (const part of bundle) await judgePart(part, begun.shift() as Begun);
  };
  try {
    await Promise.all([recording, limit.map(bundlesOf(parts), judgeBundle)]);
  } finally {
    limit.clearQueue();
  }
  return subjects.map((subject) => results.get(subject) as Result);
}
