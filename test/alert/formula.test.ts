import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import { evaluate, parseFormula, shortfall } from "../../src/ops/alert/model/formula.ts";

const RUNS = { seed: 5, numRuns: 500 };
const LABELS = ["A", "B", "C", "D", "AA"];
const PRECEDENCE = { or: 0, and: 1, not: 2 };

const { tree } = fc.letrec((tie) => ({
  tree: fc.oneof(
    { maxDepth: 5 },
    fc.constantFrom(...LABELS),
    fc.tuple(fc.constant("not"), tie("tree")),
    fc.tuple(fc.constantFrom("and", "or"), tie("tree"), tie("tree")),
    fc.tuple(fc.constantFrom("and", "or"), tie("tree"), tie("tree"), tie("tree")),
  ),
}));
const truths = (...values) =>
  fc.record(Object.fromEntries(LABELS.map((label) => [label, fc.constantFrom(...values)])));

/** With only the brackets that precedence demands. */
function write(node, outer = 0) {
  if (typeof node === "string") return node;
  const [operator, ...operands] = node;
  const parts = operands.map((operand) => write(operand, PRECEDENCE[operator]));
  const text = operator === "not" ? `not ${parts}` : parts.join(` ${operator} `);
  return PRECEDENCE[operator] < outer ? `(${text})` : text;
}

function reference(node, values) {
  if (typeof node === "string") return values[node];
  const [operator, ...operands] = node;
  const results = operands.map((operand) => reference(operand, values));
  if (operator === "not") return !results[0];
  return operator === "and" ? !results.includes(false) : results.includes(true);
}

const judge = (text, values) => evaluate(parseFormula(text), (label) => values[label]);

describe("formulas", () => {
  test("mean what their tree means, however they are spaced", async () => {
    await fc.assert(
      fc.asyncProperty(tree, truths(true, false), async (node, values) => {
        const text = write(node);
        for (const spelling of [
          text,
          `( ${text} )`,
          text.replace(/ ?([()]) ?/g, "$1"),
          text.replaceAll(" ", "\t "),
        ])
          expect(judge(spelling, values)).toBe(reference(node, values));
      }),
      RUNS,
    );
  });

  test("are decided despite unknowns only if no value of theirs would change that", async () => {
    await fc.assert(
      fc.asyncProperty(
        tree,
        truths(true, false, null),
        truths(true, false),
        async (node, known, guesses) => {
          const filled = Object.fromEntries(
            LABELS.map((label) => [label, known[label] ?? guesses[label]]),
          );
          expect([null, reference(node, filled)]).toContain(judge(write(node), known));
        },
      ),
      RUNS,
    );
  });

  test("fall short exactly when they do not hold, and meeting the shortfall makes them hold", async () => {
    await fc.assert(
      fc.asyncProperty(tree, truths(true, false), async (node, values) => {
        // One label to a place, since a label that is wanted both ways cannot be met.
        const places = {};
        const text = write(node).replace(/[A-Z]+/g, (label) => {
          const place = "X".repeat(Object.keys(places).length + 1);
          places[place] = values[label];
          return place;
        });
        const needs = shortfall(parseFormula(text), (label) => places[label]);
        expect(needs.length === 0).toBe(reference(node, values));
        const met = needs.map((options) => [options.at(-1).label, options.at(-1).wanted]);
        expect(judge(text, { ...places, ...Object.fromEntries(met) })).toBe(true);
      }),
      RUNS,
    );
  });

  test("are accepted exactly when the grammar allows them", async () => {
    const isGrammatical = (text) => {
      const reduced = text.replace(/not A|A (and|or) A|\( A \)/, "A");
      return reduced === text ? text === "A" : isGrammatical(reduced);
    };
    const words = fc.array(fc.constantFrom("A", "A", "and", "or", "not", "(", ")", "!"), {
      minLength: 1,
      maxLength: 7,
    });
    await fc.assert(
      fc.asyncProperty(words, async (tokens) => {
        expect(parseFormula(tokens.join(" ")) !== undefined).toBe(isGrammatical(tokens.join(" ")));
      }),
      { ...RUNS, numRuns: 5000 },
    );
  });

  test("an empty one always holds, and the shortest way is the one named", () => {
    expect(judge("", {})).toBe(true);
    expect(shortfall(parseFormula("(A and B) or C or D"), () => false)).toEqual([
      [
        { label: "C", wanted: true },
        { label: "D", wanted: true },
      ],
    ]);
  });
});
