// Whether the Zabbix server process runs. The frontend answers without it, from what is stored.
import { MINUTE } from "../calendar.ts";
import { silenceDeadline } from "../intervals.ts";
import { formatDuration } from "../time.ts";
import type { Break } from "./facts.ts";

export const NODE_STATES = ["standby", "stopped", "unavailable", "active"] as const;
/** A node writes every five seconds, and by default is given up after a minute. */
const NODE_SILENCE = MINUTE;
const LONGEST_WITNESS_INTERVAL = 5 * MINUTE;

/** A standalone server has one, without a name. */
export interface ServerNode {
  name: string;
  state: (typeof NODE_STATES)[number];
  lastSeen: number;
}

/** An item with a short, plain interval. */
export interface Witness {
  delay: string;
  lastValueAt?: number;
  /** Whether a running server would by now have stored a value, or else have marked a fault. */
  isOwed: boolean;
}

export interface ServerState {
  /** Null where nothing that the token may read tells. */
  running: boolean | null;
  /** From the age of the newest data, and not from the server's own heartbeat. */
  inferred: boolean;
  /** Its last sign of life. */
  lastSeen?: number;
}

/** A node that crashes stays `active`, with a heartbeat that grows old. */
export const isAlive = ({ state, lastSeen }: ServerNode, now: number): boolean =>
  (state === "active" || state === "standby") && now - lastSeen <= NODE_SILENCE;

export function stateOfNodes(nodes: readonly ServerNode[], now: number): ServerState {
  const active = nodes.filter(({ state }) => state === "active");
  const workers = active.length > 0 ? active : nodes.filter(({ state }) => state !== "standby");
  return {
    running: active.some((node) => isAlive(node, now)),
    inferred: false,
    lastSeen: Math.max(0, ...workers.map(({ lastSeen }) => lastSeen)) || undefined,
  };
}

/** Stopped if no witness has had a value for three intervals of one that is owed values. */
export function stateOfData(witnesses: readonly Witness[], now: number): ServerState {
  const lastSeen = Math.max(0, ...witnesses.map(({ lastValueAt = 0 }) => lastValueAt)) || undefined;
  const isOverdue = ({ delay }: Witness): boolean =>
    (silenceDeadline(delay, lastSeen ?? 0, "UTC") ?? Infinity) < now;
  // An item that has never had a value may have been made a moment ago.
  const proven = witnesses.filter(({ lastValueAt }) => lastValueAt !== undefined);
  if (proven.length > 0 && !proven.some(isOverdue))
    return { running: true, inferred: true, lastSeen };
  const isStopped = proven.some((witness) => witness.isOwed && isOverdue(witness));
  return { running: isStopped ? false : null, inferred: true, lastSeen };
}

/** Heartbeats follow the database's clock. If that is behind, fresh data is newer than they are. */
export const outlives = (byData: ServerState, byNodes: ServerState): boolean =>
  byData.running === true && (byData.lastSeen ?? 0) > (byNodes.lastSeen ?? 0) + NODE_SILENCE / 2;

/**
 * Zabbix's clock is learned from the web server, which can be wrong by itself. A last sign of life
 * that is fresh by this machine's clock then leaves the matter open.
 */
export function isFreshAt({ inferred, lastSeen = 0 }: ServerState, localNow: number): boolean {
  const age = localNow - lastSeen;
  return age >= -NODE_SILENCE && age <= (inferred ? LONGEST_WITNESS_INTERVAL : NODE_SILENCE);
}

export function serverBreak({ inferred, lastSeen }: ServerState, now: number): Break {
  const age = formatDuration(Math.max(0, now - (lastSeen ?? 0)));
  const heartbeat = lastSeen ? `last heartbeat ${age} ago` : "it has never run";
  const verdict = inferred
    ? `seems to be stopped (inferred: the newest data is ${age} old)`
    : `is stopped (${heartbeat})`;
  return {
    link: "server",
    code: "no_data",
    finding: `The Zabbix server ${verdict}`,
    fix: "Start the Zabbix server; its log says why it stopped.",
    since: lastSeen,
    cause: "server",
  };
}

export const serverAlarm = ({ finding }: Break): string =>
  `${finding}. Nothing is collected, no problem opens or closes, nobody is alerted, and ` +
  "changes take effect only once it runs.";
