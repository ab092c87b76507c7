import { addScaled } from './linear.ts';
import { dot, zeros } from './maths.ts';

/** Shorter than this, a direction holds nothing that the ones before it do not. */
const NEGLIGIBLE = 1e-9;

/** Each row's products with each of `directions`. Four rows a pass share their reads. */
export function project(rows: readonly (readonly number[])[], directions: readonly (readonly number[])[]): number[][] {
  const products = rows.map(() => zeros(directions.length));
  for (let first = 0; first < rows.length; first += 4) {
    const places = [0, 1, 2, 3].map((offset) => Math.min(first + offset, rows.length - 1));
    const [a, b, c, d] = places.map((place) => rows[place]) as [number[], number[], number[], number[]];
    directions.forEach((direction, column) => {
      let p = 0,
        q = 0,
        r = 0,
        s = 0;
      for (let at = 0; at < direction.length; at++) {
        const weight = direction[at]!;
        p += weight * a[at]!;
        q += weight * b[at]!;
        r += weight * c[at]!;
        s += weight * d[at]!;
      }
      products[places[0]!]![column] = p;
      products[places[1]!]![column] = q;
      products[places[2]!]![column] = r;
      products[places[3]!]![column] = s;
    });
  }
  return products;
}

function transpose(rows: readonly (readonly number[])[]): number[][] {
  return (rows[0] ?? []).map((_, column) => rows.map((row) => row[column]!));
}

function orthonormal(vectors: readonly number[][]): number[][] {
  const basis: number[][] = [];
  for (const vector of vectors) {
    for (const earlier of basis) addScaled(vector, earlier, -dot(vector, earlier));
    const length = Math.sqrt(dot(vector, vector));
    if (length > NEGLIGIBLE) basis.push(vector.map((value) => value / length));
  }
  return basis;
}

/** Up to `count` orthonormal directions along which the centred rows vary most, by one round of subspace iteration. */
export function mainDirections(rows: readonly (readonly number[])[], count: number): number[][] {
  const size = rows[0]!.length;
  // Sums of unrelated rows are a random start that already leans towards those directions.
  const start = Array.from({ length: count }, () => zeros(size));
  rows.forEach((row, index) => addScaled(start[index % count]!, row, 1));
  return orthonormal(project(transpose(project(rows, start)), transpose(rows)));
}
