import type { Random } from '@daa/spec';
import { pollOf, type Poll, type Vote } from '../belief/votes.ts';
import type { Forecast } from '../forecast/predict.ts';
import type { Attempt, Row } from './dataset.ts';

/** A training question, with each member's answer scored by predictors that were fitted without it. */
export interface ScoredQuestion {
  row: Row;
  fold: number;
  forecast: Forecast;
  /** By member. */
  attempts: (Attempt | undefined)[];
  /** By the set of members asked, one bit each. A vote's `index` is its member. */
  polls: Poll[];
  /** The sets of members that stand for this question in fitting, and how often each was drawn. */
  draws: Map<number, number>;
}

export const DRAWS_PER_QUESTION = 8;
/** Above 1, small sets are drawn most often, as they are met most often. */
const SMALL_SET_BIAS = 1.5;

function isRecorded(attempts: readonly (Attempt | undefined)[], asked: number): boolean {
  return attempts.every((attempt, member) => attempt || !(asked & (1 << member)));
}

export function drawSets(
  setsBySize: readonly number[][],
  attempts: readonly (Attempt | undefined)[],
  random: Random,
): Map<number, number> {
  const draws = new Map<number, number>();
  for (let draw = 0; draw < DRAWS_PER_QUESTION; draw++) {
    const sets = setsBySize[1 + Math.floor(random.next() ** SMALL_SET_BIAS * (setsBySize.length - 1))] ?? [0];
    const asked = sets[random.integer(sets.length)]!;
    if (isRecorded(attempts, asked)) draws.set(asked, (draws.get(asked) ?? 0) + 1);
  }
  return draws;
}

/** The poll of each set whose answers were all recorded. */
export function pollsOf(
  setsBySize: readonly number[][],
  attempts: readonly (Attempt | undefined)[],
  votes: readonly Vote[],
): Poll[] {
  const polls: Poll[] = [];
  setsBySize.forEach((sets, size) => {
    for (const asked of sets)
      if (isRecorded(attempts, asked))
        polls[asked] = pollOf(
          votes.filter(({ index }) => asked & (1 << index)),
          size,
        );
  });
  return polls;
}
