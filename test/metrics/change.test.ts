import { describe, expect, test } from "bun:test";
import { placeByModel } from "../../bench/changed/places.ts";
import { containerCases, normal, randomNumbers } from "../../bench/changed/synthetic.ts";
import { changeOf } from "../../src/ops/metrics/model/change.ts";
import { isRoutine } from "../../src/ops/metrics/model/routine.ts";
import { promiseOf } from "../../src/ops/metrics/model/screen.ts";

const [MINUTE, HOUR, DAY] = [60, 3600, 86_400];
const START = 100 * DAY;
const window = { from: START, to: START + 30 * MINUTE };
const baseline = { from: START - 4 * HOUR, to: START - 1 };
const at = (minute) => START + minute * MINUTE;

/** One value a minute; minute 0 opens the window. */
function series(valueAt, seed = 1) {
  const random = randomNumbers(seed);
  return Array.from({ length: 271 }, (_, index) => ({
    clock: at(index - 240),
    value: valueAt(index - 240, normal(random)),
  })).filter(({ value }) => value !== undefined);
}
const item = (more) => ({ key_: "metric", units: "", value_type: "0", ...more });
const judge = (valueAt, more, seed) =>
  changeOf(item(more), series(valueAt, seed), baseline, window);
const during = (minute, from, to) => minute >= from && minute < to;

describe("what happened is named, with its start", () => {
  test.each([
    ["rose", 12, (m, e) => (m >= 12 ? 90 : 20) + e],
    ["fell", 12, (m, e) => (m >= 12 ? 5 : 20) + e],
    ["spiked", 12, (m, e) => (during(m, 12, 15) ? 90 : 20) + e],
    ["dipped", 12, (m, e) => (during(m, 12, 15) ? 2 : 20) + e],
    ["stopped", 12, (m, e) => (m >= 12 ? 0 : 20 + e)],
    ["erratic", 12, (m, e) => 50 + e + (m >= 12 && m % 3 === 0 ? 40 : 0)],
    ["silent", 11, (m, e) => (m >= 12 ? undefined : 20 + e)],
    ["rose", 7, (m, e) => 20 + e / 10 + 2 * Math.max(0, m - 4)],
  ])("%s at minute %d", (kind, minute, valueAt) => {
    const change = judge(valueAt);
    expect(change.kind).toBe(kind);
    expect(Math.abs(change.since - at(minute))).toBeLessThanOrEqual(kind === "rose" ? MINUTE : 0);
    expect(change.isEarlier).toBe(false);
  });

  test("a change that began before the window says so", () => {
    const change = judge((m, e) => (m >= -20 ? 90 : 20) + e);
    expect(change).toMatchObject({ kind: "rose", since: at(-20), isEarlier: true });
  });
});

describe("what is no change", () => {
  test.each([
    ["noise", (_, e) => 50 + 5 * e],
    ["a steady climb", (m, e) => 500 + m + 3 * e],
    ["a counter", (m, e) => 1e6 + 600 * m + 20 * e, { value_type: "3" }],
    ["uptime", (m) => 1e6 + 60 * m, { units: "uptime" }],
    [
      "SNMP uptime that wraps",
      (m) => (2 ** 32 / 100 + 60 * (m - 9.5)) % (2 ** 32 / 100),
      { units: "uptime" },
    ],
    ["the time of day", (m) => at(m), { units: "unixtime" }],
    ["a flat zero that becomes 0.001", (m) => (m > 10 ? 0.001 : 0)],
    ["nearly zero that becomes 0.001", (m) => (m > 10 ? 0.001 : 1e-7)],
    ["a tenth of a percent of a constant", (m) => (m > 10 ? 1001 : 1000)],
    ["an idle CPU's ripple", (m) => (m > 10 ? 4 : 0.5), { key_: "system.cpu.util", units: "%" }],
    ["a job that runs every hour", (m, e) => (during((m + 240) % 60, 10, 15) ? 90 : 20) + e],
  ])("%s", (_, valueAt, ...[more]) => {
    expect(judge(valueAt, more)).toBeUndefined();
  });

  test("skewed noise is reported in under one window in fifty", () => {
    const seeds = Array.from({ length: 200 }, (_, seed) => seed);
    const reported = seeds.filter((seed) => judge((_, e) => Math.exp(e), {}, seed));
    expect(reported.length).toBeLessThan(4);
  });
});

test("one earlier incident does not hide the next", () => {
  const change = judge((m, e) => (during(m, -130, -110) || m >= 10 ? 90 : 20) + e);
  expect(change).toMatchObject({ kind: "rose", since: at(10) });
});

test("a break shows in a series that has been climbing all morning", () => {
  expect(judge((m, e) => (m >= 10 ? 200 : 300 + m) + 8 * e)).toMatchObject({ since: at(10) });
});

test("a counter is judged by its growth, and a reset is no fall", () => {
  const faster = judge((m) => 1e9 + 60 * m + 540 * Math.max(0, m - 10), { value_type: "3" });
  expect(faster).toMatchObject({ kind: "rose", isRate: true, before: 1, during: 10 });
  expect(judge((m) => (m < 10 ? 1e9 : 0) + 60 * m, { value_type: "3" })).toBeUndefined();
});

test("a file that grows on a large filesystem shows as growth", () => {
  const disk = { key_: "vfs.fs.size[/,used]", units: "B", value_type: "3" };
  const change = judge((m, e) => 6e10 + 1e6 * e + 1e8 * Math.min(5, Math.max(0, m - 20)), disk);
  expect(change).toMatchObject({ kind: "spiked", isRate: true, since: at(21) });
});

test("a restart is dated by the new uptime", () => {
  const change = judge((m) => (m < 10 ? 1e6 + 60 * m : 60 * (m - 10) + 25), { units: "uptime" });
  expect(change).toMatchObject({ kind: "restarted", since: at(10) - 25 });
});

test("an item that discards unchanged values holds each until the next", () => {
  const points = [
    { clock: baseline.from, value: 5 },
    { clock: at(10), value: 50 },
  ];
  const sparse = item({ discardsUnchanged: true });
  expect(changeOf(sparse, points, baseline, window)).toMatchObject({
    ...{ kind: "rose", before: 5, during: 50, since: at(10) },
  });
  expect(changeOf(sparse, points.slice(0, 1), baseline, window)).toBeUndefined();
});

describe("routine", () => {
  const change = { kind: "rose", before: 10, during: 90, since: at(5), until: at(30) };
  const week = (hourAt) =>
    Array.from({ length: 7 * 24 }, (_, index) => {
      const clock = START - (index + 1) * HOUR;
      return { clock, count: 60, min: 10, avg: 10, max: 12, ...hourAt((START - clock) / DAY) };
    });

  test.each([
    ["a nightly job", true, (days) => days % 1 === 0 && { avg: 45, max: 92 }],
    ["one bad night", false, (days) => days === 1 && { avg: 45, max: 92 }],
    ["a moment's spike each night", false, (days) => days % 1 === 0 && { avg: 11, max: 92 }],
    ["a nightly job of half the size", false, (days) => days % 1 === 0 && { avg: 40, max: 45 }],
  ])("%s: %p", (_, expected, hourAt) => {
    expect(isRoutine(change, week(hourAt))).toBe(expected);
  });
});

test("the first look prefers a jump to a counter's climb or to noise", () => {
  const promise = (valueAt) => {
    const hours = [-4, -3, -2, -1].map((hour) => {
      const values = Array.from({ length: 60 }, (_, minute) => valueAt(hour * 60 + minute));
      const [min, max] = [Math.min(...values), Math.max(...values)];
      return { clock: at(hour * 60), seconds: HOUR, count: 60, min, max, avg: (min + max) / 2 };
    });
    const recent = Array.from({ length: 30 }, (_, minute) => {
      const value = valueAt(minute);
      return { clock: at(minute), seconds: 0, count: 1, min: value, max: value, avg: value };
    });
    return promiseOf(item(), hours, recent, window);
  };
  const jump = promise((m) => (m > 10 ? 30 : 20));
  expect(jump).toBeGreaterThan(5 * promise((m) => 1e5 + 60 * m));
  expect(jump).toBeGreaterThan(5 * promise((m) => 20 + 5 * Math.sin(m)));
});

test("a faulty container is among the first three in made-up incidents", () => {
  const places = containerCases(20).map(placeByModel);
  expect(places.filter((place) => place <= 3)).toHaveLength(20);
});
