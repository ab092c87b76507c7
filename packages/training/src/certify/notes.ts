import type { PolicyEstimate } from '@daa/router';
import { formatPercent } from '@daa/report';
import type { Certificate } from '@daa/spec';
import { savesEnough, type Performance } from './sequence.ts';

export interface Shortfall {
  premium: string;
  maxLoss: number;
  /** Whether any model could be cheaper than the premium one. */
  hasRival: boolean;
  /** Empty when there were too few questions to fit a policy. */
  performances: readonly Performance[];
  moreQuestions: number | undefined;
  counts: { rows: number; conversations: number };
}

function points(fraction: number): string {
  const amount = Number((fraction * 100).toFixed(2));
  return `${amount} ${amount === 1 ? 'point' : 'points'}`;
}

export function certifiedNote(premium: string, certificate: Certificate, premiumShare: number): string {
  const { maxLoss, confidence, questions, gradedBy } = certificate;
  const claim =
    gradedBy === 'labels'
      ? `loses at most ${points(maxLoss)} of accuracy against ${premium}`
      : `differs from ${premium} on at most ${formatPercent(maxLoss)} of questions`;
  const mix = ` To meet that bound it sends ${formatPercent(premiumShare, 0)} of steps straight to ${premium}; more questions may lower this.`;
  return (
    `Certified: at ${formatPercent(confidence, 0)} confidence the policy ${claim}, as tested on ${questions} questions ` +
    `that it was not fitted to. The bound assumes that future questions are drawn like these, and that the models ` +
    `do not change.${premiumShare > 0 ? mix : ''}`
  );
}

export function uncertifiedNote(premium: string, { lost, won, questions }: PolicyEstimate): string {
  return (
    `NOT CERTIFIED: the policy's loss against ${premium} is estimated at ${points(lost - won)}, from the ${questions} ` +
    'questions that it was fitted to and chosen by. It carries no bound, and the true loss may be larger.'
  );
}

export function noSavingNote(shortfall: Shortfall): string {
  const { rows, conversations } = shortfall.counts;
  const evidence =
    conversations < rows
      ? ` The steps of a conversation count as one question, and so do copies of a prompt, so these ${rows} rows count as ${conversations}.`
      : '';
  return `No saving could be shown, so the policy starts by always asking ${shortfall.premium}. ${causeOf(shortfall)}${evidence}`;
}

function causeOf({ maxLoss, hasRival, performances, moreQuestions }: Shortfall): string {
  if (!hasRival) return 'The recording has no model that could be cheaper.';
  if (performances.length === 0) {
    const remedy = moreQuestions === undefined ? '' : ` It would take about ${moreQuestions} more, at the least.`;
    return `There are too few different questions to fit a policy and test it.${remedy}`;
  }
  const lossOf = ({ worse, better, questions }: Performance): number => (worse - better) / questions;
  const [best] = performances
    .filter(({ costShare }) => savesEnough(costShare))
    .sort((first, second) => lossOf(first) - lossOf(second));
  if (!best)
    return 'No policy found was even 5% cheaper. More questions are unlikely to change that; better cheap models might.';
  const loss = lossOf(best);
  const seen =
    `The most accurate policy that saves cost ${formatPercent(best.costShare, 0)} as much, and ` +
    `${loss < 0 ? 'gained' : 'lost'} ${points(Math.abs(loss))} on ${best.questions} questions.`;
  return moreQuestions === undefined
    ? `${seen} More questions are unlikely to bring that within ${points(maxLoss)}; better cheap models or a wider bound might.`
    : `${seen} That leaves a loss of more than ${points(maxLoss)} possible. About ${moreQuestions} more questions would settle it.`;
}
