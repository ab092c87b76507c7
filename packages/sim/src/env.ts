import { PAPER_STATE_SIZE, type Env } from '@daa/spec';
import { Episode, type SimStep } from './episode.ts';
import { ACTION_COUNT, EPISODE_STEPS, resolveSettings, type SimOptions } from './settings.ts';

/** The paper's simulator as an environment for reinforcement learning. */
export function createSimEnv(options: SimOptions = {}): Env<SimStep> {
  const settings = resolveSettings(options);
  let episode: Episode | undefined;
  return {
    featureCount: PAPER_STATE_SIZE,
    actionCount: ACTION_COUNT,
    reset(random) {
      episode = new Episode(settings, random);
      return { features: episode.features() };
    },
    step(action) {
      if (!episode) throw new RangeError('Call reset before step.');
      const info = episode.advance(action);
      const terminated = episode.step === EPISODE_STEPS;
      return { features: episode.features(), reward: info.reward, terminated, truncated: false, info };
    },
  };
}
