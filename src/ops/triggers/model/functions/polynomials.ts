// Fitting and solving polynomials, which are lists of coefficients with the constant first.

type Matrix = number[][];

const BISECTIONS = 250;

const dot = (a: number[], b: number[]): number =>
  a.reduce((sum, value, index) => sum + value * (b[index] as number), 0);

/** A singular matrix gives entries that are not finite. */
function inverse(matrix: Matrix): Matrix {
  const size = matrix.length;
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

function fitLine(xs: number[], ys: number[]): number[] {
  const count = xs.length;
  let sumX = 0;
  let sumY = 0;
  let sumXX = 0;
  let sumXY = 0;
  for (let index = 0; index < count; index++) {
    const x = xs[index] as number;
    const y = ys[index] as number;
    sumX += x;
    sumY += y;
    sumXX += x * x;
    sumXY += x * y;
  }
  const determinant = count * sumXX - sumX * sumX;
  const cross = -sumX / determinant;
  return [
    (sumXX / determinant) * sumY + cross * sumXY,
    cross * sumY + (count / determinant) * sumXY,
  ];
}

/** Least squares by the normal equations, as the server solves them, so that both round alike. */
export function fitPolynomial(xs: number[], ys: number[], degree: number): number[] {
  if (degree === 1) return fitLine(xs, ys);
  const powers = [xs.map(() => 1)];
  while (powers.length <= degree) {
    powers.push((powers.at(-1) as number[]).map((power, index) => power * (xs[index] as number)));
  }
  const moments = powers.map((power) => dot(power, ys));
  return inverse(powers.map((a) => powers.map((b) => dot(a, b)))).map((row) => dot(row, moments));
}

export function polynomialAt(polynomial: number[], x: number): number {
  let sum = 0;
  let power = 1;
  for (const coefficient of polynomial) {
    sum += coefficient * power;
    power *= x;
  }
  return sum;
}

export const derivativeOf = (polynomial: number[]): number[] =>
  polynomial.slice(1).map((coefficient, index) => coefficient * (index + 1));

/** The area under it from 0 to `x`. */
export function integralAt(polynomial: number[], x: number): number {
  let [sum, power] = [0, x];
  for (const [index, coefficient] of polynomial.entries()) {
    sum += (coefficient * power) / (index + 1);
    power *= x;
  }
  return sum;
}

/** Without real roots, it gives the real part of the complex ones. */
function quadraticRoots([c = 0, b = 0, a = 0]: number[]): number[] {
  const discriminant = b * b - 4 * a * c;
  if (!(discriminant > 0)) return [(-0.5 * b) / a];
  // This form subtracts no two nearly equal numbers.
  const larger = b > 0 ? -b - Math.sqrt(discriminant) : -b + Math.sqrt(discriminant);
  return [(0.5 * larger) / a, (2 * c) / larger];
}

function bisect(polynomial: number[], from: number, to: number): number[] {
  const isAbove = (x: number): boolean => polynomialAt(polynomial, x) > 0;
  let [low, high] = [from, to];
  const startsAbove = isAbove(low);
  if (startsAbove === isAbove(high)) return [];
  for (let step = 0; step < BISECTIONS && high - low > Math.abs(low) * 1e-15; step++) {
    const middle = (low + high) / 2;
    if (isAbove(middle) === startsAbove) low = middle;
    else high = middle;
  }
  return [high];
}

/**
 * The roots between two bounds, least first. Above the second degree, each lies between two turning
 * points.
 */
export function rootsOf(polynomial: number[], from: number, to: number): number[] {
  const degree = polynomial.findLastIndex((coefficient) => coefficient !== 0);
  if (degree < 1) return [];
  if (degree > 2) {
    const edges = [from, ...rootsOf(derivativeOf(polynomial), from, to), to];
    return edges
      .slice(1)
      .flatMap((edge, index) => bisect(polynomial, edges[index] as number, edge));
  }
  const [constant = 0, slope = 0] = polynomial;
  const roots = degree === 1 ? [-constant / slope] : quadraticRoots(polynomial);
  return roots.filter((root) => root >= from && root <= to).sort((a, b) => a - b);
}
