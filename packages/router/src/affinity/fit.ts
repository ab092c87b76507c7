import { fitLogistic, type Example, type Folds } from '@daa/stats';
import { blankView } from '../features/observe.ts';
import type { CrossFitted } from '../fit/cross-fitted.ts';
import type { Attempt } from '../fit/dataset.ts';
import { affinityFeatures, CORE_AFFINITY_FEATURES } from './predict.ts';

/** Learns what likeness is worth, from the pairs of differing answers in which one at least is right. */
export function fitAffinity(
  answers: readonly (readonly (Attempt | undefined)[])[],
  folds: Folds,
): CrossFitted<number[]> {
  const examples: Example[] = [];
  answers.forEach((attempts, row) =>
    attempts.forEach((first, place) => {
      for (const second of attempts.slice(0, place)) {
        if (!first?.view || !second?.view || first.group === second.group) continue;
        const right = Number(first.correct) + Number(second.correct);
        if (right === 0) continue;
        const features = affinityFeatures(first.view, second.view);
        examples.push({ features, correct: right - 1, fold: folds.of[row]!, weight: right / attempts.length });
      }
    }),
  );
  const size = affinityFeatures(blankView(), blankView()).length;
  const { weights, without } = fitLogistic(examples, size, CORE_AFFINITY_FEATURES, folds.count);
  return { all: weights, without };
}
