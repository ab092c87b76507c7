import { checkEncoder } from '@daa/spec/testing';
import { hasHub } from '@daa/test-support';
import { describe, expect, it } from 'vitest';
import { createEncoder } from '../src/index.ts';
import { miniLmEmbedder, miniLmEncoder } from '../src/minilm/index.ts';
import { dot } from '../src/vectors.ts';

it('keeps its id, which trained policies pin', () => {
  expect(miniLmEncoder().id).toBe('minilm-1-76cf54af');
});

it('names a model folder that is missing', async () => {
  await expect(miniLmEmbedder({ model: './absent' }).embed('Hello')).rejects.toThrow(/absent: no such model folder/);
});

describe.skipIf(!hasHub)('the real MiniLM', () => {
  const { embed } = miniLmEmbedder();

  it('embeds by meaning', async () => {
    const texts = ['How do I get my money back?', 'I would like a refund.', 'Jupiter has many moons.'];
    const [money, refund, moons] = await Promise.all(texts.map((text) => embed(text)));
    expect(money).toHaveLength(384);
    expect(dot(money, money)).toBeCloseTo(1, 5);
    expect(dot(money, refund)).toBeGreaterThan(dot(money, moons) + 0.3);
  });

  it('reads the end of a text that is too long for it', async () => {
    const filler = '1 2 3 '.repeat(200);
    expect(await embed(`${filler}refund`)).not.toEqual(await embed(`${filler}moons`));
  });

  it('meets the Encoder contract', () => checkEncoder(miniLmEncoder()));
});

it('has a quick form, in which the model reads only the task, unless the weights are trained ones of a user', async () => {
  const read = [];
  const embedder = { ...miniLmEmbedder(), embed: (text) => (read.push(text), new Float32Array(384).fill(0.05)) };
  const trace = { task: 'Now refund it.', steps: ['Find order 7.', 'It is lost.', 'Now refund it.'], context: '' };
  const { embedding, complexity } = await createEncoder({ embedder }).quick.encode(trace);
  expect([read, embedding.length]).toEqual([['Now refund it.'], 384]);
  expect(complexity).toBe((await createEncoder().encode(trace)).complexity);
  expect(createEncoder({ embedder, weights: { ...embedder.weights } }).quick).toBeUndefined();
});
