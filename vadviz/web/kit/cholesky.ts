/** The Cholesky factor of a positive definite matrix, and what can be solved with it. */

import { dot } from "./arrays.ts";

/**
 * @param matrix Only its lower triangle is read.
 * @param first The factor's first rows, if they are known. `matrix` then has only the rows below them.
 */
export function cholesky(matrix: ArrayLike<number>[], first: Float64Array[] = []) {
  const rows = [...first]; // each as far as the diagonal

  /** Solves `factor @ white = vector`, with as much of the factor as there is. */
  function whiten(vector: ArrayLike<number>) {
    const white = new Float64Array(rows.length);
    // white[at] is still zero, so the diagonal adds nothing to the product.
    for (let at = 0; at < rows.length; at++) white[at] = (vector[at] - dot(rows[at], white)) / rows[at][at];
    return white;
  }

  /** Solves `matrix @ x = vector`. */
  function solve(vector: ArrayLike<number>) {
    const x = whiten(vector);
    for (let index = x.length - 1; index >= 0; index--) {
      const [row, own] = [rows[index], (x[index] /= rows[index][index])];
      for (let column = 0; column < index; column++) x[column] -= row[column] * own;
    }
    return x;
  }

  for (const values of matrix) {
    const [left, row] = [whiten(values), new Float64Array(rows.length + 1)];
    row.set(left);
    row[left.length] = Math.sqrt(values[left.length] - dot(left, left));
    rows.push(row);
  }
  return { rows, whiten, solve, logVolume: rows.reduce((sum, row, at) => sum + Math.log(row[at]), 0) };
}
