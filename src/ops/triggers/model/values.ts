// The values of an expression, and the server's rules for converting and comparing them.

/**
 * What the server could not work out. `and` and `or` can get past it, unless it is fatal, as a
 * division by zero is.
 */
export class Unknown {
  constructor(
    readonly reason: string,
    readonly isFatal = false,
  ) {}
}

export type Obstacle =
  | "undefined macro"
  | "secret macro"
  | "history off"
  | "history gone"
  | "no values"
  | "too few values"
  | "unmodelled"
  /** Zabbix would not accept the expression. */
  | "invalid"
  /** Zabbix would accept it, and never get a result. */
  | "no result";

/** Its message completes "It cannot be replayed, because…". */
export class CannotReplay extends Error {
  constructor(
    readonly obstacle: Obstacle,
    message: string,
  ) {
    super(message);
  }
}

/** The result of `work`, or what stopped it. */
export function attempt<Result>(work: () => Result): Result | CannotReplay {
  try {
    return work();
  } catch (error) {
    if (error instanceof CannotReplay) return error;
    throw error;
  }
}

/** An integer is a bigint only where a number could not hold it exactly. */
export type Known = number | bigint | string;
export type Value = Known | Unknown;

/** Two numbers this close are equal to the server. */
export const EPSILON = 2.22e-16;
const SMALLEST_NORMAL = 2.2250738585072014e-308;
const UNSIGNED_LIMIT = 2 ** 64;

const SUFFIXES: Record<string, number> = {
  ...{ K: 2 ** 10, M: 2 ** 20, G: 2 ** 30, T: 2 ** 40 },
  ...{ s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 },
};
const SUFFIXED = /^(-?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?)([KMGTsmhdw]?)$/;
const DECIMAL = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?$/;

export const fatal = (reason: string): Unknown => new Unknown(reason, true);
export const NOT_A_NUMBER = fatal("a text that is not a number is used as one");
const OUT_OF_RANGE = fatal("a calculation has no finite result");

export const isZero = (value: number): boolean => Math.abs(value) <= EPSILON;

export const isOrdinary = (value: number): boolean =>
  value === 0 || (Math.abs(value) >= SMALLEST_NORMAL && Number.isFinite(value));

export const checked = (value: number): Value => (isOrdinary(value) ? value : OUT_OF_RANGE);

/** `1.5K`, `-5m` or `90`. */
export function suffixedNumber(text: string): number | undefined {
  const [, digits, suffix = ""] = SUFFIXED.exec(text) ?? [];
  const value = Number(digits) * (SUFFIXES[suffix] ?? 1);
  return isOrdinary(value) ? value : undefined;
}

export const fromUnsigned = (value: bigint): number | bigint =>
  value > Number.MAX_SAFE_INTEGER ? value : Number(value);

/** Digits, as an exact 64-bit integer. */
export function unsignedNumber(text: string): number | bigint | undefined {
  if (!/^\d{1,20}$/.test(text)) return undefined;
  if (text.length < 16) return Number(text);
  return BigInt(text) < UNSIGNED_LIMIT ? fromUnsigned(BigInt(text)) : undefined;
}

/** The server lets spaces, quotes and a final newline surround a number in a text. */
const unwrapped = (text: string): string =>
  /^[" +]*([\d.-][\d.eE+-]*)[" ]*[\r\n]*$/.exec(text)?.[1] ?? "";

function decimalNumber(text: string): number | undefined {
  return DECIMAL.test(text) && Number.isFinite(Number(text)) ? Number(text) : undefined;
}

/** As an operator reads its operand: a text's suffix does not count. */
export function toNumber(value: Known): number | undefined {
  if (typeof value !== "string") return Number(value);
  return decimalNumber(value) ?? decimalNumber(unwrapped(value));
}

/** As a function reads its argument: a text's suffix counts. */
export const toArgument = (value: Known): number | undefined =>
  (typeof value === "string" ? suffixedNumber(value) : undefined) ?? toNumber(value);

/** Before 7.0, a text with a fraction is refused, where a number with one is cut. */
export function toUnsigned(value: Known, cutsText: boolean): bigint | undefined {
  if (typeof value === "bigint") return value;
  if (typeof value === "string") {
    const whole = unsignedNumber(unwrapped(value).replace(/\.0*$/, ""));
    if (whole !== undefined) return BigInt(whole);
    if (!cutsText) return undefined;
  }
  const number = toNumber(value);
  if (number === undefined || number < 0 || number >= UNSIGNED_LIMIT) return undefined;
  return BigInt(Math.trunc(number));
}

/** C's `%G` with so many digits. */
function general(value: number, digits: number): string {
  const [mantissa = "", power] = value.toExponential(digits - 1).split("e");
  const exponent = Number(power);
  const bare = (text: string): string => (text.includes(".") ? text.replace(/\.?0*$/, "") : text);
  if (exponent >= -4 && exponent < digits) return bare(value.toPrecision(digits));
  const size = String(Math.abs(exponent)).padStart(2, "0");
  return `${bare(mantissa)}E${exponent < 0 ? "-" : "+"}${size}`;
}

export function toText(value: Known): string {
  if (Object.is(value, -0)) return "-0";
  if (typeof value !== "number" || Number.isSafeInteger(value)) return String(value);
  const short = general(value, 15);
  return Number(short) === value && !Number.isInteger(value) ? short : general(value, 17);
}

function comparable(value: Known): Known {
  return typeof value === "string" ? (suffixedNumber(value) ?? value) : value;
}

/** `=` compares as numbers if both sides can be read as such, and otherwise as text. */
export function areEqual(leftValue: Known, rightValue: Known): boolean {
  const [left, right] = [comparable(leftValue), comparable(rightValue)];
  if (typeof left === "bigint" && typeof right === "bigint") return left === right;
  const a = typeof left === "string" ? decimalNumber(left) : Number(left);
  const b = typeof right === "string" ? decimalNumber(right) : Number(right);
  if (a === undefined || b === undefined) return toText(left) === toText(right);
  return isZero(a - b);
}
