// When each host was being monitored. Zabbix keeps no record of that, so stored values stand in.
import { uniqueBy } from "../../core/collections.ts";
import { HOUR, hourOf } from "../../domain/calendar.ts";
import { mayDiscard } from "../../domain/silence.ts";
import { type Window, zabbixSeconds } from "../../domain/time.ts";
import { INTERNAL, isScheduled, SIMPLE_CHECK } from "../../domain/watch/item-types.ts";
import { inChunks } from "../../zabbix/bulk.ts";
import type { Row } from "../../zabbix/client/rows.ts";
import type { Context } from "../../zabbix/context.ts";
import { gapsAround, monitoredTime, type Traces } from "./model/coverage.ts";
import { firstEvidence, LOOK_BACK } from "./sporadic-evidence.ts";
import { steadyCoverage } from "./steady-evidence.ts";

const NUMERIC = ["0", "3"];
const LONGEST_STEADY_INTERVAL = HOUR / 4;
const HOSTS_PER_CALL = 1000;
const MOST_STEADY = 3;
const MOST_SPORADIC = 10;

export const WITNESS_QUERY = {
  output: ["itemid", "hostid", "type", "delay", "value_type", "trends"],
  selectPreprocessing: ["type", "error_handler"],
} as const;

export type Witness = Row<typeof WITNESS_QUERY>;

/** It stores a value several times in every hour in which its host is monitored. */
function isSteady({ type, delay, value_type, trends, preprocessing }: Witness): boolean {
  const interval = zabbixSeconds(delay) || Infinity;
  const hasTrends = NUMERIC.includes(value_type) && zabbixSeconds(trends) !== 0;
  return (
    isScheduled(type) &&
    interval <= LONGEST_STEADY_INTERVAL &&
    hasTrends &&
    !preprocessing.some(mayDiscard)
  );
}

const oldestFirst = (items: Witness[]): Witness[] =>
  items.toSorted((a, b) => Number(a.itemid) - Number(b.itemid));

/** The oldest, among those that have a value also while the host is down if there are any. */
function steadiest(items: Witness[]): Witness | undefined {
  const steady = oldestFirst(items.filter(isSteady));
  return steady.find(({ type }) => type === INTERNAL || type === SIMPLE_CHECK) ?? steady[0];
}

const byHost = (items: Witness[]): Witness[][] => [
  ...Map.groupBy(items, ({ hostid }) => hostid).values(),
];

const oldestOfEach = (items: Witness[], most: number): Witness[] =>
  byHost(items).flatMap((own) => oldestFirst(own).slice(0, most));

function triggeredItems(context: Context, hostids: string[], where?: object): Promise<Witness[]> {
  return inChunks(context, "items", hostids, HOSTS_PER_CALL, (chunk, lane = "witnesses") =>
    context.zabbix.get(
      "item",
      { ...WITNESS_QUERY, ...where, hostids: chunk, with_triggers: true, webitems: true },
      { lane },
    ),
  );
}

/** The start and the end of the window, where a host's witness has no values for them. */
interface Edges {
  witness: Witness;
  before?: Window;
  after?: Window;
}

function edgesOf(witness: Witness, covered: Window[], window: Window): Edges {
  const gaps = gapsAround(covered, window);
  return {
    witness,
    before: gaps.find(({ from }) => from === window.from),
    after: gaps.find(({ from, to }) => from > window.from && to === window.to),
  };
}

const spanOf = (parts: (Window | undefined)[]): Window =>
  parts.reduce<Window>(
    (span, part = span) => ({
      from: Math.min(span.from, part.from),
      to: Math.max(span.to, part.to),
    }),
    { from: Infinity, to: -Infinity },
  );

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

/** A witness can be newer than its host, or have stopped. Items since disabled speak here too. */
async function readEdges(
  context: Context,
  edges: Edges[],
  signs: Witness[],
  window: Window,
): Promise<(hostid: string) => Traces> {
  const open = new Map(edges.map((edge) => [edge.witness.hostid, edge]));
  const triggered = await triggeredItems(context, [...open.keys()]);
  const others = uniqueBy([...signs, ...triggered], "itemid").filter(
    ({ hostid, itemid }) => open.has(hostid) && open.get(hostid)?.witness.itemid !== itemid,
  );
  const sporadic = oldestOfEach(
    others.filter((item) => !isSteady(item)),
    MOST_SPORADIC,
  );
  const [steady, firsts, late] = await Promise.all([
    steadyCoverage(
      context,
      oldestOfEach(others.filter(isSteady), MOST_STEADY),
      spanOf(edges.flatMap(({ before, after }) => [before, after])),
    ),
    firstsBeforeWitness(
      context,
      edges.map(({ witness }) => witness),
      sporadic.filter(({ hostid }) => open.get(hostid)?.before),
      window,
    ),
    steadyCoverage(
      context,
      sporadic.filter(({ hostid }) => open.get(hostid)?.after),
      spanOf(edges.map(({ after }) => after)),
    ),
  ]);
  return (hostid) => ({
    steady: steady.get(hostid) ?? [],
    first: firsts.get(hostid),
    last: late.get(hostid)?.at(-1)?.to,
  });
}

/** By host id, for the hosts that have a steady item. Most need only that one witness. */
async function steadyTraces(
  context: Context,
  items: Witness[],
  window: Window,
): Promise<Map<string, Traces>> {
  const witnesses = byHost(items).flatMap((own) => steadiest(own) ?? []);
  const covered = await steadyCoverage(context, witnesses, window);
  const edges = witnesses
    .map((witness) => edgesOf(witness, covered.get(witness.hostid) ?? [], window))
    .filter(({ before, after }) => before ?? after);
  const atEdges = await readEdges(context, edges, items, window);
  return new Map(
    [...covered].map(([hostid, own]) => {
      const more = atEdges(hostid);
      return [hostid, { ...more, steady: [...own, ...more.steady] }];
    }),
  );
}

/** The stretches for which there is evidence that a host was monitored, beside its problems. */
export type Evidence = (hostid: string, problems: { from: number }[]) => Window[];

export async function readEvidence(
  context: Context,
  hostids: string[],
  signs: Witness[],
  window: Window,
): Promise<Evidence> {
  const served = new Set(signs.filter(isSteady).map(({ hostid }) => hostid));
  const unserved = hostids.filter((hostid) => !served.has(hostid));
  const others = triggeredItems(context, unserved, { monitored: true });
  const [ofSigns, ofOthers, firsts] = await Promise.all([
    steadyTraces(context, signs, window),
    others.then((items) => steadyTraces(context, items, window)),
    others.then((items) => {
      const sporadic = byHost(items).filter((own) => !own.some(isSteady));
      return firstEvidence(context, oldestOfEach(sporadic.flat(), MOST_SPORADIC), window);
    }),
  ]);
  return (hostid, problems) => {
    const traces = ofSigns.get(hostid) ?? ofOthers.get(hostid);
    return monitoredTime(traces ?? { steady: [], first: firsts.get(hostid) }, problems, window);
  };
}
