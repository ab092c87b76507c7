import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createDiversity } from '@daa/diversity';
import { createEngine } from '@daa/engine';
import { loadPolicy, policyFrom, premiumOnlyFile } from '@daa/router';
import { ModelError } from '@daa/spec';
import { scriptedModel } from '@daa/spec/testing';
import { scratchFolder } from '@daa/test-support';
import { beforeAll, describe, expect, it } from 'vitest';
import { fitPolicies, prepareDataset } from '../src/index.ts';
import { kindEncoder, PREMIUM, range, recordMixedWork } from './mixed-work.ts';

const SUM = 'Simple: what is 123456 + 111111?';
const RIGHT = 'The answer is 234567.';

let file;
beforeAll(async () => {
  const dataset = await prepareDataset(recordMixedWork(300), { premium: PREMIUM, encoder: kindEncoder });
  [file] = await fitPolicies(dataset, range(0, 300), { seed: 1, costWeights: [0.15], ablation: 'no-ppo' });
});

function engineWith({ cheap = RIGHT, big = RIGHT, capabilities, ...options } = {}) {
  return createEngine({
    premium: scriptedModel(PREMIUM, big, { price: undefined }),
    economy: file.team.slice(1).map((name) => scriptedModel(name, cheap, { capabilities })),
    policy: { ...policyFrom(file), ladder: undefined },
    encoder: kindEncoder,
    diversity: createDiversity(),
    ...options,
  });
}

describe('a learned policy in service', () => {
  it('accepts cheap answers that agree', async () => {
    expect((await engineWith().step(SUM)).called).not.toContain(PREMIUM);
  });

  it.each([
    ['a call fails', { cheap: () => Promise.reject(new ModelError('down', { model: 'x', fault: 'server' })) }],
    ['answers are cut off', { cheap: { text: RIGHT, finishReason: 'length' } }],
    [
      'answers are of a kind that training never saw',
      { cheap: 'It depends on many things. We could go on. '.repeat(25_000) },
    ],
    ['the cheap models are masked', { capabilities: { contextTokens: 1 } }],
  ])('turns to the premium model when %s', async (_, settings) => {
    const { chosen, record } = await engineWith(settings).step(SUM);
    expect(chosen).toBe(PREMIUM);
    expect(record.decisions.map(({ reason }) => reason)).not.toContain('policy-failed');
  });

  it('puts a risk on what it accepts, and names its leader when it escalates', async () => {
    const decisions = [];
    const { decide, ...rest } = policyFrom(file);
    const policy = { ...rest, ladder: undefined, decide: (state) => decisions[decisions.push(decide(state)) - 1] };
    await engineWith({ policy }).step(SUM);
    expect(decisions.at(-1).risk).toBeGreaterThan(0);
    expect(decisions.at(-1).risk).toBeLessThan(0.1);
    let slip = 0;
    await engineWith({ policy, cheap: () => `The answer is ${234570 + slip++}.` }).step(SUM);
    expect(decisions.at(-1)).toMatchObject({ reason: 'doubt', likeliest: expect.any(Number) });
  });

  it("follows today's prices", async () => {
    const calledAt = async (factorOf) => {
      const [premium, ...economy] = file.team.map((name, place) => {
        const { inputTokens, outputTokens, costUsd } = file.meanCalls[place];
        const rate = (factorOf(name) * 1e6 * costUsd) / (inputTokens + outputTokens);
        return scriptedModel(name, RIGHT, { price: { input: rate, output: rate } });
      });
      return (await engineWith({ premium, economy }).step(SUM)).called;
    };
    const usual = await calledAt(() => 1);
    expect(usual).not.toContain(PREMIUM);
    expect(await calledAt(() => 7)).toEqual(usual);
    expect(await calledAt((name) => (name === PREMIUM ? 1 : 3000))).toEqual([PREMIUM]);
    expect(await calledAt((name) => (name === usual[0] ? 3000 : 1))).not.toContain(usual[0]);
  });

  it('is refused by an arbitrator with other parts', () => {
    expect(() => engineWith({ encoder: { ...kindEncoder, id: 'kinds-2' } })).toThrow(/"kinds-1".*"kinds-2"/);
    expect(() => engineWith({ diversity: createDiversity({ id: 'mine' }) })).toThrow(/diversity.*"mine"/);
    expect(() => engineWith({ economy: [scriptedModel('stranger', RIGHT)] })).toThrow(/needs .* in the pool/);
  });
});

describe('loadPolicy', () => {
  function load(value) {
    const path = join(scratchFolder(), 'policy.json');
    writeFileSync(path, JSON.stringify(value));
    return loadPolicy(path);
  }

  it('reads both kinds of file, with their pins and certificate', async () => {
    const certificate = { maxLoss: 0.02, confidence: 0.95, questions: 500, gradedBy: 'labels', maxDisagreement: 0.1 };
    expect(await load({ ...file, certificate })).toMatchObject({ name: 'learned', pins: file.pins, certificate });
    const policy = await load(premiumOnlyFile(PREMIUM));
    expect((await engineWith({ policy }).step(SUM)).called).toEqual([PREMIUM]);
  });

  it.each([
    [(copy) => delete copy.format, /policy\.json: format: .*not a file written by/],
    [(copy) => (copy.version = 3), /version: this release reads versions 1 and 2/],
    [(copy) => (copy.pins.features = 0), /pins\.features: .*version 0 .* version 2/],
    [(copy) => (copy.pins.premium = 'other'), /pins\.premium: expected "big", found "other"/],
    [(copy) => copy.pins.models.pop(), /pins\.models: expected/],
    [(copy) => delete copy.pins.encoder, /pins\.encoder: is missing/],
    [(copy) => copy.predictors.scorer.weights.pop(), /scorer\.weights\.length: expected \d+, found \d+/],
    [(copy) => (copy.predictors.belief[3] = null), /belief\[3\]: expected number/],
    [(copy) => (copy.start = 1), /start: there is no setting 1/],
    [(copy) => (copy.settings[0].plan = { kind: 'prompt-router', costWeight: 1, choices: [9] }), /no member 9/],
  ])('names what is wrong with a damaged file: %#', async (damage, message) => {
    const copy = structuredClone(file);
    damage(copy);
    await expect(load(copy)).rejects.toThrow(message);
  });
});
