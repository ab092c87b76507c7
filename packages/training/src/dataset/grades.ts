import { formatPercent } from '@daa/report';
import { premiumAttempt, type Dataset } from '@daa/router/fit';
import type { Candidate, RecordedSample } from '@daa/spec';
import { mean } from '@daa/stats';

/**
 * Grades one question's answers, the premium model's first. An answer without a label takes that of one which is the
 * same. Failing that the premium answer counts as right and any other as wrong, so a missing label never hides a loss.
 */
export function gradesOf(
  samples: readonly RecordedSample[],
  candidates: readonly Candidate[],
): { correct: boolean; isGuessed: boolean }[] {
  return samples.map(({ correct }, index) => {
    const { group } = candidates[index]!;
    const twin = samples.find(
      (other, place) => other.correct !== undefined && group >= 0 && candidates[place]!.group === group,
    );
    const label = correct ?? twin?.correct;
    return { correct: label ?? (index === 0 || group === 0), isGuessed: label === undefined };
  });
}

/** Above this share of unusable answers, the premium model was not given a fair run. */
const MAX_FAULTY = 0.1;
/** Any policy stays within two points of a model that is hardly ever right. */
const LEAST_ACCURACY = 0.1;
/** Of the best other model's accuracy. */
const LEAST_RELATIVE_ACCURACY = 0.5;
const MAX_CONTRADICTED = 0.1;
const MIN_ANSWERS = 20;
const PLAIN_VALUE = /^(?:-?[\d.,]+|[A-Z]|yes|no|true|false)$/i;

/** Why the recording's grades cannot be believed, and the likely cause. Undefined when they look sound. */
export function gradingFault({ rows, premium, models, gradedBy }: Dataset): string | undefined {
  const shareOf = (holds: (row: (typeof rows)[number]) => boolean): number =>
    mean(rows.map((row) => Number(holds(row))));
  const faulty = (fault: Candidate['fault']): number => shareOf((row) => premiumAttempt(row).candidate.fault === fault);
  if (faulty('cut-off') > MAX_FAULTY)
    return `${formatPercent(faulty('cut-off'), 0)} of ${premium}'s answers were cut off. The output limit is probably too low: record again with a higher --max-tokens.`;
  const unusable = faulty('cut-off') + faulty('empty') + faulty('unreadable');
  if (unusable > MAX_FAULTY)
    return `${formatPercent(unusable, 0)} of ${premium}'s answers are empty or unreadable. It may have spent its --max-tokens on reasoning, or your extractor may fail on them.`;
  if (gradedBy !== 'labels') return undefined;

  const accuracy = shareOf((row) => premiumAttempt(row).correct);
  const best = Math.max(
    ...models.map((_, model) => {
      const attempts = rows.flatMap((row) => row.attempts[model]!.slice(0, 1));
      return attempts.length < MIN_ANSWERS ? 0 : mean(attempts.map(({ correct }) => Number(correct)));
    }),
  );
  if (best < LEAST_ACCURACY && accuracy < LEAST_ACCURACY)
    return `Nearly every answer is graded wrong: ${premium} is right on ${formatPercent(accuracy, 0)} of the questions. The expected answers are probably in the wrong column or form, or the grader cannot find the answer in a reply.`;
  if (accuracy < LEAST_RELATIVE_ACCURACY * best)
    return `${premium} is graded right on ${formatPercent(accuracy, 0)} of the questions, and another model on ${formatPercent(best, 0)}. The grader probably cannot read ${premium}'s replies, or --premium names the wrong model.`;

  const isAllRight = rows.every(({ attempts }) => attempts.flat().every(({ correct, view }) => correct || !view));
  const contradicted = shareOf(({ attempts }) => {
    const plain = attempts.flat().filter(({ view, candidate }) => view && PLAIN_VALUE.test(candidate.reading.value));
    return plain.some(({ group }) => group !== plain[0]!.group);
  });
  return isAllRight && contradicted > MAX_CONTRADICTED
    ? `Every answer is graded right, though the models contradict each other on ${formatPercent(contradicted, 0)} of the questions. The grader probably accepts anything.`
    : undefined;
}
