import { createNetwork, type Env } from '@daa/policy-ppo';
import { trainPpo } from '@daa/policy-ppo/train';

/** Shows a number, and pays for saying whether it is above a half. */
function createEnv(): Env {
  const features = new Float32Array(1);
  return {
    featureCount: 1,
    actionCount: 2,
    reset: (random) => ({ features: features.fill(random.next()) }),
    step: (action) => ({ features, reward: action === Math.round(features[0]!) ? 1 : 0, terminated: true, truncated: false }),
  };
}

const { weights } = await trainPpo({ createEnv, seed: 1, totalSteps: 20_000 });
console.log(createNetwork(weights).act([0.9])); // 1
