import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { premiumOnlyFile } from '@daa/router';
import { scriptedModel } from '@daa/spec/testing';
import { scratchFolder } from '@daa/test-support';
import { expect, test } from 'vitest';
import { startGateway } from '../src/index.ts';
import { DEAR, pool, serve } from './harness.ts';

const vendorModel = (name, modelId) => ({ ...scriptedModel(name, '42', { price: DEAR }), modelId });

test.each([
  ['claude-opus-9', 'untrained'],
  ['claude-sonnet-9', 'untrained'],
  ['claude-haiku-9', 'small'],
  ['claude-haiku-exact', 'tiny'],
  ['big', 'big'],
  ['gpt-9-mini-2030', 'tiny'],
  ['gpt-mini', 'big'],
  ['(gpt', 'big'],
])('with patterns, %s leads to %s', async (model, expected) => {
  const { economy } = pool();
  const { ask } = await serve({
    premium: vendorModel('big', 'claude-opus-9'),
    economy: [...economy, vendorModel('claude-sonnet-9', 'claude-sonnet-9')],
    gateway: {
      aliases: {
        '*': 'big',
        'claude-*': 'daa',
        'claude-haiku-*': 'small',
        'claude-haiku-exact': 'tiny',
        'gpt-*-mini*': 'tiny',
      },
    },
  });
  const { headers } = await ask('Hi', { model });
  const mode = headers.get('x-daa-mode');
  expect(mode === 'pass-through' ? headers.get('x-daa-model') : mode).toBe(expected);
});

test('each route has its own pool, policy and bound, and patterns are not listed as models', async () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'careful.json'), JSON.stringify(premiumOnlyFile('big')));
  const models = pool('premium', 'first', 'second');
  const routes = { quick: { premium: 'small', economy: [] }, careful: { policy: 'careful.json', maxLoss: 0.005 } };
  const { ask, metric, openai } = await serve({
    ...models,
    folder,
    gateway: { routes, aliases: { 'fast-*': 'quick' } },
  });
  const served = async (model) => {
    const { headers } = await ask('Hi', { model });
    return [headers.get('x-daa-mode'), headers.get('x-daa-model')];
  };
  expect(await served('fast-1')).toEqual(['untrained', 'small']);
  expect(models.premium.requests).toEqual([]);
  expect(await served('careful')).toEqual(['policy', 'big']);
  expect([await metric('daa_max_loss{route="careful"'), await metric('daa_max_loss{route="daa"')]).toEqual([
    0.005, 0.02,
  ]);
  expect(await served('daa')).toEqual(['untrained', 'big']);
  expect((await openai.models.list()).data.map(({ id }) => id)).toEqual([
    'daa',
    'quick',
    'careful',
    'big',
    'small',
    'tiny',
  ]);
});

test.each([
  [{ quick: { premium: 'nobody' } }, /routes\.quick\.premium: "nobody" is not one of big, small, tiny/],
  [{ quick: { economy: ['nobody'] } }, /routes\.quick\.economy: "nobody"/],
  [{ small: {} }, /"small" is the name of an arbitrated model/],
  [{ daa: { policy: 'a.json' } }, /routes\.daa\.policy: belongs in/],
])('does not start with the routes %j', async (routes, message) => {
  await expect(startGateway({ ...pool(), port: 0, gateway: { routes } })).rejects.toThrow(message);
});
