import { tTest, type TTest } from '@daa/stats';
import type { EpisodeOutcome } from '../evaluate.ts';

/** Student's paired test of two policies that were simulated with one seed. */
export function pairedTTest(
  first: readonly EpisodeOutcome[],
  second: readonly EpisodeOutcome[],
  figure: keyof EpisodeOutcome,
): TTest {
  return tTest(first.map((outcome, index) => outcome[figure] - second[index]![figure]));
}
