// Zabbix's trigger expressions, parsed. Each node keeps its place in the text, so that it can be
// rewritten.
import { MACRO_REFERENCE } from "../../../domain/macros.ts";

const MAX_NODES = 2000;
const MAX_DEPTH = 64;

export interface Span {
  start: number;
  end: number;
}

export type Comparator = "<" | "<=" | ">" | ">=" | "=" | "<>";
export type BinaryOperator = Comparator | "+" | "-" | "*" | "/" | "and" | "or";

export interface ItemReference {
  /** Empty for `//key`, which means the host in question. */
  host: string;
  key: string;
}

/**
 * A history function's parameter, as written: Zabbix expands its macros and reads it only later.
 */
export interface Parameter extends Span {
  text: string;
}

export interface HistoryCall extends Span {
  kind: "history";
  name: string;
  item: ItemReference & Span;
  parameters: Parameter[];
}

export interface Binary extends Span {
  kind: "binary";
  operator: BinaryOperator;
  left: Node;
  right: Node;
}

export type Node =
  | (Span & { kind: "number" | "string" | "macro"; text: string })
  | (Span & { kind: "unary"; operator: "-" | "not"; operand: Node })
  | (Span & { kind: "call"; name: string; operands: Node[] })
  | Binary
  | HistoryCall;

export class BadSyntax extends Error {}

/** From the loosest binding to the tightest. */
const BINARY_LEVELS = [
  /or(?=[\s(])/y,
  /and(?=[\s(])/y,
  /=|<>/y,
  /<=|>=|<(?!>)|>/y,
  /[+-]/y,
  /[*/]/y,
];
const NUMBER = /(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?[KMGTsmhdw]?/y;
const STRING = /"(?:[^"\\]|\\.)*"/sy;
const USER_MACRO = new RegExp(MACRO_REFERENCE, "y");
/**
 * `{TRIGGER.VALUE}`, a discovery macro, or a macro inside a function such as `{{$A}.regsub(…)}`.
 */
const OTHER_MACRO = /\{#?[A-Z0-9_.]+\}|\{\{[^}]*\}\.\w+\((?:"(?:[^"\\]|\\.)*"|[^")])*\)\}/y;
const FUNCTION = /[a-z][a-z0-9_]*\(/y;
const HOST = /\/(?:\{HOST\.HOST\d?\}|[\w. -]*)\//y;
const KEY_NAME = /[\w.-]+/y;
/** Inside a key, a quote counts only at the start of an argument. */
const KEY_ARGUMENT = / *(?:"(?:\\"|[^"])*" *|[^,\]]*)/y;
const PARAMETER = new RegExp(`"(?:\\\\.|[^"\\\\])*"|(?:${USER_MACRO.source}|[^,)])*`, "sy");

class Parser {
  #at = 0;
  #depth = 0;
  #nodes = 0;

  constructor(private readonly text: string) {}

  parse(): Node {
    const node = this.#binary(0);
    this.#skipSpace();
    if (this.#at < this.text.length) throw this.#expected("an operator");
    return node;
  }

  #expected(what: string): BadSyntax {
    const place = this.#at < this.text.length ? `at character ${this.#at + 1}` : "at the end";
    return new BadSyntax(`${what} is expected ${place}`);
  }

  #skipSpace(): void {
    this.#take(/\s*/y);
  }

  #take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.#at;
    const match = pattern.exec(this.text)?.[0];
    this.#at += match?.length ?? 0;
    return match;
  }

  #token(pattern: RegExp): string | undefined {
    this.#skipSpace();
    return this.#take(pattern);
  }

  #close(): void {
    if (!this.#token(/\)/y)) throw this.#expected("')'");
  }

  #nested<Result>(read: () => Result): Result {
    if (++this.#depth > MAX_DEPTH) throw new BadSyntax(`it is nested more than ${MAX_DEPTH} deep`);
    const result = read();
    this.#depth--;
    return result;
  }

  #binary(level: number): Node {
    const operators = BINARY_LEVELS[level];
    if (!operators) return this.#unary();
    this.#skipSpace();
    const start = this.#at;
    let left = this.#binary(level + 1);
    for (;;) {
      const before = this.#at;
      const operator = this.#token(operators) as BinaryOperator | undefined;
      if (!operator) {
        this.#at = before;
        return left;
      }
      const right = this.#binary(level + 1);
      left = { kind: "binary", operator, left, right, start, end: this.#at };
    }
  }

  #unary(): Node {
    if (++this.#nodes > MAX_NODES) throw new BadSyntax(`it has more than ${MAX_NODES} parts`);
    this.#skipSpace();
    const start = this.#at;
    const operator = this.#take(/-|not(?=[\s(])/y) as "-" | "not" | undefined;
    if (!operator) return this.#operand(start);
    const operand = this.#nested(() => this.#unary());
    return { kind: "unary", operator, operand, start, end: this.#at };
  }

  #operand(start: number): Node {
    if (this.#take(/\(/y)) {
      const inner = this.#nested(() => this.#binary(0));
      this.#close();
      return inner;
    }
    const name = this.#take(FUNCTION)?.slice(0, -1);
    if (name) return this.#call(name, start);
    const leaves = [
      ["number", NUMBER],
      ["string", STRING],
      ["macro", USER_MACRO],
      ["macro", OTHER_MACRO],
    ] as const;
    for (const [kind, pattern] of leaves) {
      const text = this.#take(pattern);
      if (text) return { kind, text, start, end: this.#at };
    }
    throw this.#expected("a value or a function");
  }

  #call(name: string, start: number): Node {
    this.#skipSpace();
    if (this.text[this.#at] === "/") return this.#historyCall(name, start);
    const operands: Node[] = [];
    if (this.text[this.#at] !== ")") {
      do operands.push(this.#nested(() => this.#binary(0)));
      while (this.#token(/,/y));
    }
    this.#close();
    return { kind: "call", name, operands, start, end: this.#at };
  }

  #historyCall(name: string, start: number): HistoryCall {
    const itemStart = this.#at;
    const host = this.#take(HOST)?.slice(1, -1);
    const keyStart = this.#at;
    if (host === undefined || !this.#take(KEY_NAME)) throw this.#expected("/host/key");
    if (this.#take(/\[/y)) this.#keyArguments();
    const key = this.text.slice(keyStart, this.#at);
    const item = { host, key, start: itemStart, end: this.#at };
    const parameters: Parameter[] = [];
    while (this.#token(/,/y)) {
      this.#skipSpace();
      const parameterStart = this.#at;
      const text = (this.#take(PARAMETER) ?? "").trimEnd();
      parameters.push({ text, start: parameterStart, end: parameterStart + text.length });
    }
    this.#close();
    return { kind: "history", name, item, parameters, start, end: this.#at };
  }

  #keyArguments(): void {
    do {
      if (this.#take(/ *\[/y)) this.#nested(() => this.#keyArguments());
      else this.#take(KEY_ARGUMENT);
    } while (this.#take(/ *,/y));
    if (!this.#take(/ *\]/y)) throw this.#expected("']'");
  }
}

export const parseExpression = (text: string): Node => new Parser(text).parse();

function childrenOf(node: Node): Node[] {
  if (node.kind === "binary") return [node.left, node.right];
  if (node.kind === "unary") return [node.operand];
  return node.kind === "call" ? node.operands : [];
}

/** A node and everything under it, in the order of the text. */
export function nodesIn(root: Node, found: Node[] = []): Node[] {
  found.push(root);
  for (const child of childrenOf(root)) nodesIn(child, found);
  return found;
}

export const historyCallsIn = (root: Node): HistoryCall[] =>
  nodesIn(root).filter((node) => node.kind === "history");

/** `text` with some parts replaced. The parts must not overlap. */
export function rewrite(text: string, edits: (Span & { text: string })[]): string {
  return edits
    .toSorted((a, b) => b.start - a.start)
    .reduce((done, edit) => done.slice(0, edit.start) + edit.text + done.slice(edit.end), text);
}
