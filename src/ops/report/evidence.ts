// When each host was being monitored. Zabbix keeps no record of that, so stored values stand in.
import { uniqueBy } from "../../core/collections.ts";
import { hourOf } from "../../domain/calendar.ts";
import { isEnabled } from "../../domain/codes.ts";
import { spanOf, type Window } from "../../domain/time.ts";
import type { Context } from "../../zabbix/context.ts";
import type { Item } from "./counted-triggers.ts";
import { gapsAround, monitoredTime, type Traces } from "./model/coverage.ts";
import { firstEvidence, LOOK_BACK } from "./sporadic-evidence.ts";
import { steadyCoverage } from "./steady-evidence.ts";
import {
  bestOfEach,
  findWitnesses,
  hostsOf,
  isSporadic,
  isSteady,
  MOST_STEADY,
  onHosts,
  triggeredItems,
  type Witness,
  withSteps,
} from "./witnesses.ts";

const MOST_SPORADIC = 10;
/** Searching a host's other items costs Zabbix about a millisecond and a half. */
const MOST_HOSTS_SEARCHED = 500;

/** A part of the window in which a host's witness has no values. */
interface Gap extends Window {
  hostid: string;
}

/** When those of `items` that are on hosts with gaps had values in them. */
function coverageIn(context: Context, items: Witness[], gaps: Gap[]) {
  const asked = onHosts(items, hostsOf(gaps));
  return steadyCoverage(context, asked, spanOf(onHosts(gaps, hostsOf(asked))));
}

/**
 * A witness that had values before the window is not new. Its host may have been paused, so only
 * values from inside the window count.
 */
async function firstsBeforeWitness(
  context: Context,
  witnesses: Witness[],
  sporadic: Witness[],
  window: Window,
): Promise<Map<string, number>> {
  const firsts = await firstEvidence(context, sporadic, window);
  const doubted = witnesses.filter(({ hostid }) => (firsts.get(hostid) ?? Infinity) < window.from);
  const earlier = { from: window.from - LOOK_BACK, to: hourOf(window.from) };
  const past = await steadyCoverage(context, doubted, earlier);
  const interrupted = sporadic.filter(({ hostid }) => past.get(hostid)?.length);
  for (const [hostid, [first]] of await steadyCoverage(context, interrupted, window))
    firsts.set(hostid, first?.from ?? Infinity);
  return firsts;
}

/** The items that can speak for hosts whose witness is newer than they are, or has stopped. */
async function standIns(context: Context, edges: Gap[], counted: Witness[]): Promise<Witness[]> {
  const hostids = hostsOf(edges);
  const atHand = onHosts(counted, hostids);
  if (hostids.size <= MOST_HOSTS_SEARCHED) {
    const more = await triggeredItems(context, hostids);
    return withSteps(context, uniqueBy([...more, ...atHand], "itemid"));
  }
  context.warn(
    `${hostids.size} hosts lack values at an end of the window. Among so many, only life signs ` +
      "and the items of triggers that count show when they were monitored; name a smaller group " +
      "for a closer look.",
  );
  return withSteps(context, atHand);
}

/** By host id. Most hosts need only their one witness. */
async function steadyTraces(
  context: Context,
  witnesses: Witness[],
  counted: Witness[],
  window: Window,
): Promise<Map<string, Traces>> {
  const covered = await steadyCoverage(context, witnesses, window);
  const gaps = [...covered].flatMap(([hostid, own]) =>
    gapsAround(own, window).map((gap) => ({ hostid, ...gap })),
  );
  const opening = gaps.filter(({ from }) => from === window.from);
  const closing = gaps.filter(({ from, to }) => from > window.from && to === window.to);
  const chosen = new Set(witnesses.map(({ itemid }) => itemid));
  const found = await standIns(context, [...opening, ...closing], counted);
  const others = found.filter(({ itemid }) => !chosen.has(itemid));
  const sporadic = bestOfEach(others.filter(isSporadic), MOST_SPORADIC);
  const [more, firsts, late] = await Promise.all([
    coverageIn(context, bestOfEach(others.filter(isSteady), MOST_STEADY), gaps),
    firstsBeforeWitness(context, witnesses, onHosts(sporadic, hostsOf(opening)), window),
    coverageIn(context, sporadic, closing),
  ]);
  const tracesOf = (hostid: string, own: Window[]): Traces => ({
    steady: [...own, ...(more.get(hostid) ?? [])],
    first: firsts.get(hostid),
    last: late.get(hostid)?.at(-1)?.to,
  });
  return new Map([...covered].map(([hostid, own]) => [hostid, tracesOf(hostid, own)]));
}

/** By host id, for hosts that have no steady life sign. */
async function otherTraces(
  context: Context,
  hostids: Set<string>,
  atHand: Witness[],
  window: Window,
): Promise<Map<string, Traces>> {
  const items = await findWitnesses(context, hostids, atHand);
  const witnesses = bestOfEach(items.filter(isSteady), 1);
  const served = hostsOf(witnesses);
  const sporadic = bestOfEach(onHosts(items, hostids.difference(served)), MOST_SPORADIC);
  const [traces, firsts] = await Promise.all([
    steadyTraces(context, witnesses, items, window),
    firstEvidence(context, sporadic, window),
  ]);
  for (const [hostid, first] of firsts) traces.set(hostid, { steady: [], first });
  return traces;
}

/** The stretches for which there is evidence that a host was monitored, beside its problems. */
export type Evidence = (hostid: string, problems: { from: number }[]) => Window[];

export interface Candidates {
  /** The enabled life signs. */
  signs: Witness[];
  /** The items that the triggers which count read, also those that are disabled now. */
  counted: Item[];
}

export async function readEvidence(
  context: Context,
  hostids: Set<string>,
  { signs, counted }: Candidates,
  window: Window,
): Promise<Evidence> {
  const witnesses = bestOfEach(onHosts(signs, hostids).filter(isSteady), 1);
  const served = hostsOf(witnesses);
  const unserved = hostids.difference(served);
  // A disabled item cannot speak for a whole window: its values end whatever became of its host.
  const atHand = onHosts(uniqueBy([...counted.filter(isEnabled), ...signs], "itemid"), unserved);
  const [ofSigns, ofOthers] = await Promise.all([
    steadyTraces(context, witnesses, counted, window),
    otherTraces(context, unserved, atHand, window),
  ]);
  return (hostid, problems) =>
    monitoredTime(ofSigns.get(hostid) ?? ofOthers.get(hostid) ?? { steady: [] }, problems, window);
}
