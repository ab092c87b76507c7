import { gradedDivergence } from '@daa/diversity';
import { affinityOf, type AffinityModel } from '../affinity/predict.ts';
import type { AnswerView } from '../features/observe.ts';
import { similarity } from '../features/sketch.ts';

/** An answer as evidence about the others. */
export interface ScoredAnswer {
  /** Its place among the step's answers. */
  index: number;
  /** The model's place in the team, where the premium model is 0. */
  model: number;
  group: number;
  /** The log-odds that the answer is right, judged alone. */
  score: number;
  view: AnswerView;
}

export interface Vote extends ScoredAnswer {
  /** By the `index` of each other answer: how far the two count as agreeing, and how alike they are spelt. */
  affinity: number[];
  nearness: number[];
}

/** The answers so far. */
export interface Poll {
  votes: readonly Vote[];
  /** How many more had a fault or failed their check. */
  rejected: number;
  /** The Jensen-Shannon divergence of the votes, each spread over the others by its affinities. */
  divergence: number;
}

export function pollOf(votes: readonly Vote[], asked: number): Poll {
  const likeness = votes.map(({ affinity }) => votes.map(({ index }) => affinity[index]!));
  const divergence =
    votes.length < 2
      ? 0
      : gradedDivergence(
          likeness,
          votes.map(({ view }) => view.logprobs),
        );
  return { votes, rejected: asked - votes.length, divergence };
}

/** Compares every answer with every other. */
export function votesOf(answers: readonly ScoredAnswer[], model: AffinityModel): Vote[] {
  const votes = answers.map(({ index, model, group, score, view }): Vote => ({
    index,
    model,
    group,
    score,
    view,
    affinity: [],
    nearness: [],
  }));
  votes.forEach((vote, place) => {
    for (const other of votes.slice(0, place + 1)) {
      const isSame = vote.group === other.group;
      vote.affinity[other.index] = other.affinity[vote.index] = isSame ? 1 : affinityOf(model, vote.view, other.view);
      vote.nearness[other.index] = other.nearness[vote.index] = isSame
        ? 1
        : similarity(vote.view.sketch, other.view.sketch);
    }
  });
  return votes;
}

/** The best-scored of the votes that agree with this one. It is the one that would be accepted. */
export function bestOfGroup({ group }: Vote, votes: readonly Vote[]): Vote {
  let best: Vote | undefined;
  for (const vote of votes) if (vote.group === group && (!best || vote.score > best.score)) best = vote;
  return best!;
}
