import { fitLogistic, type Example, type Folds } from '@daa/stats';
import type { CrossFitted } from '../fit/cross-fitted.ts';
import type { Attempt } from '../fit/dataset.ts';
import { NO_AFFINITY, pairFeatures, type AffinityModel } from './predict.ts';

/** Learns what likeness is worth, from the pairs of differing answers in which one at least is right. */
export function fitAffinity(
  answers: readonly (readonly (Attempt | undefined)[])[],
  folds: Folds,
): CrossFitted<AffinityModel> {
  const examples: Example[] = [];
  let signals: string[] | undefined;
  answers.forEach((attempts, row) =>
    attempts.forEach((first, place) => {
      for (const second of attempts.slice(0, place)) {
        if (!first?.view || !second?.view || first.group === second.group) continue;
        const right = Number(first.correct) + Number(second.correct);
        if (right === 0) continue;
        signals ??= first.view.signals.map(({ name }) => name);
        const features = pairFeatures(first.view, second.view);
        examples.push({ features, correct: right - 1, fold: folds.of[row]!, weight: right / attempts.length });
      }
    }),
  );
  if (!signals) return { all: NO_AFFINITY, without: new Array<AffinityModel>(folds.count).fill(NO_AFFINITY) };
  const { weights, without } = fitLogistic(examples, examples[0]!.features.length, 1, folds.count);
  const modelOf = (weights: number[]): AffinityModel => ({ signals: signals!, weights });
  return { all: modelOf(weights), without: without.map(modelOf) };
}
