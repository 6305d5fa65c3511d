import { expect, test } from "bun:test";
import { HOUR } from "../../src/domain/calendar.ts";
import { itemsPerMixedRequest, MOST_ROWS } from "../../src/ops/metrics/many-values.ts";
import { layoutOf, untrendedIn } from "../../src/ops/metrics/top/layout.ts";

const hours = (from, to) => ({ from: from * HOUR, to: to * HOUR - 1 });

test.each([
  [hours(10.5, 50.25), {}],
  [hours(10, 50), {}],
  [hours(10.5, 50.25), { split: 30.5 * HOUR }],
  [hours(10.5, 50.25), { split: 48 * HOUR }],
  [hours(47.5, 50.25), { split: 48.75 * HOUR }],
  [hours(49, 50.25), {}],
])("each second of %j is read once, and no trend straddles %j", (window, cuts) => {
  const { trended, edges } = layoutOf(window, cuts, 50.25 * HOUR);
  const parts = [...trended, ...edges].sort((a, b) => a.from - b.from);
  expect([...parts.map(({ from }) => from), window.to + 1]).toEqual([
    window.from,
    ...parts.map(({ to }) => to + 1),
  ]);
  for (const { from, to } of trended) {
    expect([from % HOUR, (to + 1) % HOUR]).toEqual([0, 0]);
    expect(from < cuts.split && cuts.split <= to).toBeFalse();
  }
});

test("a request of trends leaves room for history, however long the window", () => {
  const edges = [hours(0, 1)];
  for (const items of [37, 91, 200, 1000]) {
    for (let trended = 24; trended <= 400 * 24; trended += 24)
      expect(itemsPerMixedRequest(items, trended, edges) * trended).toBeLessThan(MOST_ROWS);
  }
});

test("items that lack the same hours share a gap", () => {
  const present = { a: [13, 10], b: [10, 13], c: [] };
  const items = Object.keys(present).map((itemid) => ({ itemid, value_type: "0" }));
  const hoursOf = ({ itemid }) => present[itemid].map((hour) => hour * HOUR);
  expect(untrendedIn(hours(10, 14), items, hoursOf)).toEqual([
    { ...hours(10, 14), type: "0", itemids: ["c"] },
    { ...hours(11, 13), type: "0", itemids: ["a", "b"] },
  ]);
});
