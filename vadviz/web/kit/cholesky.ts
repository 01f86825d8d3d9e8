/** The Cholesky factor of a positive definite matrix, and what can be solved with it. */

import { dot } from "./arrays.ts";

/** @param matrix Only its lower triangle is read. */
export function cholesky(matrix: ArrayLike<number>[]) {
  const rows: Float64Array[] = []; // of the factor, left of its diagonal
  const diagonal: number[] = [];

  /** Solves `factor @ white = vector`, with as much of the factor as there is. */
  function whiten(vector: ArrayLike<number>) {
    const white = new Float64Array(rows.length);
    for (let at = 0; at < rows.length; at++) white[at] = (vector[at] - dot(rows[at], white)) / diagonal[at];
    return white;
  }

  /** Solves `matrix @ x = vector`. */
  function solve(vector: ArrayLike<number>) {
    const x = whiten(vector);
    for (let index = x.length - 1; index >= 0; index--) {
      const [row, own] = [rows[index], (x[index] /= diagonal[index])];
      for (let column = 0; column < index; column++) x[column] -= row[column] * own;
    }
    return x;
  }

  matrix.forEach((values, index) => {
    const row = whiten(values);
    diagonal.push(Math.sqrt(values[index] - dot(row, row)));
    rows.push(row);
  });
  return { whiten, solve, logVolume: diagonal.reduce((sum, value) => sum + Math.log(value), 0) };
}
