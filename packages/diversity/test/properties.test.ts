import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { createDiversity, jensenShannon, profileOf } from '../src/index.ts';

const diversity = createDiversity();
const read = (text, request?) => diversity.read({ text, toolCalls: [] }, request);
const seeded = { seed: 1, numRuns: 500 };

const FRAGMENTS = [
  ...['{', '}', '[', '(', '"', "'", '\\', ' ', '\n', ',', '0', '1,', 'a ', '**', '$', '`', '```\n', '\\"', '#'],
  ...['{"a":', '{"a":1}', '{"a":x}', '"answer":', '{"answer":"', '{"answer":1}', '<answer>', '<answer>1</answer>'],
  ...[
    '<think>',
    '\\boxed{',
    '\\boxed{1}',
    'The answer is ',
    'Answer: 1\n',
    'A) ',
    'So 5 kg. ',
    'SELECT ',
    'def f(',
    '"""',
    '/*',
    'A: <x>',
    '===START===',
    'how many ',
    'what is ',
  ],
];
const reply = fc.array(fc.oneof(fc.constantFrom(...FRAGMENTS), fc.string({ unit: 'binary', maxLength: 4 })));

describe('reading', () => {
  it('gives a reflexive and symmetric comparison on any text', () => {
    const property = fc.property(reply, reply, (firstParts, secondParts) => {
      const [first, second] = [read(firstParts.join('')), read(secondParts.join(''))];
      expect(diversity.compare(first, read(firstParts.join('')))).toBe('same');
      expect(diversity.compare(first, second)).toBe(diversity.compare(second, first));
    });
    fc.assert(property, seeded);
  });

  it('agrees on two numbers exactly when they are equal, however they are marked', () => {
    const marks = ['N', '{"answer": N}', '<answer>N</answer>', '\\boxed{N}', 'So the answer is N.'];
    const mark = fc.constantFrom(...marks);
    const property = fc.property(fc.bigInt(), fc.bigInt(-1n, 1n), mark, mark, (number, gap, first, second) => {
      const readings = [read(first.replace('N', `${number}`)), read(second.replace('N', `${number + gap}.0`))];
      expect(diversity.compare(...readings)).toBe(gap === 0n ? 'same' : 'different');
    });
    fc.assert(property, seeded);
  });

  // Quadratic work on a megabyte would run for many minutes, far past the test's time-out.
  it.each(FRAGMENTS)('finishes on a megabyte of %j', (fragment) => {
    const flood = fragment.repeat(2 ** 20 / fragment.length);
    const request = {
      messages: [{ role: 'user', content: `How many? Use \\boxed{}, "answer": or "Answer:". ${flood}` }],
    };
    for (const text of [`${flood}x`, `{"answer": "${flood}}`]) {
      const reading = read(text, request);
      expect(reading.key).not.toBe('');
      profileOf(diversity.signals, { reply: { text, toolCalls: [] }, reading, request });
    }
  });

  it('lets no arguments agree that are too deep to compare', () => {
    const call = { text: '', toolCalls: [{ name: 'f', arguments: JSON.parse('['.repeat(1e5) + ']'.repeat(1e5)) }] };
    expect(diversity.compare(diversity.read(call), diversity.read(call))).toBe('different');
  });
});

describe('divergence', () => {
  const divergence = (...texts) => diversity.divergence(texts.map((text) => read(text)));

  it('runs from 0 to ln(n) over answers', () => {
    expect(divergence()).toBe(0);
    expect(divergence('4', '4.0', 'four')).toBe(0);
    expect(divergence('1', '2', '3')).toBeCloseTo(Math.log(3));
    expect(divergence('1', '1', '3')).toBeCloseTo(0.6365, 4);
  });

  it('does not let a bare number join two units', () => {
    expect(divergence('5', '5 kg', '5 lb')).toBeCloseTo(Math.log(3));
  });

  it('matches a value worked out by hand', () => {
    const expected = 0.5 * Math.log(4 / 3) + 0.25 * Math.log(2 / 3) + 0.25 * Math.log(2);
    expect(
      jensenShannon([
        [1, 0],
        [3, 3],
      ]),
    ).toBeCloseTo(expected, 12);
  });

  it('is symmetric and bounded over distributions', () => {
    const counts = fc.array(fc.nat(9), { minLength: 4, maxLength: 4 }).filter((values) => values.some(Boolean));
    const property = fc.property(fc.array(counts, { minLength: 1 }), (distributions) => {
      const value = jensenShannon(distributions);
      expect(value).toBeLessThanOrEqual(Math.log(distributions.length) + 1e-12);
      expect(jensenShannon(distributions.toReversed())).toBeCloseTo(value, 12);
      expect(jensenShannon([distributions[0], distributions[0]])).toBeCloseTo(0, 12);
    });
    fc.assert(property, seeded);
  });

  it('names a malformed distribution', () => {
    expect(() => jensenShannon([[1, 1], [1]])).toThrow('distributions[1]: has 1 outcomes');
    expect(() => jensenShannon([[1, -1]])).toThrow('distributions[0]');
  });
});
