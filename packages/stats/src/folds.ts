import type { Random } from '@daa/spec';

/** Which of `count` folds each row is in. */
export interface Folds {
  count: number;
  of: readonly number[];
}

/** Deals groups of rows into folds of about equal size. A group is never divided. */
export function dealFolds<Row>(groups: readonly (readonly Row[])[], count: number, random: Random): Row[][] {
  const folds = Array.from({ length: count }, (): Row[] => []);
  for (const group of random.shuffle([...groups])) {
    const smallest = folds.reduce((best, fold) => (fold.length < best.length ? fold : best));
    for (const row of group) smallest.push(row);
  }
  return folds;
}

/** Folds for rows that each name their group. Rows of one group share a fold. */
export function groupedFolds(groupOfRow: readonly unknown[], count: number, random: Random): Folds {
  const groups = Map.groupBy(groupOfRow.keys(), (row) => groupOfRow[row]);
  const of = groupOfRow.map(() => 0);
  dealFolds([...groups.values()], count, random).forEach((rows, fold) => rows.forEach((row) => (of[row] = fold)));
  return { count, of };
}

/** Draws whole groups into one part for each of `shares` of the total size, and a last part for the rest. */
export function splitGroups<Group>(
  groups: readonly Group[],
  shares: readonly number[],
  random: Random,
  sizeOf: (group: Group) => number = () => 1,
): Group[][] {
  const total = groups.reduce((sum, group) => sum + sizeOf(group), 0);
  const parts = Array.from({ length: shares.length + 1 }, (): Group[] => []);
  let [part, drawn, end] = [0, 0, shares[0] ?? Infinity];
  for (const group of random.shuffle([...groups])) {
    while (drawn / total >= end) end += shares[++part] ?? Infinity;
    parts[part]!.push(group);
    drawn += sizeOf(group);
  }
  return parts;
}
