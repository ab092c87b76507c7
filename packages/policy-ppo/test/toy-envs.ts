import type { Env } from '@daa/spec';

const CHOICES = 3;

/** Each step shows a cue, and pays 1 for the action that matches it. */
export function matchTheCue(steps = 5): Env {
  let random;
  let cue = 0;
  let taken = 0;
  const observe = () => {
    cue = random.integer(CHOICES);
    return { features: new Float32Array(CHOICES).fill(1, cue, cue + 1) };
  };
  return {
    featureCount: CHOICES,
    actionCount: CHOICES,
    reset(given) {
      [random, taken] = [given, 0];
      return observe();
    },
    step(action) {
      const reward = action === cue ? 1 : 0;
      return { ...observe(), reward, terminated: ++taken === steps, truncated: false };
    },
  };
}

/** Action 0 takes 0.2 and ends the episode. Action 1 walks on, and pays 1 only after four in a row. */
export function corridor(): Env {
  let position = 0;
  const observe = () => ({ features: Float32Array.of(position / 4, 1) });
  return {
    featureCount: 2,
    actionCount: 2,
    reset() {
      position = 0;
      return observe();
    },
    step(action) {
      position += action;
      const reward = action === 0 ? 0.2 : position === 4 ? 1 : 0;
      return { ...observe(), reward, terminated: reward > 0, truncated: false };
    },
  };
}

/** Higher actions pay more, but one is masked at random, and the features do not say which. Taking it throws. */
export function maskedPrizes(): Env {
  let mask = new Uint8Array();
  const features = Float32Array.of(1);
  return {
    featureCount: 1,
    actionCount: CHOICES,
    reset(random) {
      mask = new Uint8Array(CHOICES).fill(1);
      mask[random.integer(CHOICES)] = 0;
      return { features, mask };
    },
    step(action) {
      if (!mask[action]) throw new Error('A masked action was taken.');
      return { features, mask: new Uint8Array(CHOICES), reward: action, terminated: true, truncated: false };
    },
  };
}

/** Pays 1 a step in its only state, and stops after each step in the given way. */
export function treadmill(ending: 'terminated' | 'truncated'): Env {
  const features = Float32Array.of(1);
  return {
    featureCount: 1,
    actionCount: 2,
    reset: () => ({ features }),
    step: () => ({ features, reward: 1, terminated: false, truncated: false, [ending]: true }),
  };
}
