/** Sorted hashes without repeats, so that two sets are compared in one pass. */
export type TokenSet = Int32Array;

const FNV_OFFSET = 0x811c9dc5;
const FNV_PRIME = 0x01000193;

function hashOf(token: string): number {
  let hash = FNV_OFFSET;
  for (let index = 0; index < token.length; index++) hash = Math.imul(hash ^ token.charCodeAt(index), FNV_PRIME);
  return hash;
}

/** The set of all runs of up to `longestRun` tokens. Undefined when there is no token. */
export function tokenSet(tokens: readonly string[], longestRun = 1): TokenSet | undefined {
  if (tokens.length === 0) return undefined;
  const hashes = tokens.map(hashOf);
  const runs = new Set<number>();
  hashes.forEach((_, start) => {
    let run = 0;
    for (const hash of hashes.slice(start, start + longestRun)) runs.add((run = Math.imul(run, FNV_PRIME) ^ hash));
  });
  return Int32Array.from(runs).sort();
}

function countShared(first: TokenSet, second: TokenSet): number {
  let shared = 0;
  for (let left = 0, right = 0; left < first.length && right < second.length;) {
    const gap = first[left]! - second[right]!;
    if (gap === 0) shared++;
    if (gap <= 0) left++;
    if (gap >= 0) right++;
  }
  return shared;
}

export function jaccard(first: TokenSet, second: TokenSet): number {
  const shared = countShared(first, second);
  return shared / (first.length + second.length - shared);
}

/** The share of the smaller set that the larger holds, so a terse answer can match a wordy one. */
export function containment(first: TokenSet, second: TokenSet): number {
  return countShared(first, second) / Math.min(first.length, second.length);
}
