import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { capacityOf } from "../../src/ops/metrics/model/capacity.ts";
import { forecast } from "../../src/ops/metrics/model/forecast.ts";

const [HOUR, DAY] = [3600, 86_400];
const START = 1_700_000_000;
const END = START + 168 * HOUR;
const SEEDED = { seed: 6, numRuns: 300 };

/** A week of hourly values, as a function of days since the start and of the hour. */
const week = (level) =>
  Array.from({ length: 169 }, (_, hour) => ({
    clock: START + hour * HOUR,
    value: level(hour / 24, hour),
  }));
const daysLeft = (points) => {
  const found = forecast(points, 100);
  return typeof found === "string" ? found : (found.at - END) / DAY;
};
const noise = (size) =>
  fc.array(
    fc.integer({ min: -1000, max: 1000 }).map((n) => (n / 1000) * size),
    { minLength: 169, maxLength: 169 },
  );
const rates = fc.integer({ min: 10, max: 40 }).map((n) => n / 10);
const expectNear = (found, expected, share) => {
  expect(found).toBeWithin(expected * (1 - share), expected * (1 + share));
};

test("a straight line is exact, and says so", () => {
  const points = week((day) => 50 + 2 * day);
  expect(daysLeft(points)).toBeCloseTo(18, 5);
  expect(forecast(points, 100)).toMatchObject({
    basis: "window",
    cleanups: 0,
    r2: expect.closeTo(1, 5),
  });
});

test("noise and wild values anywhere, the last one too, hardly move it", () => {
  const spikes = fc.array(
    fc.tuple(fc.integer({ min: 0, max: 28 }), fc.constantFrom(0, 99.9, 100)),
    { maxLength: 8 },
  );
  fc.assert(
    fc.property(rates, noise(0.2), spikes, (rate, jitter, wild) => {
      const points = week((day, hour) => 40 + rate * day + jitter[hour]);
      for (const [at, value] of wild) points[at * 6].value = value;
      expectNear(daysLeft(points), 60 / rate - 7, 0.1);
    }),
    SEEDED,
  );
});

test("a clean-up moves the level and leaves the rate", () => {
  fc.assert(
    fc.property(
      rates,
      noise(0.1),
      fc.integer({ min: 3, max: 166 }),
      fc.integer({ min: 8, max: 50 }),
      (rate, jitter, at, freed) => {
        const points = week(
          (day, hour) => 60 + rate * day + jitter[hour] - (hour >= at ? freed : 0),
        );
        expectNear(daysLeft(points), (40 + freed) / rate - 7, 0.1);
      },
    ),
    SEEDED,
  );
});

test("a level that only wobbles, swings daily or falls gets no early date", () => {
  fc.assert(
    fc.property(noise(1), fc.nat(10), fc.nat(23), fc.nat(2), (jitter, swing, phase, fall) => {
      const found = daysLeft(
        week(
          (day, hour) =>
            60 + jitter[hour] + swing * Math.sin(((hour + phase) * Math.PI) / 12) - fall * day,
        ),
      );
      if (typeof found === "number") expect(found).toBeGreaterThan(90);
    }),
    SEEDED,
  );
});

test("one large file is not a trend, but one every night is", () => {
  expect(daysLeft(week((day) => (day > 3.5 ? 80 : 40)))).toBe("not_filling");
  expect(daysLeft(week((day) => (day > 6.8 ? 80 : 40)))).toBe("not_filling");
  expectNear(daysLeft(week((day) => 50 + 2 * Math.floor(day))), 18, 0.2);
});

test("nightly rotation fills a disk only if its peaks climb", () => {
  expect(daysLeft(week((day) => 60 + 20 * ((day + 0.5) % 1)))).toBeOneOf([
    "not_filling",
    "no_clear_trend",
  ]);
  const climbing = week((day) => 50 + 2 * day + 20 * ((day + 0.5) % 1));
  expect(forecast(climbing, 100).basis).toBe("peaks");
  expectNear(daysLeft(climbing), 8, 0.25);
});

test("a calm week does not hide a rise that began hours ago", () => {
  fc.assert(
    fc.property(noise(0.1), fc.integer({ min: 8, max: 40 }), (jitter, hours) => {
      const points = week((_, hour) => 40 + jitter[hour] + Math.max(0, hour - (168 - hours)));
      expectNear(daysLeft(points), (60 - hours) / 24, 0.3);
    }),
    SEEDED,
  );
});

test("dense history at the end does not outvote a week of trends", () => {
  const minutes = Array.from({ length: 120 }, (_, minute) => ({
    clock: END - 7140 + minute * 60,
    value: 64,
  }));
  expectNear(daysLeft([...week((day) => 50 + 2 * day).slice(0, -2), ...minutes]), 18, 0.05);
});

test("too few points or too short a time is declined, and what is full is full now", () => {
  const line = week((day) => 50 + day);
  expect(forecast(line.slice(0, 7), 100)).toBe("too_little_data");
  expect(
    forecast(
      line.map(({ value }, second) => ({ clock: second, value })),
      100,
    ),
  ).toBe("too_little_data");
  expect(forecast([], 100)).toBe("too_little_data");
  expect(daysLeft(week(() => 100))).toBe(0);
});

test.each([
  [
    "/srv/free: Space utilization",
    "vfs.fs.size[/srv/free,pused]",
    "%",
    { direction: 1, limit: 100 },
  ],
  ["/srv/free: Fill", "disk.fill[/srv/free]", "%", { direction: 1, limit: 100 }],
  ["Inodes", "vfs.fs.inode[/,pfree]", "%", { direction: -1, limit: 0 }],
  ["Free space", "storage.left", "B", { direction: -1, limit: 0 }],
  ["Disk", "disk.pfree", "%", { direction: -1, limit: 0 }],
  ["Space", "vfs.fs.size[/used,used]", "B", { direction: 1, totalKey: "vfs.fs.size[/used,total]" }],
  ["Pool", "pool.used[a]", "B", { direction: 1, totalKey: "pool.total[a]" }],
  ["Queue depth", "queue.depth", "", undefined],
])("what full means for %s (%s)", (name, key_, units, expected) => {
  expect(capacityOf({ name, key_, units })).toEqual(expected);
});
