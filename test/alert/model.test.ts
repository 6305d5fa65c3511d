// What a live server cannot show in seconds: the past, long waits, secret macros and unknown zones.
import { describe, expect, test } from "bun:test";
import { gapsOf, whoIsTold } from "../../src/ops/alert/coverage-answer.ts";
import { eventMeets, tagCondition } from "../../src/ops/alert/model/conditions.ts";
import { parseFormula } from "../../src/ops/alert/model/formula.ts";
import { lowestSeverityTold } from "../../src/ops/alert/model/reach.ts";
import { isInPeriod, stretchesOf } from "../../src/ops/alert/model/schedule.ts";
import { judgeKinds } from "../../src/ops/alert/reasons/coverage.ts";
import { judge } from "../../src/ops/alert/reasons/verdict.ts";

const at = (time) => Date.parse(`2026-03-${time}:00Z`) / 1000;
const SUNDAY = at("08T03:00");
const HOUR = 3600;

const operation = (from = 1, to = from, fields = {}) => ({
  esc_period: "0",
  esc_step_from: String(from),
  esc_step_to: String(to),
  opconditions: [],
  opmessage: { default_msg: "1", mediatypeid: "0" },
  opmessage_usr: [{ userid: "1" }],
  ...fields,
});

function action(name, conditions = [], fields = {}) {
  const labelled = conditions.map(([conditiontype, operator, value, value2], n) => [
    "ABC"[n],
    { conditiontype, operator, value, value2 },
  ]);
  return {
    ...{
      actionid: name,
      name,
      status: "0",
      esc_period: "1h",
      pause_suppressed: "1",
      operations: [operation()],
    },
    formula: parseFormula(labelled.map(([label]) => label).join(" and ")),
    conditions: new Map(labelled),
    ...fields,
  };
}

function rulesOf(actions, medium = {}) {
  const medias = [
    { mediatypeid: "1", active: "0", severity: "63", period: "1-7,00:00-24:00", ...medium },
  ];
  const user = {
    userid: "1",
    username: "dba-oncall",
    isSuperAdmin: true,
    sight: "full",
    groups: [],
    timezone: "Europe/Riga",
    medias,
  };
  return {
    actions,
    members: new Map(),
    users: new Map([["1", user]]),
    mediaTypes: new Map([["1", { name: "SMS", enabled: true, hasProblemTemplate: true }]]),
    nameOf: (_, id) => id,
    expand: (text) => (text.includes("{$SECRET}") ? undefined : text),
    defaultZone: "system",
  };
}

const firingOf = (fields = {}) => ({
  ...{ name: "Disk is full", severity: 4, priority: 4, tags: [], clock: SUNDAY, now: SUNDAY + 600 },
  hosts: [
    { hostid: "db1", name: "db1", groupids: ["db"], within: new Set(["db"]), maintenance: [] },
  ],
  ancestry: { ids: [], templateids: [], complete: true },
  holds: [],
  acknowledgements: [],
  ...fields,
});

const why = (actions, { medium, deliveries = [], userid, ...firing } = {}) =>
  judge({
    deliveries,
    userid,
    model: { firing: firingOf(firing), rules: rulesOf(actions, medium) },
    seesDeliveries: true,
    seesRules: true,
  });
const maintenance = (from, to, certain = true) => [
  { checkpoint: "suppression", by: "maintenance 'Patching'", from, to, certain },
];
const page = (...operations) => [action("Page", [], { operations })];

describe("escalation", () => {
  test("a step lasts as long as its shortest operation, commands included", () => {
    const command = (esc_period) =>
      operation(1, 1, { esc_period, opmessage: undefined, opmessage_usr: undefined });
    expect(why(page(command("30m"), command("20m"), operation(3))).reasons[0].due).toBe(
      "2026-03-08T04:20:00Z",
    );
  });

  test("maintenance puts every later step back", () => {
    const answer = why(page(operation(2)), {
      holds: maintenance(SUNDAY - HOUR, SUNDAY + HOUR),
      now: SUNDAY + 1.5 * HOUR,
    });
    expect(answer).toMatchObject({
      verdict: "pending",
      reasons: [{ code: "escalation_pending", due: "2026-03-08T05:00:00Z" }],
    });
  });

  test("a recorded step sets the clock for the next", () => {
    const deliveries = [
      {
        kind: "problem",
        status: "sent",
        actionid: "Page",
        userid: "2",
        step: 1,
        clock: SUNDAY + 300,
      },
    ];
    expect(why(page(operation(2)), { deliveries })).toMatchObject({
      verdict: "delivered",
      reasons: [{ due: "2026-03-08T04:05:00Z" }],
    });
  });

  test("a problem that came and went in last night's maintenance was dropped", () => {
    const past = { resolved: SUNDAY + 60, now: SUNDAY + 9 * HOUR };
    const ask = (certain) =>
      why(page(operation()), {
        ...past,
        holds: maintenance(SUNDAY - HOUR, SUNDAY + HOUR, certain),
      });
    expect(ask(true)).toMatchObject({
      verdict: "not_sent",
      reasons: [{ code: "suppressed", uncertain: undefined }],
    });
    expect(ask(false).reasons).toMatchObject([{ code: "suppressed", uncertain: true }]);
  });

  test("a repeat reaches office hours on Monday, in the user's zone", () => {
    const { reasons } = why(page(operation(1, 0)), { medium: { period: "1-5,09:00-18:00" } });
    expect(reasons).toMatchObject([{ code: "outside_media_period", due: "2026-03-09T07:00:00Z" }]);
  });

  test("a message held into the night is lost", () => {
    const held = {
      clock: at("09T10:00"),
      now: at("10T10:00"),
      holds: maintenance(at("09T09:00"), at("09T20:00")),
    };
    const { reasons } = why(page(operation()), { ...held, medium: { period: "1-5,09:00-18:00" } });
    expect(reasons[0].message).toContain("step 1 fell at 2026-03-09T20:00:00Z");
  });

  test("later steps go by the trigger's severity today, the first by the problem's", () => {
    const lowered = { priority: 2, medium: { severity: "48" }, now: SUNDAY + 10 };
    expect(why(page(operation()), lowered).verdict).toBe("pending");
    expect(why(page(operation(2)), lowered).reasons[0].message).toContain("this was Warning");
  });

  test("a secret macro makes its checkpoint unknown", () => {
    expect(why(page(operation()), { medium: { period: "{$SECRET}" } }).reasons).toMatchObject([
      { code: "outside_media_period", uncertain: true },
    ]);
    const { reasons } = why([
      action("Page", [], { esc_period: "{$SECRET}", operations: [operation(2)] }),
    ]);
    expect(reasons).toMatchObject([{ code: "escalation_pending", uncertain: true }]);
    expect(reasons[0].due).toBeUndefined();
  });

  test("a step of an action that has changed since may never come", () => {
    const changes = [
      { kind: "action", id: "Page", name: "Page", verb: "created", clock: SUNDAY + 60 },
    ];
    expect(why(page(operation(2)), { changes }).reasons).toMatchObject([
      { uncertain: true, message: expect.stringContaining("may never come") },
    ]);
  });
});

describe("ranking", () => {
  const [HERE, ELSEWHERE, DISASTER] = [
    ["0", "0", "db"],
    ["0", "0", "web"],
    ["4", "5", "5"],
  ];
  const stock = action("Stock", [], { actionid: "3", status: "1" });
  const named = (actions) =>
    why(actions).reasons.map(({ message }) => /'([^']+)'/.exec(message)?.[1] ?? message);

  test("the closest action comes first, and those for other hosts are never named", () => {
    const actions = [
      stock,
      action("Web", [ELSEWHERE]),
      action("Two short", [HERE, DISASTER, ["25", "0", "oncall"]]),
      action("General", [DISASTER]),
      action("Old catch-all", [], { status: "1" }),
      action("One short", [HERE, DISASTER]),
    ];
    expect(named(actions)).toEqual(["One short", "Old catch-all", "General", "Two short", "Stock"]);
  });

  test("many actions for other tags are only counted", () => {
    const teams = ["a", "b", "c"].map((team) => action(team, [["26", "0", team, "team"]]));
    expect(named([stock, ...teams])).toEqual([
      expect.stringContaining("3 enabled actions are for other"),
      "Stock",
    ]);
    expect(named([stock, teams[0]])).toEqual(["a", "Stock"]);
    expect(named([stock])).toEqual(["Stock"]);
  });

  test("a disabled action that is aimed here and one condition short is named with both faults", () => {
    const [first] = why([
      stock,
      action("Web", [ELSEWHERE]),
      action("Old", [HERE, DISASTER], { status: "1" }),
    ]).reasons;
    expect(first.message).toBe(
      "Action 'Old' is disabled, and also needs severity ≥ Disaster; this was High.",
    );
  });

  test("a person is not told to join an action that already addresses them", () => {
    const codes = (actions) => why(actions, { userid: "1" }).reasons.map(({ code }) => code);
    expect(codes([stock])).toEqual(["action_disabled"]);
    expect(codes([stock, action("Team", [["26", "0", "a", "team"]])])).toEqual([
      "conditions_not_met",
      "action_disabled",
    ]);
    expect(codes([action("Web", [ELSEWHERE])])).toEqual(["not_a_recipient"]);
  });

  test("the fix for a disabled action tells of the fault that lies behind it", () => {
    expect(why([stock]).reasons[0].fix).toEndWith("new problems only.");
    expect(why([stock], { medium: { active: "1" } }).reasons[0].fix).toContain(
      "media of dba-oncall is disabled",
    );
  });

  test("an action that only runs commands hides no near miss", () => {
    const restart = action("Restart", [], {
      operations: [operation(1, 1, { opmessage: undefined, opmessage_usr: undefined })],
    });
    expect(named([restart, action("Near", [HERE, DISASTER])])).toEqual(["Near", "Restart"]);
  });

  test("when others were told, an action aimed here is still named", () => {
    const deliveries = [
      {
        kind: "problem",
        status: "sent",
        actionid: "All",
        userid: "1",
        mediatypeid: "1",
        step: 1,
        clock: SUNDAY,
      },
    ];
    const actions = [
      stock,
      action("All"),
      action("General", [DISASTER]),
      action("Page DBAs", [HERE], { status: "1" }),
    ];
    expect(why(actions, { deliveries })).toMatchObject({
      verdict: "delivered",
      reasons: [{ code: "action_disabled", message: expect.stringContaining("Page DBAs") }],
      chain: { outcomes: { delivery: true } },
    });
  });

  test("a recipient's filter outranks any action that did not start", () => {
    const { reasons } = why(
      [stock, action("Near", [HERE, DISASTER]), action("Page DBAs", [HERE])],
      {
        medium: { severity: "32" },
      },
    );
    expect(reasons.map(({ code }) => code)).toEqual(["severity_filtered", "conditions_not_met"]);
  });
});

describe("advice", () => {
  test("a missed condition's fix names every obstacle on that action's route", () => {
    const medium = { active: "1", severity: "32", period: "1-5,09:00-18:00" };
    const holds = maintenance(SUNDAY - HOUR, SUNDAY + HOUR);
    const { reasons, chain } = why([action("Page", [["4", "5", "5"]])], { medium, holds });
    const behind = ["media_disabled", "severity_filtered", "outside_media_period", "suppressed"];
    expect(reasons[0]).toMatchObject({ code: "conditions_not_met", also: behind });
    expect(reasons[0].fix).toMatch(/^Change that condition.*Enable it.*Tick High.*Widen.*End the/);
    expect(reasons.slice(1).map(({ code }) => code)).toEqual(behind);
    expect(chain).toMatchObject({
      user: "dba-oncall",
      outcomes: { conditions: false, severity: false },
    });
  });

  test("a person who is to be added is told what would still stop them", () => {
    const others = operation(1, 1, { opmessage_usr: [{ userid: "2" }] });
    const [reason] = why(page(others), { userid: "1", medium: { severity: "32" } }).reasons;
    expect(reason).toMatchObject({ code: "not_a_recipient", also: ["severity_filtered"] });
  });

  test("a recorded refusal that has been corrected needs no fix", () => {
    const refused = { kind: "problem", status: "failed", error: "Media type disabled." };
    const deliveries = [
      { ...refused, actionid: "Page", userid: "1", mediatypeid: "1", step: 1, clock: SUNDAY },
    ];
    expect(why(page(operation()), { deliveries }).reasons[0].fix).toContain("put right since");
  });
});

describe("without the server's zone", () => {
  test.each([
    ["3,00:00-24:00", false],
    ["6-7,00:00-24:00", true],
    ["7,02:00-04:00", null],
    ["7,08:45-08:50", null],
  ])("Sunday 03:00 UTC in %s is %p", (period, truth) =>
    expect(isInPeriod(period, SUNDAY, undefined)).toBe(truth),
  );

  test("whatever a recurring window does in any zone is possible, and what is certain it does in all", () => {
    const weekend = {
      timeperiod_type: "3",
      every: "1",
      dayofweek: "32",
      start_time: "0",
      period: String(48 * HOUR),
    };
    const schedule = {
      active_since: String(at("01T00:00")),
      active_till: String(at("30T00:00")),
      timeperiods: [weekend],
    };
    const range = { from: at("05T00:00"), to: at("11T00:00") };
    const within = (stretches, time) => stretches.some(({ from, to }) => from <= time && time < to);
    const unzoned = stretchesOf(schedule, range);
    const zoned = ["Etc/GMT+12", "UTC", "Pacific/Kiritimati"].map((zone) =>
      stretchesOf(schedule, range, zone),
    );
    for (let time = range.from; time < range.to; time += HOUR) {
      const answers = zoned.map((stretches) => within(stretches, time));
      expect(within(unzoned, time)).toBe(answers.includes(true));
      expect(
        within(
          unzoned.filter(({ certain }) => certain),
          time,
        ),
      ).toBe(!answers.includes(false));
    }
  });
});

describe("a trigger that has not fired", () => {
  const event = {
    hypothetical: true,
    name: 'Load over {$LOAD:"a"} on db1',
    tags: [{ tag: "service", value: "db-{ITEM.VALUE}" }],
  };

  test.each([
    [{ conditiontype: "3", operator: "2", value: "on db1" }, true],
    [{ conditiontype: "3", operator: "2", value: "LOAD" }, null],
    [tagCondition("service", "db-orders"), null],
    [tagCondition("service", "web-orders"), false],
    [tagCondition("service"), true],
  ])("has unknown text where its macros are: %j", (condition, truth) =>
    expect(eventMeets(event, condition)).toBe(truth),
  );

  test("is counted as covered, uncovered or unknown, and gaps come worst first", async () => {
    const supposed = (severity, fields) =>
      firingOf({ triggerid: String(severity), hypothetical: true, severity, ...fields });
    const rules = rulesOf([action("Orders", [["26", "0", "db-orders", "service"]])], {
      severity: "48",
    });
    const tags = [{ tag: "service", value: "db-orders" }];
    const triggers = [
      supposed(2, { tags }),
      supposed(3, { tags }),
      supposed(4, { tags }),
      supposed(4, event),
      supposed(5),
    ];
    const kinds = judgeKinds(triggers, rules, true);
    const gaps = await gapsOf(kinds, 5, (firing) => firing);
    expect(whoIsTold(kinds, rules)).toMatchObject([
      {
        users: ["dba-oncall"],
        media_type: "SMS",
        after_seconds: 0,
        min_severity: "high",
        triggers: 1,
      },
    ]);
    expect(
      gaps.map(({ code, severity, triggers, uncertain }) => [code, severity, triggers, uncertain]),
    ).toEqual([
      ["conditions_not_met", "disaster", 1, undefined],
      ["conditions_not_met", "high", 1, true],
      ["severity_filtered", "average", 2, undefined],
    ]);
  });
});

describe("the lowest severity of which anyone may be told", () => {
  const fromHigh = ["4", "5", "4"];
  const named = ["3", "2", "Disk"];
  const either = { formula: parseFormula("A or B") };
  test.each([
    ["any, with no limits", rulesOf([action("Page", [named])]), 0],
    ["that of the media", rulesOf([action("Page")], { severity: "56" }), 3],
    ["that of the action", rulesOf([action("Page", [fromHigh, named])]), 4],
    ["any, if another condition will do", rulesOf([action("Page", [fromHigh, named], either)]), 0],
    ["none, with a disabled action", rulesOf([action("Page", [], { status: "1" })]), 6],
    ["none, with disabled media", rulesOf([action("Page")], { active: "1" }), 6],
  ])("is %s", (_, rules, level) => expect(lowestSeverityTold(rules)).toBe(level));

  test("is not below the one asked about", () => {
    expect(lowestSeverityTold(rulesOf([action("Page")]), 2)).toBe(2);
  });
});
