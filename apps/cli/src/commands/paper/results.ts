import { checkErrorGrowth, type ErrorGrowth, type Preset } from '@daa/sim';
import type { OnProgress } from '../../output.ts';
import { HEADLINE_COST_WEIGHTS, runHeadline, type HeadlineResults } from './headline.ts';
import { runPresetExperiments, TRAININGS_PER_PRESET, type PresetResults } from './preset-experiments.ts';
import { Study, STUDY_SIZES, type StudySize } from './study.ts';

export interface PaperResults extends StudySize {
  version: 1;
  seed: number;
  size: keyof typeof STUDY_SIZES;
  headline: HeadlineResults;
  presets: Record<Preset, PresetResults>;
  errorGrowth: ErrorGrowth[];
}

const TRAININGS = 2 * TRAININGS_PER_PRESET + HEADLINE_COST_WEIGHTS.length;
const GROWTH_COMPLEXITIES = [0.1, 0.5, 0.9];
/** Final errors have a long tail, and these episodes need no probe, so they can be many. */
const GROWTH_EPISODE_FACTOR = 10;

export async function runExperiments(
  seed: number,
  size: PaperResults['size'],
  onProgress: OnProgress,
): Promise<PaperResults> {
  let trained = 0;
  onProgress(trained, TRAININGS);
  const study = new Study(seed, STUDY_SIZES[size], () => onProgress(++trained, TRAININGS));
  const growthSample = { ...study.test, episodes: study.test.episodes * GROWTH_EPISODE_FACTOR };
  return {
    version: 1,
    seed,
    size,
    ...STUDY_SIZES[size],
    headline: await runHeadline(study),
    presets: {
      printed: await runPresetExperiments(study, 'printed'),
      tables: await runPresetExperiments(study, 'tables'),
    },
    errorGrowth: (['economy', 'hybrid', 'premium'] as const).flatMap((strategy) =>
      GROWTH_COMPLEXITIES.map((complexity) => checkErrorGrowth(strategy, complexity, growthSample)),
    ),
  };
}
