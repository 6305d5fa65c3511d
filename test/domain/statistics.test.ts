import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import { flappingRuns } from "../../src/domain/flapping.ts";
import { median } from "../../src/domain/statistics.ts";

const SEEDED = { seed: 6, numRuns: 500 };

test("the median is that of a sorted list, and leaves its input alone", () => {
  fc.assert(
    fc.property(
      fc.array(fc.integer({ min: -9, max: 9 }), { minLength: 1, size: "medium" }),
      (values) => {
        const sorted = values.toSorted((a, b) => a - b);
        expect(median(Object.freeze(values))).toBe(
          (sorted[(values.length - 1) >> 1] + sorted[values.length >> 1]) / 2,
        );
      },
    ),
    SEEDED,
  );
  expect(median([])).toBeNaN();
});

describe("flapping", () => {
  const every = (gap, count, start = 0) =>
    Array.from({ length: count }, (_, index) => ({
      from: start + index * gap,
      to: start + index * gap + 60,
    }));
  const lengths = (problems) => flappingRuns(problems).map(({ length }) => length);

  test("takes three problems, each within an hour of the last", () => {
    expect(lengths(every(600, 2))).toEqual([]);
    expect(lengths([...every(3600, 3), ...every(600, 5, 86_400)])).toEqual([3, 5]);
    expect(lengths(every(3601, 9))).toEqual([]);
  });

  test("problems that pile up without recovering are not flapping", () => {
    expect(lengths(every(10, 9))).toEqual([]);
  });
});
