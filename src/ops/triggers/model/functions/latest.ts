// History functions of single values, and of their absence.
import { zabbixSeconds } from "../../../../domain/time.ts";
import { holdsNumbers, type ItemHistory, type LogDetails } from "../history.ts";
import type { Dialect, Evaluate } from "../moment.ts";
import type { Known, Value } from "../values.ts";
import { regexTest } from "./regex.ts";
import { BadParameter, type HistoryFunction } from "./types.ts";
import { numbersOf, overPeriod, periodOf, requiredPeriod, windowed } from "./windows.ts";

/** `#3` is the third newest value. A period in seconds means the newest, however old it is. */
function ofNthValue(
  history: ItemHistory,
  periodText: string | undefined,
  dialect: Dialect,
  read: (index: number) => Value,
): Evaluate {
  const { count = 1, endAt } = periodOf(periodText, dialect);
  return overPeriod(history, { count, endAt }, count, ({ start }) => read(start));
}

function secondsOf(text: string | undefined): number {
  const seconds = zabbixSeconds(text ?? "");
  if (!seconds) throw new BadParameter("it needs a length of time");
  return seconds;
}

function logsOf({ kind, logs }: ItemHistory): LogDetails[] {
  if (kind !== "log") throw new BadParameter("its item is not a log");
  return logs;
}

const logMatching =
  (field: "logeventid" | "source"): HistoryFunction =>
  (history, [period, pattern = ""], dialect, spend) => {
    const matches = regexTest(pattern, spend);
    const results = logsOf(history).map((log) => Number(matches(log[field])));
    return ofNthValue(history, period, dialect, (index) => results[index] as number);
  };

function difference(history: ItemHistory, older: Known, newer: Known): number {
  if (!holdsNumbers(history)) return Number(older !== newer);
  if (typeof older === "number" && typeof newer === "number") return newer - older;
  return Number(BigInt(newer) - BigInt(older));
}

export const LATEST_FUNCTIONS: Record<string, HistoryFunction> = {
  last: (history, [period], dialect) =>
    ofNthValue(history, period, dialect, (index) => history.values[index] as Known),

  first: windowed(1, ({ values }, _, { seconds }) => {
    if (!seconds) throw new BadParameter("its period must be a length of time");
    return ({ start }) => values[start] as Known;
  }),

  change: (history, _, dialect) =>
    ofNthValue(history, "#2", dialect, (index) =>
      difference(history, history.values[index] as Known, history.values[index + 1] as Known),
    ),

  fuzzytime(history, [tolerance], dialect) {
    const [numbers, seconds] = [numbersOf(history), secondsOf(tolerance)];
    return overPeriod(history, periodOf("", dialect), 1, ({ start }, { clock }) =>
      Number(Math.abs((numbers[start] as number) - clock) <= seconds),
    );
  },

  nodata(history, [length], dialect) {
    const period = requiredPeriod(String(secondsOf(length)), dialect);
    return overPeriod(history, period, 0, ({ start, end }) => Number(start === end));
  },

  logeventid: logMatching("logeventid"),
  logsource: logMatching("source"),
  logseverity(history, [period], dialect) {
    const logs = logsOf(history);
    return ofNthValue(history, period, dialect, (index) => Number(logs[index]?.severity));
  },
};
