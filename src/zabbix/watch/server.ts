// Whether the server runs, asked once in a run and in a way that costs Zabbix next to nothing.
import { some, unique } from "../../core/collections.ts";
import { mayDiscard } from "../../domain/silence.ts";
import type { Break } from "../../domain/watch/facts.ts";
import * as types from "../../domain/watch/item-types.ts";
import {
  isFreshAt,
  NODE_STATES,
  outlives,
  type ServerNode,
  type ServerState,
  serverAlarm,
  serverBreak,
  stateOfData,
  stateOfNodes,
  type Witness,
} from "../../domain/watch/server.ts";
import type { Reader } from "../client/reader.ts";
import { isNoticeable } from "../clock.ts";
import type { Context } from "../context.ts";
import { storedReading } from "../items.ts";
import { once } from "../once.ts";
import { DOWN, HOST_STATE_QUERY, hasProxy, isPaused } from "../reachability.ts";

/** Zabbix makes two history queries for the `lastclock` of each. */
const AT_A_GLANCE = 3;
const ON_A_CLOSER_LOOK = 100;
const MOST_DATED = 3;
const SHORT_INTERVALS = ["1s", "2s", "5s", "10s", "15s", "20s", "30s", "1m", "2m", "3m", "5m"];
/** These have a value whatever state their host is in. */
const UNFAILING = [types.INTERNAL, types.SIMPLE_CHECK];
const FALLIBLE = [types.AGENT, types.SNMP, types.HTTP, types.CALCULATED];

const WITNESSES = "server witnesses";
const UNKNOWN: ServerState = { running: null, inferred: true };

type Asker = Pick<Context, "zabbix" | "now">;

export interface ServerReport extends ServerState {
  /** Null unless the token is a Super admin's, and their heartbeats can be judged. */
  nodes: ServerNode[] | null;
  /** It is stopped by the web server's clock, and running by this machine's. */
  clocksDisagree?: true;
}

const frequentItems = (type: string[], limit: number): object => ({
  monitored: true,
  filter: { type, state: 0, delay: SHORT_INTERVALS },
  limit,
});

async function readNodes(zabbix: Reader): Promise<ServerNode[]> {
  const rows = await zabbix.get("hanode", { output: ["name", "status", "lastaccess"] });
  return rows.map(({ name, status, lastaccess }) => ({
    name,
    state: NODE_STATES[Number(status)] ?? "unavailable",
    lastSeen: Number(lastaccess),
  }));
}

const witnessOf = ({ delay, lastclock }: Record<"delay" | "lastclock", string>): Witness => ({
  delay,
  lastValueAt: Number(lastclock) || undefined,
  isOwed: false,
});

/** Among all items, finding a few costs a scan of the table. By id it costs next to nothing. */
function rememberWitnesses(zabbix: Reader, items: Record<"itemid" | "lastclock", string>[]): void {
  const freshest = items.toSorted((a, b) => Number(b.lastclock) - Number(a.lastclock));
  zabbix.remember(
    WITNESSES,
    freshest.slice(0, AT_A_GLANCE).map(({ itemid }) => itemid),
  );
}

/** They need no verifying: one that has gone or is stale only leads to a closer look. */
const knownWitnesses = (zabbix: Reader): Promise<string[]> =>
  zabbix.remembered(WITNESSES, async (earlier: string[] = []) => earlier);

export const isWitnessList = (key: string, ids: unknown): boolean =>
  key === WITNESSES &&
  Array.isArray(ids) &&
  ids.length > 0 &&
  ids.every((id) => /^\d{1,18}$/.test(id));

/** A glance is enough to see that data arrives, and too little to say that it does not. */
async function inferState(context: Asker, known: string[]): Promise<ServerState> {
  const items = await context.zabbix.get("item", {
    output: ["itemid", "delay", "lastclock"],
    itemids: some(known),
    ...frequentItems([...UNFAILING, ...FALLIBLE], AT_A_GLANCE),
  });
  if (items.length === 0 && known.length === 0) return UNKNOWN;
  const state = stateOfData(items.map(witnessOf), context.now);
  if (!state.running) return closerLook(context);
  rememberWitnesses(context.zabbix, items);
  return state;
}

async function closerLook(context: Asker): Promise<ServerState> {
  const { zabbix } = context;
  const read = (kinds: string[]) =>
    zabbix.get("item", {
      output: ["itemid", "hostid", "type", "delay", "value_type", "lastclock"],
      selectInterfaces: ["available"],
      selectPreprocessing: ["type", "error_handler"],
      ...frequentItems(kinds, ON_A_CLOSER_LOOK),
    });
  const items = (await Promise.all([read(UNFAILING), read(FALLIBLE)])).flat();
  rememberWitnesses(zabbix, items);
  const seen = stateOfData(items.map(witnessOf), context.now);
  const reliable = items.filter(({ type, interfaces, preprocessing }) => {
    const isCutOff = types.needsInterface(type) && interfaces[0]?.available === DOWN;
    return !isCutOff && !preprocessing.some(mayDiscard);
  });
  if (seen.running || reliable.length === 0) return seen;

  // After a day or so without values, `lastclock` is 0.
  const dated = seen.lastSeen ? [] : reliable.slice(0, MOST_DATED);
  const [hosts, readings] = await Promise.all([
    zabbix.get("host", {
      ...HOST_STATE_QUERY,
      hostids: unique(reliable.map(({ hostid }) => hostid)),
    }),
    Promise.all(dated.map((item) => storedReading(zabbix, item))),
  ]);
  const polled = hosts.filter((host) => !hasProxy(host) && !isPaused(host));
  const witnesses = items.map((item) => ({
    delay: item.delay,
    lastValueAt: Number(item.lastclock) || readings[dated.indexOf(item)]?.clock,
    isOwed: reliable.includes(item) && polled.some(({ hostid }) => hostid === item.hostid),
  }));
  return stateOfData(witnesses, context.now);
}

async function readState(context: Asker): Promise<ServerReport> {
  const { zabbix } = context;
  const known = await knownWitnesses(zabbix);
  // Any failure is the operation's to report.
  const infer = () =>
    once(zabbix, WITNESSES, () => inferState(context, known).catch(() => UNKNOWN));
  const role = zabbix.knownRole;
  // A command does not know its role yet. Witnesses show that an earlier one was refused the nodes.
  if (!role && known.length > 0) infer();
  const isLimited = role !== undefined && role !== "super_admin";
  const nodes = isLimited ? null : await readNodes(zabbix).catch(() => null);
  if (!nodes) return { ...(await infer()), nodes };
  const state = stateOfNodes(nodes, context.now);
  if (state.running || !nodes.some((node) => node.state === "active")) return { ...state, nodes };
  const byData = await infer();
  return { ...(outlives(byData, state) ? byData : state), nodes };
}

async function readStateByBothClocks(context: Asker): Promise<ServerReport> {
  const state = await readState(context);
  const hasShutDown = state.nodes?.every((node) => node.state !== "active");
  if (state.running !== false || hasShutDown) return state;
  const { clockOffset } = await context.zabbix.server().catch(() => ({ clockOffset: 0 }));
  const isInDoubt = isNoticeable(clockOffset) && isFreshAt(state, context.now - clockOffset);
  return isInDoubt ? { ...state, running: null, nodes: null, clocksDisagree: true } : state;
}

/** It does not fail: what cannot be read leaves `running` null. */
export const serverState = (context: Asker): Promise<ServerReport> =>
  once(context.zabbix, "server state", () => readStateByBothClocks(context));

/** The break that comes before every other, while the server is stopped. */
export async function stoppedServer(context: Asker): Promise<Break | undefined> {
  const state = await serverState(context);
  return state.running === false ? serverBreak(state, context.now) : undefined;
}

export async function serverWarning(context: Asker): Promise<string | undefined> {
  const stopped = await stoppedServer(context);
  return stopped && serverAlarm(stopped);
}
