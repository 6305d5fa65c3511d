import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { timeTicks, valueAxis } from "../../src/chart/axes.ts";
import { blanksIn } from "../../src/chart/plot.ts";
import { drawPng } from "../../src/chart/png.ts";
import { drawSvg } from "../../src/chart/svg.ts";
import { terminalChart } from "../../src/chart/terminal.ts";
import { DAY, HOSTILE_NAME, HOUR } from "./history-seed.ts";

const point = (clock, value = 1, count = 1) => ({
  clock,
  min: value,
  max: value,
  avg: value,
  count,
});
const every = (step, from, to) =>
  Array.from({ length: (to - from) / step + 1 }, (_, index) => from + index * step);
const window = { from: 0, to: DAY };
const plotOf = (values, units = "") => ({
  window,
  units,
  gaps: [],
  points: values.map((value, index) => point((index * DAY) / values.length, value)),
});
const ui = (width) => ({
  width,
  zone: "UTC",
  paint: (_, text) => text,
  bullets: (lines) => lines.join("\n"),
});
const pictureOf = (plot, title = "Item", problems = []) => ({
  title,
  window,
  zone: "UTC",
  panels: [
    { ...plot, title, problems, summary: { min: 0, avg: 1, max: 2, peakAt: 0, isPeakExact: true } },
  ],
});

test.each([
  ["one missed value", [...every(60, 0, 600), ...every(60, 720, 1200)], []],
  ["an outage", [...every(60, 0, 600), ...every(60, 3000, 3600)], [{ from: 600, to: 3000 }]],
  ["a change of interval", [...every(60, 0, 600), ...every(900, 1500, 9600)], []],
  ["two values", [0, 50_000], []],
  ["values that share seconds", every(60, 0, 600).flatMap((clock) => [clock, clock, clock]), []],
])("gaps in history: %s", (_, clocks, gaps) => {
  const samples = clocks.map((clock) => point(clock));
  expect(blanksIn(samples, new Set(), 1)).toEqual(gaps);
});

test("a missing hour is a gap in the trends of a frequent item, but not of a rare one", () => {
  const gaps = (hours, count) =>
    blanksIn(
      hours.map((hour) => point(hour * HOUR, 1, count)),
      new Set(hours.map((hour) => hour * HOUR)),
      1,
    );
  expect(gaps([0, 1, 3, 4], 60)).toEqual([{ from: 2 * HOUR - 1, to: 3 * HOUR }]);
  expect(gaps([0, 6, 12, 18, 24], 1)).toEqual([]);
});

test.each([
  [[17, 98.5], "%", ["0 %", "25 %", "50 %", "75 %", "100 %"]],
  [[0, 1], "", ["0", "1"]],
  [[0, 0], "", ["0", "1"]],
  [[-7.5, 3], "V", ["-10 V", "-5 V", "0 V", "5 V"]],
  [[2 ** 30, 7 * 2 ** 30], "B", ["0 B", "2 GB", "4 GB", "6 GB", "8 GB"]],
  [[10, 3500], "s", ["0s", "15m", "30m", "45m", "1h"]],
  [[1e9, 1e9 + 2], "", ["1000000000", "1000000001", "1000000002"]],
])("the axis for %p %s is round", (values, units, labels) => {
  expect(valueAxis(plotOf(values, units), 4).ticks.map(({ label }) => label)).toEqual(labels);
});

test("time ticks follow the zone's clocks through a change", () => {
  const from = Date.parse("2026-03-28T22:00:00Z") / 1000;
  const ticks = timeTicks({ from, to: from + 4 * HOUR }, "Europe/Riga", 5);
  expect(ticks.map(({ at, label }) => `${(at - from) / HOUR} ${label}`)).toEqual([
    "0 Mar 29",
    "1 01:00",
    "2 02:00",
    "3 04:00",
    "4 05:00",
  ]);
  expect(timeTicks({ from, to: from + 365 * DAY }, "UTC", 5).map(({ label }) => label)).toEqual([
    "Apr 2026",
    "Jul 2026",
    "Oct 2026",
    "Jan 2027",
  ]);
});

test("any values give a chart that fits, has a line and holds only real numbers", () => {
  const values = fc.array(
    fc.oneof(fc.integer(), fc.double({ noNaN: true, min: -1e300, max: 1e300 })),
    {
      minLength: 1,
    },
  );
  const units = fc.constantFrom(
    "",
    "%",
    "B",
    "s",
    "uptime",
    "unixtime",
    "!requests a second, 毎秒",
  );
  fc.assert(
    fc.property(values, units, fc.integer({ min: 40, max: 250 }), (values, units, width) => {
      const chart = terminalChart(plotOf(values, units), ui(width));
      expect(
        Math.max(...chart.split("\n").map((line) => Bun.stringWidth(line))),
      ).toBeLessThanOrEqual(width);
      expect(chart).toMatch(/[•\u2801-\u28ff]/);
      expect(chart + drawSvg(pictureOf(plotOf(values, units)))).not.toMatch(
        /NaN|Infinity|undefined/,
      );
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("a gap is left blank at a terminal and breaks the line in a picture", () => {
  const points = [...every(HOUR, 0, 6 * HOUR), ...every(HOUR, 18 * HOUR, DAY)].map((clock) =>
    point(clock),
  );
  const plot = { window, units: "", points, gaps: [{ from: 6 * HOUR, to: 18 * HOUR }] };
  expect(terminalChart(plot, ui(80))).toMatch(
    /┤[\u2801-\u28ff]{18,20} {36,39}[\u2801-\u28ff]{18,20}$/m,
  );
  expect(drawSvg(pictureOf(plot)).match(/fill="none"/g)).toHaveLength(2);
});

test("names and units stay text in a picture", async () => {
  const problems = [{ ...window, name: HOSTILE_NAME, severity: "high" }];
  const picture = pictureOf(plotOf([1, 2], "<g>\u0007"), HOSTILE_NAME, problems);
  const svg = drawSvg(picture);
  expect(svg).toContain("Load &lt;/text&gt;&lt;image href=&quot;x&quot;/&gt; &amp; co<");
  expect(svg).not.toMatch(/<image|<g>|\p{C}/u);
  expect(await new Bun.Image(await drawPng(picture)).metadata()).toMatchObject({
    format: "png",
    width: 1000,
  });
});

test("a level widens the axis, and strips and other lines are named", () => {
  const plot = {
    ...plotOf([10, 20, 30], "%"),
    label: "web1",
    others: [{ ...plotOf([50, 40, 45]), label: "web2" }],
    levels: [{ value: 90, label: "now 90" }],
    strips: [
      { label: "recorded 1", spans: [{ from: DAY / 2, to: DAY / 2 + 1 }] },
      { label: "replayed 0", spans: [] },
    ],
  };
  const lines = terminalChart(plot, ui(60)).split("\n");
  expect(lines[0]).toContain("100 % ┤");
  expect(lines[1]).toContain("╌╌╌");
  expect(lines.find((line) => line.includes("recorded"))).toMatch(/^recorded 1 {2}·+█·+$/);
  expect(lines.find((line) => line.includes("replayed"))).toMatch(/^replayed 0 {2}·+$/);
  expect(lines.slice(-3)).toEqual(["━━ web1", "━━ web2", "╌╌ now 90"]);
  const svg = drawSvg(pictureOf(plot));
  for (const label of ["web1", "web2", "now 90", "recorded 1", "replayed 0"])
    expect(svg).toContain(`>${label}<`);
});
