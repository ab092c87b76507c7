import { COST_WEIGHTS } from '@daa/router/fit';
import { attemptOf, forEachCostWeight, scoreOfModel, type Baseline } from './router.ts';

/** Each model alone; their random mixes are the lines between them. A large pool gives its best for each cost weight. */
export const singleModel: Baseline = ({ models }, training) => {
  if (models.length <= COST_WEIGHTS.length) {
    return models.map((label, model) => ({ label, route: (row) => attemptOf(row, model) }));
  }
  const options = models.map((_, model) => ({ model, ...scoreOfModel(training, model) }));
  return forEachCostWeight(training, (choose) => {
    const { model } = choose(options);
    return (row) => attemptOf(row, model);
  });
};

/** Reads the labels and pays for one call a question. No real method can do that, so it marks the ceiling. */
export const oracle: Baseline = (_dataset, training) =>
  forEachCostWeight(training, (choose) => (row) => {
    const attempts = row.attempts.flatMap((samples) => samples.slice(0, 1));
    return choose(attempts.map((attempt) => ({ ...attempt, accuracy: Number(attempt.correct) })));
  });
