import { argmax, clamp } from '@daa/stats/maths';
import type { Forecast } from '../forecast/predict.ts';
import { bestOfGroup, type Poll } from './votes.ts';

/** The evidence so far, boiled down to what the next decision turns on. */
export interface Tally {
  /** The `index` of the vote most likely to be right, or -1 when there is none. */
  leader: number;
  /** The probability that it is right. */
  confidence: number;
  /** The probability that the best answer which differs from it is right. */
  rivalConfidence: number;
  /** The share of the other votes that differ from it. */
  dissent: number;
  votes: number;
  /** How many votes the largest group of equal answers has. */
  majority: number;
  /** How many answers had a fault or failed their check. */
  rejected: number;
  divergence: number;
  /** How much longer than forecast the answers were, as a logarithm. Hard tasks make every model write more. */
  excessLength: number;
}

const MAX_EXCESS_LENGTH = 1.5;

export function tallyOf({ votes, rejected, divergence }: Poll, beliefs: readonly number[], forecast: Forecast): Tally {
  const likeliest = argmax(beliefs);
  const leader = votes[likeliest] && bestOfGroup(votes[likeliest], votes);
  let rivalConfidence = 0,
    rivals = 0,
    excess = 0,
    majority = 0;
  votes.forEach((vote, place) => {
    const unlike = 1 - leader!.affinity[vote.index]!;
    excess += vote.view.logLength - forecast.models[vote.model]!.logLength;
    rivals += unlike;
    rivalConfidence = Math.max(rivalConfidence, unlike * beliefs[place]!);
    majority = Math.max(
      majority,
      votes.reduce((count, { group }) => count + Number(group === vote.group), 0),
    );
  });
  return {
    leader: leader?.index ?? -1,
    confidence: beliefs[likeliest] ?? 0,
    rivalConfidence,
    dissent: rivals / Math.max(votes.length - 1, 1),
    votes: votes.length,
    majority,
    rejected,
    divergence,
    excessLength: clamp(excess / (votes.length + 0.5), -MAX_EXCESS_LENGTH, MAX_EXCESS_LENGTH),
  };
}
