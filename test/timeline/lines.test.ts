import { expect, test } from "bun:test";
import {
  notificationLines,
  problemLines,
  withNotifications,
} from "../../src/ops/timeline/model/lines.ts";

const WINDOW = { from: 0, to: 10_000 };
const problem = (eventid, from, to) => ({
  eventid,
  objectid: "7",
  name: "Down",
  severity: "high",
  from,
  to,
});
const message = (eventid, clock, fields) => ({
  eventid,
  clock,
  step: 1,
  user: "ops",
  mediaType: "SMS",
  isSent: true,
  ...fields,
});

const entriesOf = (problems, messages) =>
  withNotifications(problemLines(problems, WINDOW), notificationLines(messages, problems)).map(
    ({ entry }) => entry,
  );

test("a first message goes on its problem's line, and a later step gets its own", () => {
  const messages = [
    message("1", 102),
    message("1", 102, { mediaType: "Email", isSent: false }),
    message("1", 103, { user: "dba", isSent: false }),
    message("1", 1900, { user: "boss", step: 2 }),
  ];
  expect(entriesOf([problem("1", 100)], messages)).toMatchObject([
    { kind: "problem", notified: ["ops"], not_reached: ["dba"], media_types: ["SMS"] },
    { kind: "notification", notified: ["boss"], step: 2 },
  ]);
});

test("a first message that was held back is shown when it left", () => {
  expect(entriesOf([problem("1", 100)], [message("1", 3700)])).toMatchObject([
    { kind: "problem", notified: undefined },
    { kind: "notification", step: 1 },
  ]);
});

test("the messages of a run of flapping fold away with it", () => {
  const run = [problem("1", 100, 200), problem("2", 300, 400), problem("3", 500, 600)];
  const messages = run.map(({ eventid, from }) => message(eventid, from + 2));
  expect(entriesOf(run, messages)).toMatchObject([
    { kind: "flapping", count: 3, notified: ["ops"] },
  ]);
});
