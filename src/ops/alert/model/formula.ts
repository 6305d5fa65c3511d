import { all, any, not, type Truth } from "./truth.ts";

/** A label such as `A`, or an operator over formulas. */
export type Formula = string | { operator: "and" | "or" | "not"; operands: Formula[] };

/** Reads `A and (B or not C)`. An empty formula always holds; a malformed one is undefined. */
export function parseFormula(text: string): Formula | undefined {
  const tokens = text.match(/[a-z]+|[A-Z]+|\S/g) ?? [];
  if (tokens.length === 0) return { operator: "and", operands: [] };
  let position = 0;
  let isValid = true;
  const take = (token: string): boolean => tokens[position] === token && ++position > 0;

  function series(operator: "and" | "or", operand: () => Formula): Formula {
    const operands = [operand()];
    while (take(operator)) operands.push(operand());
    return operands.length > 1 ? { operator, operands } : (operands[0] as Formula);
  }
  const alternatives = (): Formula => series("or", () => series("and", term));
  function term(): Formula {
    if (take("not")) return { operator: "not", operands: [term()] };
    if (take("(")) {
      const inner = alternatives();
      isValid &&= take(")");
      return inner;
    }
    const label = tokens[position++] ?? "";
    isValid &&= /^[A-Z]+$/.test(label);
    return label;
  }

  const formula = alternatives();
  return isValid && position === tokens.length ? formula : undefined;
}

export function evaluate(formula: Formula, truthOf: (label: string) => Truth): Truth {
  if (typeof formula === "string") return truthOf(formula);
  const truths = formula.operands.map((operand) => evaluate(operand, truthOf));
  if (formula.operator === "or") return any(truths);
  return formula.operator === "and" ? all(truths) : not(all(truths));
}

export interface Need {
  label: string;
  wanted: boolean;
}

/**
 * The fewest changes that would make a formula surely hold: one of the alternatives in each inner
 * list.
 */
export function shortfall(
  formula: Formula,
  truthOf: (label: string) => Truth,
  wanted = true,
): Need[][] {
  if (typeof formula === "string")
    return truthOf(formula) === wanted ? [] : [[{ label: formula, wanted }]];
  const { operator, operands } = formula;
  const parts = operands.map((operand) =>
    shortfall(operand, truthOf, operator === "not" ? !wanted : wanted),
  );
  if (operator === "not" || (operator === "and") === wanted) return parts.flat();
  const shortest = parts.reduce((best, part) => (part.length < best.length ? part : best));
  return shortest.length === 1 ? [parts.filter(({ length }) => length === 1).flat(2)] : shortest;
}
