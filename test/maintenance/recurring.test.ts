import { describe, expect, test } from "bun:test";
import { describeRepeat, parseRepeat } from "../../src/ops/maintenance/model/repeat.ts";
import { timingOf } from "../../src/ops/maintenance/model/timing.ts";

/** A Monday. */
const NOW = Date.parse("2027-01-04T12:00:00Z") / 1000;

const plan = (input, zone = "UTC", serverZone = zone) =>
  timingOf({ start_at: "02:00", for: "2h", ...input }, { now: NOW, zone, serverZone });
const days = ({ shown }) => shown.next_runs.map((run) => run.slice(0, 14));
const notes = (timing) => timing.notes.filter(Boolean).join(" ");

describe("a recurrence in words", () => {
  test.each([
    ["daily", "every day"],
    ["Every other day", "every 2 days"],
    ["tuesday", "every Tuesday"],
    ["on Tuesdays and Thurs", "every Tuesday and Thursday"],
    ["fri-mon", "every Monday, Friday, Saturday and Sunday"],
    ["Monday to Wednesday", "every Monday, Tuesday and Wednesday"],
    ["weekends", "every Saturday and Sunday"],
    ["every 2 weeks on sat", "every 2 weeks on Saturday"],
    ["every other sunday", "every 2 weeks on Sunday"],
    ["the second Sunday of every month", "on the second Sunday of each month"],
    ["1st and 3rd mon", "on the first and third Monday of each month"],
    ["last friday", "on the last Friday of each month"],
    ["day 15", "on day 15 of each month"],
    ["monthly on the 1st, 15th", "on day 1 and 15 of each month"],
    ["last day of the month", "on the last day of each month"],
  ])("%s is %s", (typed, meant) => expect(describeRepeat(parseRepeat(typed))).toBe(meant));

  test.each([
    "weekly",
    "monthly",
    "monthly on tuesday",
    "every second sunday",
    "fifth sunday",
    "day 32",
    "15",
    "t",
    "every 0 days",
    "second sunday of march",
    "daily except sunday",
  ])("%s is refused", (typed) => expect(() => parseRepeat(typed)).toThrow(typed));
});

describe("the runs", () => {
  test.each([
    ["daily", ["Tue 2027-01-05", "Wed 2027-01-06", "Thu 2027-01-07"]],
    ["every 2 weeks on sun", ["Sun 2027-01-10", "Sun 2027-01-24", "Sun 2027-02-07"]],
    ["second sunday", ["Sun 2027-01-10", "Sun 2027-02-14", "Sun 2027-03-14"]],
    ["last friday", ["Fri 2027-01-29", "Fri 2027-02-26", "Fri 2027-03-26"]],
    ["day 1", ["Mon 2027-02-01", "Mon 2027-03-01", "Thu 2027-04-01"]],
    ["day 31", ["Sun 2027-01-31", "Wed 2027-03-31", "Mon 2027-05-31"]],
    ["last day", ["Sun 2027-01-31", "Sun 2027-02-28", "Wed 2027-03-31"]],
  ])("of %s fall on the user's days, wherever the server is", (repeat, expected) => {
    for (const serverZone of ["Asia/Tokyo", "UTC", "Pacific/Kiritimati", "Pacific/Pago_Pago"]) {
      for (const start_at of ["00:30", "20:00"]) {
        const timing = plan({ repeat, start_at }, "Asia/Tokyo", serverZone);
        expect(days(timing), `${start_at} in ${serverZone}`).toEqual(expected);
        expect(notes(timing)).not.toMatch(/drifts|skip/);
      }
    }
  });

  test("stop with the day given as the end", () => {
    expect(days(plan({ repeat: "daily", ends: "2027-01-06" }))).toHaveLength(2);
    expect(() => plan({ repeat: "day 15", ends: "2027-01-06" })).toThrow("after 'ends'");
  });

  test("may take their time and zone from the recurrence, and end past midnight", () => {
    const input = { repeat: "tuesday at 23:00 Europe/Riga", start_at: undefined, for: undefined };
    expect(plan({ ...input, until: "01:00" }).shown.schedule).toBe(
      "every Tuesday at 23:00 Europe/Riga for 2h",
    );
  });

  test("drift from the user's clock when only one of the two changes", () => {
    expect(notes(plan({ repeat: "tuesday" }, "Europe/Riga", "UTC"))).toContain(
      "the first run to move begins at 2027-03-30 03:00 Europe/Riga",
    );
    expect(notes(plan({ repeat: "tuesday" }, "Europe/Riga", "Europe/Berlin"))).not.toContain(
      "drifts",
    );
  });

  test("lose one whose start the server's clock skips", () => {
    const timing = plan({ repeat: "second sunday" }, "America/New_York");
    expect(days(timing)).toEqual(["Sun 2027-01-10", "Sun 2027-02-14", "Sun 2027-04-11"]);
    expect(notes(timing)).toContain("will skip the run of 2027-03-14");
  });

  test("say which zone was assumed for the server", () => {
    const input = { repeat: "daily", start_at: "02:00", for: "1h" };
    expect(notes(timingOf(input, { now: NOW, zone: "Europe/Riga" }))).toContain(
      "Europe/Riga is assumed",
    );
  });
});
