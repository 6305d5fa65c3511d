// What the facts about a host amount to, in plain words, the most telling first.
import { abridge, plural } from "../../core/collections.ts";
import { formatDuration } from "../../domain/time.ts";
import { cutsOffHost, isWaiting } from "../../domain/watch/gaps.ts";
import type { ProblemRow } from "../../zabbix/problems.ts";
import { type GapRow, gapSentences } from "../gaps.ts";
import type { HostHealth } from "./health.ts";

/** In a day, however far apart. Flapping, which is about the pauses between them, is another test. */
const FREQUENT_FIRINGS = 4;
const MOST_FREQUENT_NAMED = 3;

interface Firing {
  objectid: string;
  name: string;
}

export interface Evidence {
  gaps: GapRow[];
  worst?: ProblemRow;
  /** Of the last day. */
  recent: Firing[] | null;
  now: number;
}

const sentences = (candidates: unknown[]): string[] =>
  candidates.filter((candidate) => typeof candidate === "string");

const age = (time: string, now: number): string => formatDuration(now - Date.parse(time) / 1000);

function aboutProblems({ status, problems }: HostHealth, { worst, now }: Evidence): string[] {
  if (!problems) return ["Its problems could not be read, so there may be some."];
  const { shown, dependent } = problems;
  const suppressed = status.suppressed_problems ?? 0;
  return sentences([
    worst &&
      `${plural(shown.length, "open problem")}; the worst is "${worst.name}" ` +
        `(${worst.severity}, for ${age(worst.started, now)}).`,
    suppressed > 0 &&
      `Suppressed: ${plural(suppressed, "problem")}, for which notifications may be held back.`,
    dependent.length > 0 &&
      `Hidden behind a firing trigger that they depend on: ${plural(dependent.length, "problem")}.`,
  ]);
}

function aboutFrequentFirings({ recent }: Evidence): string[] {
  return [...Map.groupBy(recent ?? [], ({ objectid }) => objectid).values()]
    .filter(({ length }) => length >= FREQUENT_FIRINGS)
    .slice(0, MOST_FREQUENT_NAMED)
    .map((events) => `"${events[0]?.name}" fired ${events.length} times in 24 hours.`);
}

/** What limits any claim that all is well. */
function aboutCoverage({ status, watch, items }: HostHealth, { now }: Evidence): string[] {
  if (!watch || !items) return ["Its items could not be read, so it may be silent."];
  if (!status.monitored) return [];
  if (items.enabled.length === 0) return ["It has no enabled items, so nothing is measured."];
  const lastData = status.last_data
    ? `the newest value came ${age(status.last_data, now)} ago`
    : "nothing came in the last day";
  const awaited = items.awaited.filter(({ itemid }) => !watch.ofItem(itemid));
  const hasNoInterval = items.enabled.every(({ timing, unsupported }) => !timing && !unsupported);
  return sentences([
    ![...watch.triggers.values()].some(({ enabled }) => enabled) &&
      "It has no enabled triggers, so no problem can be raised.",
    awaited.length > 0 &&
      `No value yet, and not late for the first: ${abridge(awaited.map(({ name }) => name))}.`,
    hasNoInterval && `No item has an interval, so silence cannot be judged; ${lastData}.`,
  ]);
}

function allClear({ items }: HostHealth): string {
  const isPunctual = items?.regular.some(({ timing }) => timing === "on_time");
  return isPunctual ? "No open problems, and data is arriving on time." : "No open problems.";
}

export function hostFindings(health: HostHealth, evidence: Evidence): string[] {
  const { maintenance_name: maintenance } = health.status;
  const {
    whole = [],
    partial = [],
    waiting = [],
  } = Object.groupBy(evidence.gaps, (gap) => {
    if (isWaiting(gap)) return "waiting";
    return cutsOffHost(gap) ? "whole" : "partial";
  });
  const isPaused = whole.some(({ link }) => link === "maintenance");
  const faults = [
    ...whole.map(gapSentences),
    ...(maintenance && !isPaused ? [`It is in maintenance "${maintenance}".`] : []),
    ...aboutProblems(health, evidence),
    ...partial.map(gapSentences),
    ...aboutFrequentFirings(evidence),
  ];
  const isClear = faults.length === 0 && health.items !== null;
  return [
    ...(isClear ? [allClear(health)] : faults),
    ...aboutCoverage(health, evidence),
    ...waiting.map(gapSentences),
  ];
}
