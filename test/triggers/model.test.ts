// What the comparison with a real server cannot reach: timers, zones, limits and refusals.
import { describe, expect, test } from "bun:test";
import { sortByLength } from "../../src/ops/triggers/model/noise.ts";
import { firstDifference, secondsInProblem } from "../../src/ops/triggers/model/problems.ts";
import { historyCallsIn, parseExpression } from "../../src/ops/triggers/model/syntax.ts";
import { historyOf, pastOf, problemsOf, valuesOf } from "./support/model.ts";

const START = Date.parse("2026-03-02T00:00:00Z") / 1000;
const DAY = 86_400;

const everyMinute = (values, kind = "float") =>
  historyOf(
    kind,
    values.map((value, index) => [START + index * 60, value]),
  );
const minutesOf = (problems) =>
  problems.map((edges) => edges.map((clock) => clock && (clock - START) / 60));
const lastOf = (expression, history, options) =>
  valuesOf(expression, pastOf({ x: history }, options)).at(-1);

describe("syntax", () => {
  test("a key may hold quotes, brackets, commas and macros", () => {
    const keys = ['k["a\\"]",[b,"c)"],,{$M}]', "k[/,pused]", 'k[a"b]', "k.a-b_c"];
    for (const key of keys) {
      const [call] = historyCallsIn(
        parseExpression(`count(/My host/${key},{$P:"a,b"},"eq",")")>0`),
      );
      expect(call.item).toMatchObject({ host: "My host", key });
      expect(call.parameters.map(({ text }) => text)).toEqual(['{$P:"a,b"}', '"eq"', '")"']);
    }
  });

  test.each([
    ["last(/h/k)>", "a value or a function is expected at the end"],
    ["last(/h/k) 5", "an operator is expected at character 12"],
    ["last(/h/k[a)>1", "']' is expected"],
    ["{h:k.last()}>1", "at character 1"],
    [`${"(".repeat(100)}1${")".repeat(100)}`, "nested more than 64 deep"],
    [`${"1+".repeat(3000)}1`, "more than 2000 parts"],
  ])("bad text is refused with its place (%#)", (text, message) => {
    expect(() => parseExpression(text)).toThrow(message);
  });
});

describe("timers", () => {
  const gappy = historyOf(
    "unsigned",
    [0, 1, 2, 20, 21].map((minute) => [START + minute * 60, 1]),
  );

  test("nodata fires on the trigger's own half-minute, and recovers with the next value", () => {
    const past = pastOf({ x: gappy }, { triggerid: "30007" });
    expect(problemsOf({ expression: "nodata(//x,5m)=1" }, past)).toEqual([
      [START + 427, START + 1200],
    ]);
  });

  test("dates and times follow the server's zone, across a change of its clocks", () => {
    const from = Date.parse("2026-03-28T00:00:00Z") / 1000;
    const past = pastOf(
      { x: historyOf("float", [[from, 1]]) },
      { zone: "Europe/Riga", window: { from, to: from + 3 * DAY } },
    );
    const expression = "last(//x)=1 and time()>=090000 and time()<170000 and dayofweek()<>7";
    const times = problemsOf({ expression }, past)
      .flat()
      .map((clock) => new Date(clock * 1000).toISOString().slice(5, 16));
    expect(times).toEqual(["03-28T07:00", "03-28T15:00", "03-30T06:00", "03-30T14:00"]);
    expect(lastOf("date()+dayofmonth()+0*last(//x)", everyMinute([1]))).toBe(20260304);
    expect(lastOf("now()-last(//x)", everyMinute([START - 5]))).toBe(5);
  });
});

describe("state", () => {
  const high = { expression: "last(//x)>5" };

  test("a dependency freezes it, both ways", () => {
    const hold = (from, to) => ({ from: START + from * 60, to: START + to * 60 });
    const past = pastOf(
      { x: everyMinute([9, 9, 9, 0, 0, 0]) },
      { holds: [hold(0, 2), hold(3, 5)] },
    );
    expect(minutesOf(problemsOf(high, past))).toEqual([[2, 5]]);
  });

  test("a value that only the recovery expression uses opens nothing", () => {
    const y = historyOf("float", [[START + 30, 0]]);
    const past = pastOf({ x: everyMinute([1, 1]), y });
    const rule = { expression: "count(//x,10s)=0", recovery: "last(//y)=1" };
    expect(problemsOf(rule, past)).toEqual([]);
  });

  test("one that never recovers fires again after a person has closed it", () => {
    const past = pastOf({ x: everyMinute([9, 0, 0, 9]) }, { closings: [START + 90] });
    expect(minutesOf(problemsOf({ ...high, neverRecovers: true }, past))).toEqual([
      [0, 1.5],
      [3, null],
    ]);
  });

  test("what counts as a long problem follows the usual one", () => {
    const longFrom = (minutes) =>
      sortByLength(
        minutes.map((length) => ({ from: 0, to: length * 60 })),
        DAY,
      ).longFrom / 60;
    expect(longFrom([1, 1, 2, 10])).toBe(5);
    expect(longFrom([18, 20, 20, 200])).toBe(60);
    expect(longFrom([40])).toBe(15);
  });

  test("an open problem carries into the window", () => {
    const past = pastOf({ x: everyMinute([9, 0]) }, { open: [START - 600] });
    expect(minutesOf(problemsOf(high, past))).toEqual([[-10, 1]]);
  });

  test("problems that are open together count their time once", () => {
    const problems = [{ from: 0, to: 30 }, { from: 20, to: 30 }, { from: 90 }];
    expect(secondsInProblem(problems, { from: 10, to: 100 })).toBe(30);
  });

  test("two sets of problems differ only beyond the timer's tolerance", () => {
    const [a, b] = [[{ from: 100, to: 200 }], [{ from: 125, to: 260 }]];
    expect(firstDifference(a, b, { from: 0, to: 1000 }, 30)).toBe(200);
    expect(firstDifference(a, b, { from: 0, to: 190 }, 30)).toBeUndefined();
  });
});

describe("functions", () => {
  test("a trend period that ends in the future holds only the hours that are over", () => {
    const trends = [0, 1, 2, 3].map((hour) => ({
      clock: START + hour * 3600,
      count: 1,
      min: 0,
      avg: 1,
      max: 1,
    }));
    const x = historyOf("float", [[START + 2 * 3600 + 5, 0]], trends);
    expect(lastOf("trendcount(//x,1d:now/d+1d)", x)).toBe(2);
  });

  test("jsonpath follows a path to one member", () => {
    const x = everyMinute(['{"a":{"b c":[1,{"d":true}]},"n":1.50}'], "text");
    expect(lastOf(`jsonpath(last(//x),"$.a['b c'][1].d")="true"`, x)).toBe(1);
    expect(lastOf('jsonpath(last(//x),"$.n")+jsonpath(last(//x),"$.none","2")', x)).toBe(3.5);
  });

  test("log functions read an entry's source, id and severity", () => {
    const entry = {
      clock: START,
      ns: 0,
      value: "x",
      source: "Disk",
      logeventid: "4625",
      severity: "4",
    };
    const sum = 'logsource(//x,,"^Di")+logeventid(//x,#1,"4625|4626")+logseverity(//x)';
    expect(lastOf(sum, historyOf("log", [entry]))).toBe(6);
  });

  test("before 7.0, a backslash in a parameter escapes only a quote", () => {
    const [expression, x] = ['find(//x,,"eq","a\\\\b")', everyMinute(["a\\b"], "text")];
    expect(lastOf(expression, x)).toBe(1);
    expect(lastOf(expression, x, { isRevised: false })).toBe(0);
  });
});

describe("what cannot be replayed is refused", () => {
  const words = everyMinute([`${"a".repeat(5000)}!`], "text");

  test.each([
    ["last(//x)>{$NONE}", "{$NONE} is not defined"],
    ["last(//x)>{$SECRET}", "{$SECRET} is a secret"],
    ["last(//x)>rand()", "rand() is not replayed"],
    ['find(//x,,"regexp","@Errors")', "global regular expressions"],
    ['find(//x,,"regexp","a(?=b)")', "looks around"],
    ['find(//x,,"regexp","(a{1000}){1000}")', "regular expression"],
    ['length(replace(last(//x),"a",last(//x)))', "over a million characters"],
  ])("%s", (expression, message) => {
    expect(() => lastOf(expression, words, { macros: { "{$SECRET}": undefined } })).toThrow(
      message,
    );
  });

  test("a regular expression that backtracks elsewhere is matched in one pass", () => {
    expect(lastOf('find(//x,,"regexp","^(a+)+$")', words)).toBe(0);
  });

  test("too much calculation is refused before it is begun", () => {
    const month = everyMinute(Array(43_200).fill(1));
    const expression = Array(900).fill("last(//x)+1").join("+");
    expect(() => problemsOf({ expression }, pastOf({ x: month }))).toThrow("too much calculation");
  });
});

test("the values read grow with their number, and not with a function's window", () => {
  const values = Array.from({ length: 3000 }, (_, index) => (index * 7919) % 101);
  const readsWith = (expression) => {
    const history = everyMinute(values);
    let reads = 0;
    const counting = (list) =>
      new Proxy(list, {
        get(target, key) {
          reads++;
          // The copy that a function makes of the values is counted too.
          return key === "map" ? (each) => counting(target.map(each)) : target[key];
        },
      });
    const x = { ...history, values: counting(history.values), clocks: counting(history.clocks) };
    problemsOf({ expression }, pastOf({ x }));
    return reads;
  };
  const calls = [
    "min(//x,P)",
    "avg(//x,P)",
    "stddevpop(//x,P)",
    "percentile(//x,P,95)",
    "mad(//x,P)",
  ];
  const more = ["countunique(//x,P)", "changecount(//x,P)", "rate(//x,P)", "timeleft(//x,P,200)"];
  for (const call of [...calls, ...more]) {
    const [short, long] = ["1h", "1d"].map((period) =>
      readsWith(`${call.replace("P", period)}>50.123`),
    );
    expect(long, call).toBeLessThan(short * 1.5);
  }
});
