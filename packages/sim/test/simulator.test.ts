import { checkEnv } from '@daa/spec/testing';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { recoveredError } from '../src/dynamics.ts';
import { Episode } from '../src/episode.ts';
import { ACTIONS, BASELINES, createRandom, createSimEnv, DOMAINS, evaluatePolicy, simulate } from '../src/index.ts';
import { probeDivergence } from '../src/probe.ts';
import { resolveSettings } from '../src/settings.ts';

const MEDIUM = { ...DOMAINS.plancraft, complexityRange: [0.5, 0.5] };
const complexities = fc.double({ min: 0.01, max: 0.99, noNaN: true });
const errors = fc.double({ min: 0, max: 20_000, noNaN: true });

function episodeAt(error, options = {}) {
  return Object.assign(new Episode(resolveSettings({ domain: MEDIUM, ...options }), createRandom(1)), { error });
}

describe('a step', () => {
  it.each([
    [1, 0],
    [0.65, 0.05],
    [2.5, 0.7],
  ])('of verification takes an error of %d to %d', (before, after) => {
    expect(episodeAt(before).advance(ACTIONS.verify).error).toBeCloseTo(after, 10);
  });

  it('of economy amplifies the error, and is rewarded by the formula', () => {
    const { error, injectedError, cost, reward } = episodeAt(1).advance(ACTIONS.economy);
    expect(error - injectedError).toBeCloseTo(1.36, 10);
    expect(cost).toBe(0.5);
    expect(reward).toBeCloseTo(Math.exp(-error) - 0.1 * Math.exp(error / 2) + Math.LN2 / 2, 10);
  });

  it('has a finite reward at any error', () => {
    expect(episodeAt(10_000).advance(ACTIONS.economy).reward).toBeCloseTo(-0.1 * Math.exp(5) + Math.LN2 / 2, 10);
  });

  it('never gains error by a retry', () => {
    const property = fc.property(errors, complexities, (error, complexity) => {
      const after = recoveredError(error, complexity);
      return after >= 0 && after <= error;
    });
    fc.assert(property, { seed: 1 });
  });

  it('is a verification when the divergence passes verifyAbove', () => {
    expect(episodeAt(5, { verifyAbove: 0.3 }).advance(ACTIONS.economy)).toMatchObject({
      action: ACTIONS.verify,
      cost: 10,
    });
    expect(episodeAt(5, { verifyAbove: 2 }).advance(ACTIONS.economy).action).toBe(ACTIONS.economy);
  });
});

describe('the state', () => {
  it("gives the complexity back by the paper's formula", () => {
    const episode = new Episode(resolveSettings({}), createRandom(7));
    const norm = Math.hypot(...episode.features().subarray(0, 64));
    expect(1 / (1 + Math.exp(3 - norm))).toBeCloseTo(episode.complexity, 5);
  });

  it('holds the true error only in the paper mode', () => {
    const [paper, deployable] = [episodeAt(0.7), episodeAt(0.7, { state: 'deployable' })];
    expect(deployable.features()[64]).toBeCloseTo(1 - 4 * deployable.divergence(), 5);
    expect(paper.features()[64]).toBeCloseTo(deployable.features()[64] - 0.7, 5);
  });

  it('has a divergence from 0 to ln 3', () => {
    const property = fc.property(complexities, errors, fc.nat(), (complexity, error, seed) => {
      const divergence = probeDivergence(complexity, error, createRandom(seed));
      return divergence >= 0 && divergence <= Math.log(3) + 1e-12;
    });
    fc.assert(property, { seed: 1 });
  });
});

describe('an ablation', () => {
  const sample = { episodes: 50, seed: 1 };

  it('of diversity leaves the deployable state blind to the error', () => {
    const options = { without: 'diversity', state: 'deployable' };
    expect(episodeAt(3, options).features()).toEqual(episodeAt(0, options).features());
  });

  it('of retry bills a verification, and runs it as economy', () => {
    const verifying = evaluatePolicy(BASELINES.alwaysVerify, { without: 'retry' }, sample);
    expect(verifying).toMatchObject({ accuracy: evaluatePolicy(BASELINES.economy, {}, sample).accuracy, cost: 200 });
  });

  it('of the encoder changes the encoding, and not the task', () => {
    const [full, ablated] = [{}, { without: 'encoder' }].map(
      (options) => new Episode(resolveSettings(options), createRandom(1)),
    );
    expect(ablated.complexity).toBe(full.complexity);
    expect(ablated.features()[0]).not.toBe(full.features()[0]);
  });
});

it('gives policies the same luck, whether or not they probe', () => {
  const probing = (view) => (view.features(), ACTIONS.economy);
  expect(simulate(probing, {}, { episodes: 20, seed: 4 })).toEqual(
    simulate(BASELINES.economy, {}, { episodes: 20, seed: 4 }),
  );
});

describe('the environment', () => {
  it.each([{}, { preset: 'tables', state: 'deployable', domain: 'finance' }])(
    'meets the contract with %o',
    (options) => {
      expect(() => checkEnv(() => createSimEnv(options))).not.toThrow();
    },
  );

  it('terminates after 20 steps, and does not reset itself', () => {
    const env = createSimEnv();
    expect(() => env.step(0)).toThrow('Call reset');
    env.reset(createRandom(1));
    expect(() => env.step(4)).toThrow('no action 4');
    expect(Array.from({ length: 20 }, () => env.step(0).terminated).indexOf(true)).toBe(19);
    expect(() => env.step(0)).toThrow('over');
  });

  it.each([
    [{ preset: 'table' }, 'preset'],
    [{ costWeight: -1 }, 'costWeight'],
    [{ lambda: 1 }, 'lambda'],
    [{ domain: { ...MEDIUM, complexityRange: [0.9, 0.1] } }, 'complexityRange'],
  ])('refuses %o', (options, field) => expect(() => createSimEnv(options)).toThrow(field));
});
