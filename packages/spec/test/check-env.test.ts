import { expect, it } from 'vitest';
import { checkEnv } from '../src/testing/index.ts';

function coinEnv(change = () => ({})) {
  let random;
  return {
    featureCount: 1,
    actionCount: 2,
    reset(given) {
      random = given;
      return { features: Float32Array.of(random.next()) };
    },
    step: (action) => ({
      features: Float32Array.of(random.next()),
      reward: action,
      terminated: random.next() < 0.2,
      truncated: false,
      ...change(),
    }),
  };
}

it('passes a sound environment, even one that never ends', () => {
  expect(() => checkEnv(() => coinEnv())).not.toThrow();
  expect(() => checkEnv(() => coinEnv(() => ({ terminated: false })))).not.toThrow();
});

let calls = 0;

it.each([
  ['the reward is NaN', () => ({ reward: NaN })],
  ['2 features, but featureCount is 1', () => ({ features: new Float32Array(2) })],
  ['must be a Float32Array', () => ({ features: [1] })],
  ['a feature is not a finite number', () => ({ features: Float32Array.of(Infinity) })],
  ['a mask of 1', () => ({ mask: Uint8Array.of(1) })],
  ['the mask allows no action', () => ({ mask: Uint8Array.of(0, 0) })],
  ['must be booleans', () => ({ truncated: undefined })],
  ['must depend only on its actions', () => ({ reward: calls++ })],
])('names the fault: %s', (message, change) => {
  expect(() => checkEnv(() => coinEnv(change))).toThrow(message);
});

it('notices environments that share state', () => {
  const shared = coinEnv();
  expect(() => checkEnv(() => shared)).toThrow('a new environment each time');
  expect(() => checkEnv(() => ({ ...shared }))).toThrow('must not share state');
});
