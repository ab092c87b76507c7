import type { Forecast } from './forecast.ts';
import { dot, logit, sigmoid } from './maths.ts';
import type { AnswerView } from './observe.ts';
import { similarity } from './sketch.ts';

/** An answer as evidence about the others. */
export interface Vote {
  /** The model's place in the team, where the premium model is 0. */
  model: number;
  group: number;
  /** The log-odds that the answer is right, judged alone. */
  score: number;
  view: AnswerView;
}

/** How many features, at the start of each list, are always worth their weights. The rest are shrunk harder. */
export const CORE_SCORE_FEATURES = 4;
export const CORE_BELIEF_FEATURES = 10;

/** For a logistic model of whether an answer is right, judged alone. */
export function scoreFeatures(view: AnswerView, model: number, forecast: Forecast): number[] {
  const { correct, logLength } = forecast.models[model]!;
  const excessLength = view.logLength - logLength;
  const features = [1, logit(correct), forecast.ease, excessLength, Math.abs(excessLength), ...view.features];
  for (let other = 0; other < forecast.models.length; other++) features.push(Number(other === model));
  return features;
}

/** For a logistic model of whether an answer is right, given the others. It is shared by every set of models asked. */
export function beliefFeatures(vote: Vote, votes: readonly Vote[], forecast: Forecast): number[] {
  const teamSize = forecast.models.length;
  const byModel = new Array<number>(4 * teamSize).fill(0);
  byModel[vote.model] = 1;
  byModel[3 * teamSize + vote.model] = vote.score;
  let [allies, ownSamples, allyScore, allyTrust] = [0, 0, 0, 0];
  let [rivals, rivalTrust, rivalAllies, nearness] = [0, 0, 0, 0];
  for (const other of votes) {
    if (other === vote) continue;
    if (other.group === vote.group) {
      allies++;
      ownSamples += Number(other.model === vote.model);
      allyScore += other.score;
      allyTrust += sigmoid(other.score);
      byModel[teamSize + other.model]!++;
    } else {
      rivals++;
      rivalTrust += sigmoid(other.score);
      rivalAllies += Number(votes.some((third) => third !== other && third.group === other.group));
      nearness += similarity(vote.view.sketch, other.view.sketch);
      byModel[2 * teamSize + other.model]!++;
    }
  }
  const agreed = Number(allies > 0);
  const disputed = Number(rivals > 0);
  const meanNearness = nearness / Math.max(rivals, 1);
  return [
    1,
    vote.score,
    agreed,
    allies,
    disputed,
    rivals,
    rivalTrust,
    rivalAllies,
    allyScore / (allies + 1),
    agreed * vote.score,
    disputed * vote.score,
    agreed * disputed,
    allyTrust,
    ownSamples,
    Number(rivalAllies > 0),
    meanNearness,
    nearness,
    meanNearness * rivalTrust,
    meanNearness * vote.score,
    Math.abs(vote.score),
    agreed * (vote.view.logValueLength - 1),
    agreed * vote.view.declined,
    forecast.ease,
    agreed * forecast.easeIfAgreed,
    agreed * forecast.agreeing,
    allies * forecast.agreeing,
    agreed * forecast.ease,
    disputed * forecast.easeIfDisputed,
    rivals * forecast.easeIfDisputed,
    disputed * forecast.agreeing,
    disputed * forecast.ease,
    ...byModel,
  ];
}

/** The best-scored of the votes that agree with this one. It is the one that would be accepted. */
export function spokesmanOf({ group }: Vote, votes: readonly Vote[]): Vote {
  let best: Vote | undefined;
  for (const vote of votes) if (vote.group === group && (!best || vote.score > best.score)) best = vote;
  return best!;
}

/** For each vote, the probability that its group's answer is right. */
export function beliefsOf(
  votes: readonly Vote[],
  forecast: Forecast,
  believer: readonly number[],
  compares: boolean,
): number[] {
  const spokesmen = votes.map((vote) => spokesmanOf(vote, votes));
  const beliefs = votes.map((vote, index) =>
    vote === spokesmen[index] ? sigmoid(dot(believer, beliefFeatures(vote, compares ? votes : [], forecast))) : NaN,
  );
  return spokesmen.map((spokesman) => beliefs[votes.indexOf(spokesman)]!);
}
