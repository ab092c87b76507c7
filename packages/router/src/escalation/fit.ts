import { addExample, fitLogistic, mean, newRegression, solveRegression, type Example } from '@daa/stats';
import type { Tally } from '../belief/tally.ts';
import { INNER_FOLDS, type CrossFitted } from '../fit/cross-fitted.ts';
import { DRAWS_PER_QUESTION, type ScoredQuestion } from '../fit/scored-question.ts';
import { CORE_ESCALATION_FEATURES, costFeatures, escalationFeatures, type EscalationModel } from './predict.ts';

/** Learns when the premium model mends a wrong answer or spoils a right one, and what it then costs. */
export function fitEscalation(
  questions: readonly ScoredQuestion[],
  tallyAt: (question: number, asked: number) => Tally,
  costUnit: number,
): CrossFitted<EscalationModel> {
  const afterWrong: Example[] = [];
  const afterRight: Example[] = [];
  const costs = newRegression();
  questions.forEach(({ row, attempts, forecast, draws, fold }, index) => {
    const samples = row.attempts[0]!;
    const correct = mean(samples.map((sample) => Number(sample.correct)));
    const cost = mean(samples.map(({ costUsd }) => costUsd)) / costUnit;
    const expected = forecast.models[0]!.cost;
    for (const [asked, times] of [[0, 1] as const, ...draws]) {
      const tally = tallyAt(index, asked);
      const example = {
        features: escalationFeatures(tally, forecast),
        correct,
        fold,
        weight: times / DRAWS_PER_QUESTION,
      };
      (attempts[tally.leader]?.correct ? afterRight : afterWrong).push(example);
      addExample(costs, costFeatures(tally, forecast), cost / expected, times * expected);
    }
  });
  const size = afterWrong[0]!.features.length;
  const rescues = fitLogistic(afterWrong, size, CORE_ESCALATION_FEATURES, INNER_FOLDS);
  const confirms = fitLogistic(afterRight, size, CORE_ESCALATION_FEATURES, INNER_FOLDS);
  const cost = solveRegression(costs);
  return {
    all: { rescues: rescues.weights, confirms: confirms.weights, cost },
    without: rescues.without.map((weights, fold) => ({ rescues: weights, confirms: confirms.without[fold]!, cost })),
  };
}
