import { pollVoters, scoreCascades, type Attempt, type Row } from '@daa/router/fit';
import { attemptOf, forEachCostWeight, PREMIUM, resultOf, scoreOfModel, type Baseline } from './router.ts';

/** The search is cubic in the number of voters, so a large pool offers only its most accurate. */
const MAX_VOTERS = 10;

const answersOf = ({ attempts }: Row): (Attempt | undefined)[] => attempts.map(([first]) => first);

/** The best of every team of one to three, unanimous or by majority, with every fall-back. */
export const agreementCascade: Baseline = ({ models }, training) => {
  const scores = models.map((_, model) => ({ model, ...scoreOfModel(training, model) }));
  const voters = scores
    .filter(({ costUsd }) => costUsd < scores[PREMIUM]!.costUsd)
    .sort((first, second) => second.accuracy - first.accuracy)
    .slice(0, MAX_VOTERS)
    .map(({ model }) => model);
  const cascades = scoreCascades(training.map(answersOf), voters, [...models.keys()]).map((cascade) => ({
    cascade,
    accuracy: cascade.correct / training.length,
    costUsd: cascade.costUsd / training.length,
  }));
  return forEachCostWeight(training, (choose) => {
    const { cascade } = choose(cascades);
    return (row) => {
      const { asked, agreed } = pollVoters(cascade, answersOf(row));
      const polled = cascade.voters.filter((_, turn) => asked & (1 << turn)).map((model) => attemptOf(row, model));
      const chosen = agreed ?? attemptOf(row, cascade.fallback);
      const calls = polled.includes(chosen) ? polled : [...polled, chosen];
      return resultOf(
        calls.map((attempt) => [attempt]),
        chosen,
        row.judgeCostUsd * Math.max(0, polled.length - 1),
      );
    };
  });
};
