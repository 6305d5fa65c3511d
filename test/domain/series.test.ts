import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { bucket, roundNumber, sparkline, summarise } from "../../src/domain/series.ts";

const point = (clock, value, count = 1) => ({ clock, min: value, max: value, avg: value, count });
const window = { from: 0, to: 100 };

test("a summary weighs by count and names the earliest extremes", () => {
  const hour = { clock: 0, min: 1, max: 9, avg: 4, count: 3 };
  expect(summarise([point(50, 9), hour, point(70, -1)])).toEqual({
    min: -1,
    max: 9,
    avg: 4,
    count: 5,
    min_at: 70,
    max_at: 0,
  });
  expect(summarise([])).toBeUndefined();
});

test("half a million equal values keep their exact average", () => {
  expect(summarise(Array.from({ length: 500_000 }, (_, clock) => point(clock, 0.1)))).toMatchObject(
    {
      avg: 0.1,
      count: 500_000,
    },
  );
});

test("few samples come back sorted", () => {
  expect(bucket([point(9, 1), point(3, 2)], window, 2)).toEqual([point(3, 2), point(9, 1)]);
});

test("slices keep spikes, take in the edges and leave out gaps", () => {
  expect(
    bucket([point(100, 5), point(-10, 0), point(3, 90), point(24, 0), point(80, 5)], window, 4),
  ).toEqual([{ clock: 0, min: 0, max: 90, avg: 30, count: 3 }, point(75, 5, 2)]);
});

test("bucketing changes no total", () => {
  const sample = fc
    .tuple(fc.nat(100), fc.integer({ min: -999, max: 999 }), fc.integer({ min: 1, max: 60 }))
    .map((args) => point(...args));
  fc.assert(
    fc.property(
      fc.array(sample, { minLength: 1, maxLength: 80, size: "max" }),
      fc.integer({ min: 1, max: 30 }),
      (samples, limit) => {
        const slices = bucket(samples, window, limit);
        const { min, max, count, avg } = summarise(samples);
        expect(slices.length).toBeLessThanOrEqual(limit);
        expect(slices).toEqual(slices.toSorted((a, b) => a.clock - b.clock));
        expect(summarise(slices)).toMatchObject({ min, max, count, avg: expect.closeTo(avg, 6) });
      },
    ),
    { seed: 1 },
  );
});

test.each([
  [1.23456, 1.235],
  [0.000123456, 0.0001235],
  [123456.789, 123456],
  [99.99999, 99.99],
  [-9.99999, -9.999],
  [0.999999, 0.9999],
  [999.99, 999.9],
  [0, 0],
])("rounds %d", (n, rounded) => expect(roundNumber(n)).toBe(rounded));

test("rounding keeps the integer part and stays close", () => {
  fc.assert(
    fc.property(
      fc.double({ noNaN: true, noDefaultInfinity: true }),
      (n) =>
        Math.trunc(roundNumber(n)) === Math.trunc(n) &&
        Math.abs(roundNumber(n) - n) <= Math.abs(n) / 999,
    ),
    { seed: 1, numRuns: 1000 },
  );
});

test("sparklines", () => {
  expect([[0, 1, undefined, 7], [3, 3], [undefined], []].map(sparkline)).toEqual([
    "▁▂ █",
    "▁▁",
    " ",
    "",
  ]);
});
