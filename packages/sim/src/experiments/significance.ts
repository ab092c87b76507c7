// @ts-expect-error: jstat ships no types.
import untyped from 'jstat';
import { mean } from 'simple-statistics';
import { standardError, type EpisodeOutcome } from '../evaluate.ts';

const { studentt } = untyped as { studentt: { cdf: (value: number, degreesOfFreedom: number) => number } };

export interface TTest {
  /** The mean of the first policy's figure less the second's. */
  difference: number;
  t: number;
  /** Two-tailed. */
  p: number;
}

/** Student's paired test of two policies that were simulated with one seed. */
export function pairedTTest(
  first: readonly EpisodeOutcome[],
  second: readonly EpisodeOutcome[],
  figure: keyof EpisodeOutcome,
): TTest {
  const differences = first.map((outcome, index) => outcome[figure] - second[index]![figure]);
  const difference = mean(differences);
  const t = difference === 0 ? 0 : difference / standardError(differences);
  return { difference, t, p: Number.isFinite(t) ? 2 * studentt.cdf(-Math.abs(t), differences.length - 1) : 0 };
}
