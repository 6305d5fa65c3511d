// Fitting and solving polynomials, which are lists of coefficients with the constant first.

type Matrix = number[][];

const BISECTIONS = 200;

const dot = (a: number[], b: number[]): number =>
  a.reduce((sum, value, index) => sum + value * (b[index] as number), 0);

/** A singular matrix gives entries that are not finite. */
function inverse(matrix: Matrix): Matrix {
  const size = matrix.length;
  if (size === 2) {
    const [a = 0, b = 0, c = 0, d = 0] = matrix.flat();
    const determinant = a * d - b * c;
    return [
      [d / determinant, -b / determinant],
      [-c / determinant, a / determinant],
    ];
  }
  const rows = matrix.map((row, index) => [...row, ...row.map((_, at) => Number(at === index))]);
  const cell = (row: number, column: number): number => rows[row]?.[column] as number;
  const clear = (row: number, column: number): void => {
    const factor = -cell(row, column) / cell(column, column);
    rows[row] = (rows[row] as number[]).map((value, at) => value + factor * cell(column, at));
  };
  for (let column = 0; column < size; column++) {
    const sizes = rows.map((_, row) => (row < column ? -1 : Math.abs(cell(row, column))));
    const pivot = Math.max(column, sizes.indexOf(Math.max(...sizes)));
    [rows[column], rows[pivot]] = [rows[pivot] as number[], rows[column] as number[]];
    for (let row = column + 1; row < size; row++) clear(row, column);
  }
  for (let column = size - 1; column > 0; column--) {
    for (let row = 0; row < column; row++) clear(row, column);
  }
  return rows.map((row, index) => row.slice(size).map((value) => value / cell(index, index)));
}

/** Least squares by the normal equations, as the server solves them, so that both round alike. */
export function fitPolynomial(xs: number[], ys: number[], degree: number): number[] {
  const powers = [xs.map(() => 1)];
  while (powers.length <= degree) {
    powers.push((powers.at(-1) as number[]).map((power, index) => power * (xs[index] as number)));
  }
  const moments = powers.map((power) => dot(power, ys));
  return inverse(powers.map((a) => powers.map((b) => dot(a, b)))).map((row) => dot(row, moments));
}

export function polynomialAt(polynomial: number[], x: number): number {
  let [sum, power] = [0, 1];
  for (const coefficient of polynomial) {
    sum += coefficient * power;
    power *= x;
  }
  return sum;
}

export const derivativeOf = (polynomial: number[]): number[] =>
  polynomial.slice(1).map((coefficient, index) => coefficient * (index + 1));

export const integralOf = (polynomial: number[]): number[] => [
  0,
  ...polynomial.map((coefficient, index) => coefficient / (index + 1)),
];

/** The real roots between two bounds, least first. There is at most one between two turning points. */
export function rootsOf(polynomial: number[], from: number, to: number): number[] {
  if (polynomial.length < 2) return [];
  const edges = [from, ...rootsOf(derivativeOf(polynomial), from, to), to];
  const isAbove = (x: number): boolean => polynomialAt(polynomial, x) > 0;
  return edges.slice(1).flatMap((edge, index) => {
    let [low, high] = [edges[index] as number, edge];
    const startsAbove = isAbove(low);
    if (startsAbove === isAbove(high)) return [];
    for (let step = 0; step < BISECTIONS && high - low > Math.abs(low) * 1e-15; step++) {
      const middle = (low + high) / 2;
      if (isAbove(middle) === startsAbove) low = middle;
      else high = middle;
    }
    return [high];
  });
}
