import { fitLogistic, type Example } from '@daa/stats';
import { blankView } from '../features/observe.ts';
import { INNER_FOLDS, type CrossFitted } from '../fit/cross-fitted.ts';
import { DRAWS_PER_QUESTION, type ScoredQuestion } from '../fit/scored-question.ts';
import { beliefFeatures, beliefSize, CORE_BELIEF_FEATURES, EMPTY_POLL } from './predict.ts';
import { bestOfGroup } from './votes.ts';

/** The draws of a question repeat each other, so together they count as this many examples. */
const WEIGHT_PER_QUESTION = 2;

/** Learns how likely a group's answer is to be right, given who else gave it and who gave another. */
export function fitBelief(questions: readonly ScoredQuestion[], comparesAnswers: boolean): CrossFitted<number[]> {
  const examples: Example[] = [];
  for (const { attempts, forecast, polls, draws, fold } of questions) {
    for (const [asked, times] of draws) {
      const poll = polls[asked]!;
      const weight = (times * WEIGHT_PER_QUESTION) / DRAWS_PER_QUESTION;
      for (const vote of poll.votes) {
        if (bestOfGroup(vote, poll.votes) !== vote) continue;
        const features = beliefFeatures(vote, comparesAnswers ? poll : EMPTY_POLL, forecast);
        examples.push({ features, correct: Number(attempts[vote.index]!.correct), fold, weight });
      }
    }
  }
  const size = beliefSize(blankView(), questions[0]!.forecast);
  const { weights, without } = fitLogistic(examples, size, CORE_BELIEF_FEATURES, INNER_FOLDS);
  return { all: weights, without };
}
