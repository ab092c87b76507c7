import { policyFrom, type LearnedPolicyFile, type PolicyEstimate } from '@daa/router';
import { policiesOf, premiumAttempt, replayRows, type Dataset, type Outcome } from '@daa/router/fit';
import type { Certificate } from '@daa/spec';
import { clopperPearson, clusteredCounts, CONFIDENCE, mean } from '@daa/stats';
import { mixIfGraded, type GradingAdvice } from './grading-advice.ts';
import { cheapestPassed, planSequence, testInSequence, type Performance, type TestedMix } from './sequence.ts';

export interface Trial {
  /** Of each setting, on the held-out conversations. */
  performances: Performance[];
  tests: TestedMix[];
  winner?: TestedMix & { certificate: Certificate };
  grading?: GradingAdvice;
}

/** What the fitting questions promise, counted as that many conversations. */
export function expectedPerformance({ lost, won, costUsd, premium }: PolicyEstimate, questions: number): Performance {
  return { questions, worse: lost * questions, better: won * questions, costShare: costUsd / premium.costUsd };
}

/** Replays every setting on conversations that it was not fitted to, and finds the cheapest that is within the bound. */
export async function certify(
  dataset: Dataset,
  file: LearnedPolicyFile,
  heldOut: readonly number[][],
  { maxLoss, fittedConversations }: { maxLoss: number; fittedConversations: number },
): Promise<Trial> {
  const rows = heldOut.flat();
  const sizes = heldOut.map((steps) => steps.length);
  const premium = rows.map((row) => premiumAttempt(dataset.rows[row]!));
  const policies = policiesOf({ router: file, plans: file.settings.map(({ plan }) => plan) });
  const outcomes = await dataset.replay.settle(() => policies.map((policy) => replayRows(dataset, policy, rows)));
  const costOf = (list: readonly Pick<Outcome, 'costUsd'>[]): number => mean(list.map(({ costUsd }) => costUsd));
  const performances = outcomes.map((list) => ({
    ...clusteredCounts(
      list.map(({ correct }) => correct),
      premium.map(({ correct }) => correct),
      sizes,
    ),
    costShare: costOf(list) / costOf(premium),
  }));
  const expected = file.settings.map(({ estimate }) => expectedPerformance(estimate, fittedConversations));
  const tests = testInSequence(planSequence(expected, maxLoss), performances, maxLoss);
  const passed = cheapestPassed(tests, performances);

  function certificateOf({ policy, premiumShare }: TestedMix): Certificate {
    const agreeing = outcomes[policy]!.map(({ agreesWithPremium }) => agreesWithPremium);
    const { worse, questions } = clusteredCounts(
      agreeing,
      rows.map(() => true),
      sizes,
    );
    // Any of the settings might have won, so they share the risk of this second bound.
    const { high } = clopperPearson(worse, questions, 1 - (1 - CONFIDENCE) / outcomes.length);
    return {
      maxLoss,
      confidence: CONFIDENCE,
      questions,
      gradedBy: dataset.gradedBy,
      maxDisagreement: (1 - premiumShare) * high,
    };
  }

  async function adviseGrading(): Promise<GradingAdvice | undefined> {
    const mix = mixIfGraded(performances, maxLoss);
    if (!mix) return undefined;
    const policy = policyFrom({ ...file, start: mix.policy });
    const all = await dataset.replay.settle(() => replayRows(dataset, policy, [...dataset.rows.keys()]));
    const ids = dataset.rows.filter((_, row) => !all[row]!.correct).map(({ question }) => question.id);
    return ids.length > 0
      ? { disagreements: ids.length, ids, assumedLosses: mix.assumedLosses, costShare: mix.costShare }
      : undefined;
  }

  return {
    performances,
    tests,
    winner: passed && { ...passed, certificate: certificateOf(passed) },
    grading: dataset.gradedBy === 'labels' ? undefined : await adviseGrading(),
  };
}
