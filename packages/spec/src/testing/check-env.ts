import assert from 'node:assert/strict';
import type { Env, EnvObservation } from '../env.ts';
import { createRandom } from '../random.ts';

const EPISODES = 20;
/** An episode that runs longer is left unfinished, which is no fault. */
const MAX_STEPS = 1000;

/** Throws an `AssertionError` that names the first rule the environment breaks. It works in any test runner. */
export function checkEnv(createEnv: () => Env): void {
  const env = createEnv();
  for (const count of ['featureCount', 'actionCount'] as const) {
    assert.ok(Number.isInteger(env[count]) && env[count] > 0, `${count} must be a whole number above 0`);
  }
  const [twin, neighbour] = [createEnv(), createEnv()];
  assert.ok(twin !== env, 'createEnv must return a new environment each time');

  const seeds = Array.from({ length: EPISODES }, (_, seed) => seed);
  const episodes = seeds.map((seed) => [...play(env, seed)]);
  for (const seed of seeds.toReversed()) {
    const message = 'an episode must depend only on its actions and on the generator passed to reset';
    assert.deepEqual([...play(twin, seed)], episodes[seed], message);
  }
  for (const seed of seeds) {
    const alongside = play(neighbour, seed + 1);
    const moments: unknown[] = [];
    for (const moment of play(twin, seed)) {
      moments.push(moment);
      alongside.next();
    }
    assert.deepEqual(moments, episodes[seed], 'environments must not share state');
  }
}

/** Takes random allowed actions, checks each moment, and yields a copy of what a policy can see of it. */
function* play(env: Env, seed: number): Generator<unknown> {
  const random = createRandom(seed);
  let observation = env.reset(random.fork());
  yield copyOf(env, observation, 'reset');
  for (let step = 1; step <= MAX_STEPS; step++) {
    const { mask } = observation;
    const allowed = Array.from({ length: env.actionCount }, (_, action) => action).filter(
      (action) => mask?.[action] ?? 1,
    );
    assert.ok(allowed.length > 0, `step ${step}: the mask allows no action, though the episode has not ended`);

    const result = env.step(allowed[random.integer(allowed.length)]!);
    const { reward, terminated, truncated } = result;
    assert.ok(Number.isFinite(reward), `step ${step}: the reward is ${reward}, not a finite number`);
    assert.ok(
      typeof terminated === 'boolean' && typeof truncated === 'boolean',
      `step ${step}: terminated and truncated must be booleans`,
    );
    yield { ...copyOf(env, result, `step ${step}`), reward, terminated, truncated };
    if (terminated || truncated) return;
    observation = result;
  }
}

function copyOf({ featureCount, actionCount }: Env, { features, mask }: EnvObservation, place: string): EnvObservation {
  assert.ok(features instanceof Float32Array, `${place}: features must be a Float32Array`);
  assert.ok(
    features.length === featureCount,
    `${place}: ${features.length} features, but featureCount is ${featureCount}`,
  );
  assert.ok(features.every(Number.isFinite), `${place}: a feature is not a finite number`);
  if (mask) {
    assert.ok(mask.length === actionCount, `${place}: a mask of ${mask.length}, but actionCount is ${actionCount}`);
    assert.ok(
      mask.every((flag) => flag === 0 || flag === 1),
      `${place}: the mask must hold only 0 and 1`,
    );
  }
  return { features: features.slice(), mask: mask?.slice() };
}
