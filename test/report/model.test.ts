import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import { measureAvailability, uptimePercent } from "../../src/ops/report/model/availability.ts";

const SEEDED = { seed: 6, numRuns: 500 };

describe("availability", () => {
  const window = { from: 100, to: 200 };
  const counted = { periods: [], excluded: false };

  test("overlaps are one outage, and recovery time includes what came before the window", () => {
    const problems = [
      { from: 40, to: 110 },
      { from: 105, to: 120 },
      { from: 150, to: 160 },
      { from: 190, to: undefined },
    ];
    expect(measureAvailability(problems, window, counted)).toEqual({
      measured: 100,
      down: 40,
      downInMaintenance: 0,
      outages: 3,
      recoveries: [80, 10],
      longest: 20,
      isDownAtEnd: true,
    });
  });

  test("an outage that ends as the window begins is not in it", () => {
    expect(measureAvailability([{ from: 50, to: 100 }], window, counted).outages).toBe(0);
  });

  test("a second down never reads as 100, and no time measured is not a percentage", () => {
    expect(uptimePercent({ measured: 31_536_000, down: 1 })).toBe(99.9999);
    expect(uptimePercent({ measured: 0, down: 0 })).toBeNull();
  });

  const spans = fc.array(fc.tuple(fc.nat(260), fc.integer({ min: 1, max: 60 })), { maxLength: 8 });
  const toWindows = (pairs) => pairs.map(([from, length]) => ({ from, to: from + length }));

  test("agrees with counting second by second", () => {
    fc.assert(
      fc.property(
        spans,
        spans,
        fc.option(fc.nat(260)),
        fc.boolean(),
        (closed, planned, open, excluded) => {
          const problems = [
            ...toWindows(closed),
            ...(open === null ? [] : [{ from: open, to: undefined }]),
          ];
          const periods = toWindows(planned);
          const within = (list) => (at) =>
            list.some(({ from, to = Infinity }) => from <= at && at < to);
          const seconds = Array.from({ length: 100 }, (_, index) => 100 + index);
          const measured = seconds.filter((at) => !(excluded && within(periods)(at)));
          const found = measureAvailability(problems, window, { periods, excluded });
          expect(found).toMatchObject({
            measured: measured.length,
            down: measured.filter(within(problems)).length,
            downInMaintenance: seconds.filter(within(problems)).filter(within(periods)).length,
            isDownAtEnd: within(problems)(200),
          });
          const starts = [...seconds, 200].filter(
            (at) => within(problems)(at) && (at === 100 || !within(problems)(at - 1)),
          );
          if (!excluded) expect(found.outages).toBe(starts.length);
        },
      ),
      SEEDED,
    );
  });
});
