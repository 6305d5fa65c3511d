import { expect, test } from "bun:test";
import { monitoredTime } from "../../src/ops/report/model/coverage.ts";

const span = (from, to) => ({ from, to });
const steady = [span(20, 40), span(60, 80)];

test.each([
  ["gaps with no sign in them are left out", {}, [], steady],
  ["a problem vouches for the gap that it began in", {}, [50], [span(20, 80)]],
  ["and for the end", {}, [90], [span(20, 40), span(60, 100)]],
  ["but not for the time before every sign", {}, [10], [span(10, 40), span(60, 80)]],
  ["sporadic values extend both ends", { first: -5, last: 90 }, [], [span(0, 40), span(60, 90)]],
])("%s", (_, more, starts, expected) => {
  const problems = starts.map((from) => ({ from }));
  expect(monitoredTime({ steady, ...more }, problems, span(0, 100))).toEqual(expected);
});
