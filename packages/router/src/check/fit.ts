import { mean, plattScaling } from '@daa/stats';
import type { Attempt } from '../fit/dataset.ts';
import type { CheckModel } from './predict.ts';

export interface ScoredAttempt {
  attempt: Attempt;
  score: number;
}

/** Learns what a check catches and what a pass means. Undefined where no answer was checked. */
export function fitCheck(scored: readonly ScoredAttempt[], costUnit: number): CheckModel | undefined {
  const checked = scored.flatMap(({ attempt: { check, correct }, score }) =>
    check ? { ...check, correct, score } : [],
  );
  if (checked.length === 0) return undefined;
  function failureRate(ofRight: boolean): number {
    const list = checked.filter(({ correct }) => correct === ofRight);
    // One more answer, judged as it should be, keeps a verifier in use where the recording has no wrong answer.
    return (list.filter(({ passed }) => !passed).length + Number(!ofRight)) / (list.length + 1);
  }
  const passes = checked.filter(({ passed }) => passed);
  return {
    catches: failureRate(false),
    falseAlarms: failureRate(true),
    cost: mean(checked.map(({ costUsd }) => costUsd)) / costUnit,
    passed: plattScaling(passes.map(({ score, correct }) => ({ logit: score, label: Number(correct), weight: 1 }))),
  };
}
