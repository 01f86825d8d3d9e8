/** The eigenvalues and eigenvectors of a small symmetric matrix, by Jacobi's rotations. */

const SWEEPS = 12; // after which a matrix of an image's side is diagonal to rounding

/** Each row of `vectors` is one. */
export function diagonalised(matrix: Float64Array[]) {
  const rows = matrix.map((row) => row.slice());
  const vectors = rows.map((row, at) => new Float64Array(row.length).with(at, 1));
  for (let sweep = 0; sweep < SWEEPS; sweep++)
    for (let one = 0; one < rows.length; one++)
      for (let other = 0; other < one; other++) {
        if (Math.abs(rows[one][other]) < 1e-18) continue;
        const angle = Math.atan((2 * rows[one][other]) / (rows[one][one] - rows[other][other])) / 2;
        const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
        for (const [first, second] of [rows, vectors].map((each) => [each[one], each[other]]))
          for (let at = 0; at < rows.length; at++)
            [first[at], second[at]] = [
              cos * first[at] + sin * second[at],
              cos * second[at] - sin * first[at],
            ];
        for (const row of rows)
          [row[one], row[other]] = [cos * row[one] + sin * row[other], cos * row[other] - sin * row[one]];
      }
  return { values: rows.map((row, at) => row[at]), vectors };
}
