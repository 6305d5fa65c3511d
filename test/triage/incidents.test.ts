import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { incidentRow } from "../../src/ops/triage/incident-rows.ts";
import { foldProblems, shortlist } from "../../src/ops/triage/model/incidents.ts";

const problem = (id, more = {}) => ({
  eventid: `${id}`,
  triggerid: `${id}`,
  name: `problem ${id}`,
  severity: 2,
  clock: 1000,
  acknowledged: false,
  suppressed: false,
  hidden: false,
  ...more,
});
const trigger = (id, { host = `h${id}`, ...more } = {}) => [
  `${id}`,
  {
    name: `trigger ${id}`,
    hosts: [{ hostid: host, name: host }],
    firing: true,
    dependsOn: [],
    ...more,
  },
];
const fold = (problems, triggers, proxies = []) =>
  foldProblems(problems, { triggers: new Map(triggers), deadProxies: new Map(proxies) });
const shapes = (incidents) =>
  incidents.map(({ kind, lead, members }) => [kind, lead.eventid, members.length]);
const ids = (count, first = 1) => Array.from({ length: count }, (_, index) => first + index);

test("dependents count towards the trigger at the top, through one that is not firing", () => {
  const problems = [
    problem(1),
    problem(2, { hidden: true }),
    problem(4, { hidden: true, severity: 5 }),
  ];
  const triggers = [
    trigger(1),
    trigger(2, { dependsOn: ["1"] }),
    trigger(3, { dependsOn: ["2"], firing: false }),
    trigger(4, { dependsOn: ["3"] }),
  ];
  const incidents = fold(problems, triggers);
  expect(shapes(incidents)).toEqual([["dependency", "1", 3]]);
  expect(incidents[0].severity).toBe(5);
});

test("a root that hides other hosts stands apart from the template's other cases", () => {
  const problems = [
    ...ids(3).map((id) => problem(id)),
    problem(4, { hidden: true }),
    problem(5, { hidden: true }),
  ];
  const triggers = [
    ...ids(3).map((id) => trigger(id, { origin: "90" })),
    trigger(4, { dependsOn: ["1"] }),
    trigger(5, { dependsOn: ["2"], host: "h2" }),
  ];
  expect(shapes(fold(problems, triggers))).toEqual([
    ["template", "2", 3],
    ["dependency", "1", 2],
  ]);
});

test("a cause that depends on its own symptom is one incident", () => {
  const problems = [problem(1, { cause: "2" }), problem(2, { hidden: true })];
  expect(shapes(fold(problems, [trigger(1), trigger(2, { dependsOn: ["1"] })]))).toEqual([
    ["dependency", "1", 2],
  ]);
});

test("timing, a host or a few equal names are no evidence", () => {
  const alike = (count) =>
    fold(
      ids(count).map((id) => problem(id)),
      ids(count).map((id) => trigger(id, { name: "Down" })),
    );
  expect(alike(4).map(({ kind }) => kind)).toEqual(Array(4).fill("single"));
  expect(shapes(alike(5))).toEqual([["same_name", "1", 5]]);
  expect(
    fold([problem(1), problem(2)], [trigger(1, { host: "a" }), trigger(2, { host: "a" })]),
  ).toHaveLength(2);
});

test("one raised to disaster leaves its template's crowd, and a suppressed one comes last", () => {
  const problems = [
    ...ids(50).map((id) => problem(id)),
    problem(51, { severity: 5 }),
    problem(52, { suppressed: true }),
  ];
  expect(
    shapes(
      fold(
        problems,
        ids(52).map((id) => trigger(id, { origin: "90" })),
      ),
    ),
  ).toEqual([
    ["single", "51", 1],
    ["template", "1", 50],
    ["single", "52", 1],
  ]);
});

test("a suppressed problem that is the worst of all is never cut from the list", () => {
  const shown = (severity) => {
    const problems = [
      ...ids(20).map((id) => problem(id)),
      problem(21, { severity, suppressed: true }),
    ];
    return shortlist(fold(problems, []), 3).map(({ lead }) => lead.eventid);
  };
  expect(shown(5)).toEqual(["20", "19", "21"]);
  expect(shown(2)).toEqual(["20", "19", "18"]);
});

test("a disaster that is folded in with commoner problems is named", () => {
  const problems = ids(7).map((id) =>
    problem(id, id === 7 ? { name: "Fire", severity: 5 } : { name: `Slow ${id % 3}` }),
  );
  const evidence = {
    triggers: new Map(ids(7).map((id) => trigger(id, { host: "a" }))),
    deadProxies: new Map([["a", "p"]]),
  };
  const context = { suggest: () => "", link: () => "" };
  const row = incidentRow(context, foldProblems(problems, evidence)[0], evidence, {
    suppressedBy: new Map(),
  });
  expect(row).toMatchObject({
    kind: "proxy",
    severity: "disaster",
    evidence: expect.stringContaining("'Fire'"),
  });
});

test("a credential in a problem's name stays out of the incident's link", () => {
  const problems = ids(2).map((id) => problem(id, { name: "Login failed: password=hunter2abc" }));
  const evidence = {
    triggers: new Map(ids(2).map((id) => trigger(id, { origin: "90" }))),
    deadProxies: new Map(),
  };
  const context = {
    suggest: () => "",
    link: (page, query) => `${page}?${new URLSearchParams(query)}`,
  };
  const row = incidentRow(context, foldProblems(problems, evidence)[0], evidence, {
    suppressedBy: new Map(),
  });
  expect(row.kind).toBe("template");
  expect(JSON.stringify(row)).not.toContain("hunter2");
});

const estates = fc.array(
  fc.record({
    triggerid: fc.nat(15).map(String),
    severity: fc.nat(5),
    clock: fc.nat(50),
    acknowledged: fc.boolean(),
    suppressed: fc.boolean(),
    hidden: fc.boolean(),
    cause: fc.option(fc.nat(40).map(String), { nil: undefined, freq: 2 }),
  }),
  { maxLength: 40 },
);
const wiring = fc.array(
  fc.record({
    name: fc.constantFrom("a", "b"),
    host: fc.constantFrom("h1", "h2", "h3"),
    dependsOn: fc.array(fc.nat(17).map(String), { maxLength: 2 }),
    origin: fc.constantFrom(undefined, "90", "91"),
  }),
  { minLength: 14, maxLength: 14 },
);

test("every problem is in exactly one incident, the worst live one leads, and order of input is irrelevant", () => {
  fc.assert(
    fc.property(estates, wiring, (specs, wires) => {
      const problems = specs.map((spec, id) => problem(id, spec));
      const triggers = wires.map((wire, id) => trigger(id, wire));
      const incidents = fold(problems, triggers, [["h3", "proxy"]]);
      const members = incidents.flatMap((incident) =>
        incident.members.map(({ eventid }) => Number(eventid)),
      );
      expect(members.sort((a, b) => a - b)).toEqual(ids(problems.length, 0));
      for (const { lead, members } of incidents) expect(members).toContain(lead);
      for (const live of problems.filter(({ suppressed, hidden }) => !suppressed && !hidden)) {
        expect(incidents[0].severity).toBeGreaterThanOrEqual(live.severity);
      }
      expect(shapes(fold(problems.toReversed(), triggers, [["h3", "proxy"]]))).toEqual(
        shapes(incidents),
      );
    }),
    { seed: 6, numRuns: 1000 },
  );
});

test("a storm shows beside a crowd of worse single problems", () => {
  const singles = ids(17).map((id) => problem(id, { severity: 4 }));
  const storm = ids(1000, 100);
  const incidents = fold(
    [...singles, ...storm.map((id) => problem(id))],
    storm.map((id) => trigger(id, { origin: "disk" })),
  );
  for (const most of [10, 2]) {
    const shown = shortlist(incidents, most);
    expect(shown).toHaveLength(most);
    expect(shown[0].severity).toBe(4);
    expect(shown.at(-1)).toMatchObject({ kind: "template", members: { length: 1000 } });
  }
});
