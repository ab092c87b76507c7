import {
  beliefFeatures,
  BLANK_VOTE,
  CORE_BELIEF_FEATURES,
  spokesmanOf,
  type Forecast,
  type Vote,
} from '@daa/router/fit';
import type { Random } from '@daa/spec';
import type { Attempt } from '../dataset/dataset.ts';
import { fitLogistic, FOLDS, type CrossFit, type Example } from './logistic.ts';
import type { SeatSet } from './team.ts';

/** A training question with each seat's answer scored. */
export interface Ballot {
  forecast: Forecast;
  attempts: (Attempt | undefined)[];
  /** By seat. Undefined where the answer is missing or has a fault. */
  votes: (Vote | undefined)[];
  /** The sets of seats that stand for this question in fitting. */
  draws: SeatSet[];
}

export const DRAWS_PER_QUESTION = 12;
/** Above 1, small sets are drawn most often, as they are met most often. */
const SMALL_SET_BIAS = 1.5;
/** The draws of a question repeat each other, so together they count as this many examples. */
const WEIGHT_PER_QUESTION = 2;

export function drawSets(setsBySize: readonly SeatSet[][], random: Random): SeatSet[] {
  return Array.from({ length: DRAWS_PER_QUESTION }, () => {
    const sets =
      setsBySize[1 + Math.floor(random.next() ** SMALL_SET_BIAS * (setsBySize.length - 1))] ?? setsBySize[0]!;
    return sets[random.integer(sets.length)]!;
  });
}

/** Learns how likely a group's answer is to be right, given who else gave it and who gave another. */
export function fitBeliever(ballots: readonly Ballot[], comparesAnswers: boolean): CrossFit {
  const weight = WEIGHT_PER_QUESTION / DRAWS_PER_QUESTION;
  const examples: Example[] = [];
  ballots.forEach(({ attempts, votes, forecast, draws }, row) => {
    for (const { seats } of draws) {
      const cast = seats.flatMap((seat) => votes[seat] ?? []);
      for (const vote of cast) {
        if (spokesmanOf(vote, cast) !== vote) continue;
        const features = beliefFeatures(vote, comparesAnswers ? cast : [], forecast);
        examples.push({ features, correct: Number(attempts[votes.indexOf(vote)]!.correct), fold: row % FOLDS, weight });
      }
    }
  });
  return fitLogistic(examples, beliefFeatures(BLANK_VOTE, [], ballots[0]!.forecast).length, CORE_BELIEF_FEATURES);
}
