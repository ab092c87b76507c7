import { checkEncoder } from '@daa/spec/testing';
import { hasHub } from '@daa/test-support';
import { describe, expect, it } from 'vitest';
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
