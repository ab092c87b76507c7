import { dot, sigmoid } from '@daa/stats/maths';
import type { Forecast } from '../forecast/predict.ts';
import { bestOfGroup, type Poll, type Vote } from './votes.ts';

export const CORE_BELIEF_FEATURES = 10;

/**
 * For a logistic model of whether an answer is right, given the others. It is shared by every set of models asked.
 * Each other answer is an ally as far as its affinity goes, and a rival for the rest.
 */
export function beliefFeatures(vote: Vote, { votes, rejected, divergence }: Poll, forecast: Forecast): number[] {
  const teamSize = forecast.models.length;
  let allies = 0,
    ownSamples = 0,
    allyScore = 0,
    allyTrust = 0,
    agreed = 0,
    twins = 0;
  let rivals = 0,
    rivalTrust = 0,
    rivalAllies = 0,
    nearness = 0,
    disputed = 0;
  for (const other of votes) {
    if (other === vote) continue;
    const alike = vote.affinity[other.index]!;
    const unlike = 1 - alike;
    const trust = sigmoid(other.score);
    let support = 0;
    for (const third of votes)
      if (third !== other && third !== vote) support = Math.max(support, other.affinity[third.index]!);
    twins += Number(other.group === vote.group);
    agreed = Math.max(agreed, alike);
    allies += alike;
    ownSamples += alike * Number(other.model === vote.model);
    allyScore += alike * other.score;
    allyTrust += alike * trust;
    disputed = Math.max(disputed, unlike);
    rivals += unlike;
    rivalTrust += unlike * trust;
    rivalAllies += unlike * support;
    nearness += unlike * vote.nearness[other.index]!;
  }
  const meanNearness = nearness / Math.max(rivals, 1);
  const features = [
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
    Math.min(rivalAllies, 1),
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
    twins,
    Math.min(twins, 1),
    rejected,
    Math.min(rejected, 1),
    divergence,
  ];
  const start = features.length;
  for (let place = 0; place < 4 * teamSize; place++) features.push(0);
  features[start + vote.model] = 1;
  features[start + 3 * teamSize + vote.model] = vote.score;
  for (const other of votes) {
    if (other === vote) continue;
    features[start + teamSize + other.model]! += vote.affinity[other.index]!;
    features[start + 2 * teamSize + other.model]! += 1 - vote.affinity[other.index]!;
  }
  return features;
}

/** For an ablation in which no answer is compared with another. */
export const EMPTY_POLL: Poll = { votes: [], rejected: 0, divergence: 0 };

/** For each vote, the probability that its group's answer is right. */
export function beliefsOf(poll: Poll, forecast: Forecast, weights: readonly number[], compares: boolean): number[] {
  const { votes } = poll;
  const best = votes.map((vote) => bestOfGroup(vote, votes));
  const beliefs = votes.map((vote, place) =>
    vote === best[place] ? sigmoid(dot(weights, beliefFeatures(vote, compares ? poll : EMPTY_POLL, forecast))) : NaN,
  );
  return best.map((vote) => beliefs[votes.indexOf(vote)]!);
}

/** How many weights the model has. */
export function beliefSize(view: Vote['view'], forecast: Forecast): number {
  const vote = { index: 0, model: 0, group: 0, score: 0, view, affinity: [], nearness: [] };
  return beliefFeatures(vote, EMPTY_POLL, forecast).length;
}
