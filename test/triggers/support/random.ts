// Seeded random series, and triggers over them.
import { historyOf, pastOf, valuesOf } from "./model.ts";

const HOUR = 3600;
const VALUES = 110;
const WORDS = ["ok", "OK", "error 12", "Error: disk", "", " 42 ", "42", "4.2e1", "1K", "1024"];
const MORE_WORDS = ["ā€😀 ok", "a\\b", 'say "x"', "two\nlines", "-7", "007", "1.50", "0"];
const DISCARD_UNCHANGED = { type: 19, params: "", error_handler: 0, error_handler_params: "" };

export function randomOf(seed) {
  let state = seed;
  const next = () => {
    state = (state + 0x6d2b79f5) | 0;
    let bits = Math.imul(state ^ (state >>> 15), 1 | state);
    bits = (bits + Math.imul(bits ^ (bits >>> 7), 61 | bits)) ^ bits;
    return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32;
  };
  const int = (low, high) => low + Math.floor(next() * (high - low + 1));
  return { next, int, pick: (list) => list[int(0, list.length - 1)], chance: (p) => next() < p };
}

/** Mostly a minute apart, with jitter, values in one second, and gaps. */
function timesOf({ int, pick, chance }, start) {
  const hasJitter = chance(0.5);
  let [clock, ns] = [start + int(0, 59), 0];
  return Array.from({ length: VALUES }, () => {
    const step = chance(0.8) ? 60 : pick([0, 0, 1, 30, 59, 61, 120, 300, 900, 2400]);
    clock += step;
    ns = step === 0 ? ns + int(1, 1000) : int(0, 900_000_000) * Number(hasJitter);
    return { clock, ns };
  });
}

const exact = (value) => (value > Number.MAX_SAFE_INTEGER ? value : Number(value));

/** Each gives an item's kind, and a function from the previous value to the next. */
const SHAPES = {
  wander: ({ next }) => [
    "float",
    (last = 50) => Number(Math.abs(last + next() * 16 - 8).toFixed(3)),
  ],
  signed: ({ next, chance }) => ["float", () => (chance(0.1) ? 0 : (next() - 0.5) * 20)],
  levels: ({ pick, chance }) => [
    "float",
    (last = 90) => (chance(0.6) ? last : pick([0.1, 0.3, 80, 90, 90.1, 100])),
  ],
  status: ({ int, chance }) => ["unsigned", (last = 1) => (chance(0.6) ? last : int(0, 7))],
  throttled: ({ int, chance }) => ["unsigned", (last = 1) => (chance(0.4) ? last : int(0, 3))],
  counter: ({ int, chance }) => [
    "unsigned",
    (last = 0) => (chance(0.05) ? int(0, 50) : last + int(0, 5000)),
  ],
  huge: ({ int, chance }) => [
    "unsigned",
    (last = 2n ** 64n - 90n) => {
      const jumped = chance(0.05) ? 2n ** BigInt(int(52, 63)) : BigInt(last);
      return exact(BigInt.asUintN(64, jumped + BigInt(int(0, 3))));
    },
  ],
  clock: ({ int }) => ["unsigned", (_, clock) => clock + 30 * int(-3, 3)],
  words: ({ pick, chance }) => [
    "text",
    (last = "ok") => (chance(0.3) ? last : pick([...WORDS, ...MORE_WORDS])),
  ],
  journal: ({ pick }) => ["log", () => pick(WORDS.filter(Boolean))],
};

function seriesOf(random, shape, times) {
  const [kind, step] = SHAPES[shape](random);
  let value;
  const sent = times.map((time) => {
    value = step(value, time.clock);
    return { ...time, value, logeventid: "0", severity: "0", source: "" };
  });
  const discards = shape === "throttled";
  const stored = sent.filter((row, index) => !discards || row.value !== sent[index - 1]?.value);
  const preprocessing = discards ? [DISCARD_UNCHANGED] : [];
  return { kind, sent, stored, preprocessing, history: historyOf(kind, stored) };
}

/** Nine days of hours, some missing. */
function trendsOf({ int, chance }, end) {
  const hours = Array.from({ length: 9 * 24 }, (_, back) => end - (end % HOUR) - back * HOUR);
  return hours.reverse().flatMap((clock) => {
    const avg = int(0, 400) / 4;
    return chance(0.1)
      ? []
      : { clock, count: int(1, 60), min: avg - int(0, 9), avg, max: avg + int(0, 9) };
  });
}

const period = ({ pick, int, chance }) =>
  chance(0.35)
    ? `#${pick([1, 2, 3, 5, int(6, 60)])}`
    : pick(["1m", "90", "3m", "5m", "300s", "15m", "1h", "{$PERIOD}"]);

/** The server has a companion's later values too soon, so no period of one ends in the future. */
function shift({ pick, chance }, { isCompanion }) {
  const ahead = isCompanion ? [] : ["/h+30m", "/d+1d"];
  return chance(0.8) ? "" : `:now${pick(["-1m", "-90s", "-5m", "-1h", "/h", "/m", ...ahead])}`;
}

const quoted = (text) => `"${String(text).replace(/["\\]/g, "\\$&")}"`;

function pattern(random, { kind, stored }) {
  const { pick } = random;
  const { value } = pick(stored);
  if (kind === "text" || kind === "log") {
    const regex = pick(["^o", "error|disk", "\\d+", "^lines$", "[A-Z]{2}", "^$", "ā"]);
    const plain = String(value).replace(/[\n\\]/g, "");
    return pick([
      `${pick(['"eq"', '"ne"', '"like"', ""])},${quoted(plain)}`,
      `${pick(['"regexp"', '"iregexp"'])},${quoted(regex)}`,
    ]);
  }
  const comparison = `${pick(['"eq"', '"ne"', '"gt"', '"ge"', '"lt"', '"le"', ""])},${pick([value, quoted(value), "1K"])}`;
  const bits = kind === "unsigned" ? [`"bitand",${pick(['"2"', '"1/3"', "4"])}`] : [];
  return pick([comparison, comparison, comparison, '"regexp","[05]$"', ...bits]);
}

const STATISTICS = ["stddevpop", "stddevsamp", "varpop", "varsamp", "skewness", "kurtosis", "mad"];
const FITS = ["linear", "exponential", "logarithmic", "power", "polynomial1", "polynomial2"];

/** A history function of an item. */
function reading(random, item) {
  const { pick, int } = random;
  const { path, kind } = item;
  const span = period(random) + shift(random, item);
  const seconds = pick(["2m", "10m", "1h"]) + shift(random, item);
  const ofAny = [
    () => `${pick(["count", "countunique", "find"])}(${path},${span},${pattern(random, item)})`,
    () => `${pick(["count", "countunique"])}(${path},${span})`,
    () => `find(${path},,${pattern(random, item)})`,
    () => `change(${path})`,
    () => `changecount(${path},${span}${pick(["", ',"inc"', ',"dec"', ',"all"'])})`,
  ];
  if (kind === "text" || kind === "log")
    return pick([...ofAny, ...Array(4).fill(() => measureOfText(random, item))])();
  return pick([
    ...ofAny,
    () => `last(${path})`,
    () => `last(${path},#${int(1, 4)}${shift(random, item)})`,
    () => `first(${path},${seconds})`,
    ...Array(4).fill(
      () => `${pick(["min", "max", "avg", "avg", "sum", "sumofsquares"])}(${path},${span})`,
    ),
    ...Array(2).fill(() => `${pick(STATISTICS)}(${path},${span})`),
    () => `percentile(${path},${span},${pick([0, 25, 50, 95, 99.5, 100])})`,
    () => `${pick(["monoinc", "monodec"])}(${path},${span}${pick(["", ',"strict"', ',"weak"'])})`,
    () => `rate(${path},${seconds})`,
    () => `fuzzytime(${path},${pick(["30", "1m"])})`,
    () =>
      `forecast(${path},${span},${pick(["0", "10m", "1h"])},"${pick([...FITS, "polynomial3"])}","${pick(["value", "max", "min", "delta", "avg"])}")`,
    () => `timeleft(${path},${span},${pick([75, 120, "1M"])},"${pick(FITS)}")`,
  ])();
}

function text(random, item, depth) {
  const { pick, int } = random;
  const last = `last(${item.path}${pick(["", "", ",#2"])})`;
  if (depth === 0) return last;
  const inner = text(random, item, depth - 1);
  return pick([
    () => `${pick(["left", "right", "repeat"])}(${inner},${int(0, 3)})`,
    () => `mid(${inner},${int(1, 3)},${int(0, 4)})`,
    () => `${pick(["trim", "ltrim", "rtrim"])}(${inner}${pick(["", ',"ok4"'])})`,
    () => `concat(${inner},${pick(['"2"', '"K"', "1.50", last])})`,
    // A replacement that holds its own pattern hangs the server of 6.0.14.
    () => `replace(${inner},${pick(['"r"', '"4"', '""'])},${pick(['"0"', '""', '"{$WORD}"'])})`,
    () => `insert(${inner},${int(1, 2)},${int(0, 2)},"9")`,
    () => `char(ascii(${inner}))`,
  ])();
}

function measureOfText(random, item) {
  const { pick, int } = random;
  const [a, b] = [text(random, item, int(0, 2)), text(random, item, int(0, 1))];
  return pick([
    `${pick(["length", "bytelength", "bitlength", "ascii", "abs"])}(${a})`,
    `(${a}${pick(["=", "<>"])}${pick([b, '"ok"', "42", "1K", '"1K"', "{$WORD}", '"a\\\\b"'])})`,
    `in(${a},${pick(['"ok","OK"', "42,1024", '"42","ok"'])})`,
    `(${a}+1)`,
  ]);
}

const SMOOTH = ["abs", "sqrt", "cbrt", "exp", "expm1", "log", "log10", "sin", "cos", "tan", "cot"];
const MORE_SMOOTH = ["asin", "acos", "atan", "sinh", "cosh", "degrees", "radians"];
const constant = ({ pick }) =>
  pick(["0", "1", "2", "0.5", ".25", "100", "1e2", "1K", "5m", "{$SIZE}"]);

function measure(random, items, depth) {
  const { pick, chance, int } = random;
  if (depth === 0) return reading(random, items[0]);
  const a = measure(random, items, depth - 1);
  const b = chance(0.5) ? constant(random) : reading(random, pick(items));
  return pick([
    ...Array(4).fill(() => `${a}${pick(["+", "-", "*", "/", " - "])}${b}`),
    () => `(${b}${pick(["+", "-", "*", "/"])}${a})`,
    () => `(-(${a}))`,
    () => `${pick([...SMOOTH, ...MORE_SMOOTH])}(${a})`,
    () => `${pick(["ceil", "floor", "signum", "bitnot", "length"])}(${a})`,
    () => `${pick(["round", "truncate"])}(${a},${int(0, 2)})`,
    () => `${pick(["min", "max", "avg", "sum", "mod", "atan2"])}(${a},${b})`,
    () => `power(${a},${pick(["2", "0.5", "-1"])})*${pick(["pi()", "e()"])}`,
    () => `${pick(["bitand", "bitor", "bitxor", "bitlshift", "bitrshift"])}(${a},${int(1, 7)})`,
    () => `between(${a},${pick(["0", "1", "50"])},${pick(["1", "3", "90"])})`,
    () => `in(${a},0,1,90)`,
  ])();
}

function trendMeasure({ pick, int }, path) {
  const span = pick(["1h:now/h", "3h:now/h-1h", "1d:now/d", "2d:now/d-1d", "1w:now/w", "1M:now/M"]);
  return pick([
    `trend${pick(["avg", "min", "max", "sum", "count"])}(${path},${span})`,
    `baseline${pick(["wma", "dev"])}(${path},${pick(["1h:now/h", "2h:now/h", "1d:now/d"])},"d",${int(1, 6)})`,
  ]);
}

/**
 * A value that the measure really takes, so that the trigger both fires and recovers, and meets
 * ties.
 */
function thresholdFor(random, expression, past) {
  const values = valuesOf(expression, past).filter((value) => Math.abs(value) < 1e300);
  const value = random.pick(values) ?? 1;
  const isExact = random.chance(0.6);
  return String(isExact ? value : Number((value * 1.0007).toPrecision(4)));
}

function triggerOf(random, name, [measured, other], past) {
  const { pick, chance } = random;
  const comparing = (expression, limit = thresholdFor(random, expression, past)) =>
    `${expression}${pick([">", ">", ">=", ">=", "<", "<", "<=", "<=", "=", "<>"])}${limit}`;
  const main = measured();
  const thresholds = [0, 1].map(() => thresholdFor(random, main, past));
  // The server ran no timers in the past, so no result may depend on how often it is evaluated.
  const hasTimer = main.includes("/trended");
  const state = hasTimer ? "0" : "{TRIGGER.VALUE}";
  const expression = pick([
    ...Array(3).fill(() => comparing(main, "{$LIMIT}")),
    () => `${comparing(main, "{$LIMIT}")} ${pick(["and", "or"])} ${comparing(other())}`,
    () => `${comparing(other())} or not (${comparing(main, "{$LIMIT}")}) and ${comparing(other())}`,
    () =>
      `(${state}=0 and ${comparing(main, "{$LIMIT}")}) or (${state}=1 and ${comparing(other())})`,
  ])();
  const neverRecovers = chance(0.03);
  const recovery = !neverRecovers && chance(0.25) ? comparing(other()) : undefined;
  const opensMany = !hasTimer && chance(0.1);
  return { name, expression, recovery, neverRecovers, opensMany, thresholds };
}

export const MACROS = { "{$PERIOD}": "10m", "{$SIZE}": "1.5K", "{$WORD}": "ok" };

/**
 * A host's series and triggers. Each series has a companion on a second host, stored beforehand at some of
 * the same instants, since the order in which the server takes two items' old values is left to chance.
 */
export function estateOf(seed, start, count) {
  const random = randomOf(seed);
  const [host, neighbour] = [`random-${seed}`, `neighbour-${seed}`];
  const shapes = Object.keys(SHAPES);
  const pairs = shapes.map((shape) => {
    const own = seriesOf(random, shape, timesOf(random, start));
    const times = own.stored
      .filter(() => random.chance(0.6))
      .map(({ clock, ns }) => ({ clock, ns }));
    const companion = seriesOf(random, random.pick(["wander", "status", "words"]), times);
    return [
      { ...own, host, key: shape, path: `/${host}/${shape}` },
      {
        ...companion,
        isCompanion: true,
        host: neighbour,
        key: `${shape}2[a,"b,]"]`,
        path: `/${neighbour}/${shape}2[a,"b,]"]`,
      },
    ];
  });
  // The server's hourly timer would change nothing, as each hour starts with a value.
  const hours = Array.from({ length: 30 }, (_, hour) => ({
    clock: start + hour * HOUR + 5,
    ns: 0,
  }));
  const tick = { ...seriesOf(random, "status", hours), host, key: "tick" };
  const trends = trendsOf(random, hours.at(-1).clock);
  const histories = Object.fromEntries(
    [...pairs.flat(), tick].map(({ key, history }) => [key, history]),
  );
  histories.trended = historyOf("float", [], trends);
  const past = pastOf(histories, { macros: MACROS });

  const ofValues = () => {
    const items = random.pick(pairs);
    const depth = () => random.pick([0, 0, 0, 1, 1, 2]);
    return [
      () => measure(random, items, depth()),
      () => measure(random, random.chance(0.3) ? items.toReversed() : items, depth()),
    ];
  };
  const ofTrends = () => `(${trendMeasure(random, `/${host}/trended`)}+0*count(/${host}/tick,#1))`;
  const triggers = Array.from({ length: count }, (_, index) =>
    triggerOf(
      random,
      `${seed}.${index}`,
      random.chance(0.06) ? [ofTrends, ofTrends] : ofValues(),
      past,
    ),
  );
  const [live, preloaded] = [[...pairs.map(([own]) => own), tick], pairs.map(([, other]) => other)];
  return { host, neighbour, live, preloaded, trends, histories, triggers };
}
