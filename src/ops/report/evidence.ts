// When each host was being monitored. Zabbix keeps no record of that, so stored values stand in.
import { uniqueBy } from "../../core/collections.ts";
import { hourOf } from "../../domain/calendar.ts";
import { spanOf, type Window } from "../../domain/time.ts";
import type { Context } from "../../zabbix/context.ts";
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
  type Witness,
  withSteps,
} from "./witnesses.ts";

const MOST_SPORADIC = 10;
/** Asking this many items that may not be needed costs less than a round trip. */
const FEW_ITEMS = 1000;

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

/**
 * By host id. Most hosts need only their one witness. But it can be newer than its host, or have
 * stopped, and then the host's `others` are asked.
 */
async function steadyTraces(
  context: Context,
  witnesses: Witness[],
  others: Promise<Witness[]> | Witness[],
  window: Window,
): Promise<Map<string, Traces>> {
  const chosen = new Set(witnesses.map(({ itemid }) => itemid));
  const readReserves = async () => {
    const items = (await others).filter(({ itemid }) => !chosen.has(itemid));
    const steady = bestOfEach(items.filter(isSteady), MOST_STEADY);
    const sporadic = bestOfEach(items.filter(isSporadic), MOST_SPORADIC);
    const early = steady.length <= FEW_ITEMS && (await steadyCoverage(context, steady, window));
    return { steady, sporadic, early };
  };
  const [covered, { steady, sporadic, early }] = await Promise.all([
    steadyCoverage(context, witnesses, window),
    readReserves(),
  ]);
  const gaps = [...covered].flatMap(([hostid, own]) =>
    gapsAround(own, window).map((gap) => ({ hostid, ...gap })),
  );
  const opening = gaps.filter(({ from }) => from === window.from);
  const closing = gaps.filter(({ from, to }) => from > window.from && to === window.to);
  const [more, firsts, late] = await Promise.all([
    early || coverageIn(context, steady, gaps),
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
    steadyTraces(context, witnesses, onHosts(items, served), window),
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
  counted: Witness[];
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
  const atHand = onHosts(uniqueBy([...counted, ...signs], "itemid"), unserved);
  const [ofSigns, ofOthers] = await Promise.all([
    steadyTraces(context, witnesses, withSteps(context, onHosts(counted, served)), window),
    otherTraces(context, unserved, atHand, window),
  ]);
  return (hostid, problems) =>
    monitoredTime(ofSigns.get(hostid) ?? ofOthers.get(hostid) ?? { steady: [] }, problems, window);
}
