import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { createDiversity, gradedDivergence, likeness, profileOf, signalsOf } from '../src/index.ts';

function likenessOf(first, second, prompt = 'Help.', diversity = createDiversity()) {
  const request = { messages: [{ role: 'user', content: prompt }] };
  const signals = signalsOf(diversity);
  const [a, b] = [first, second].map((given) => {
    const reply = typeof given === 'string' ? { text: given, toolCalls: [] } : { text: '', toolCalls: given };
    return profileOf(signals, { reply, reading: diversity.read(reply, request), request });
  });
  return Object.fromEntries(likeness(signals, a, b).map((value, index) => [signals[index].name, value]));
}

describe('likeness', () => {
  it('finds an equal final answer among other words', () => {
    const prompt = 'How much does she make?';
    expect(likenessOf('She sells 9 eggs at $2. So she makes $18 a day.', 'The answer is 18', prompt).finalAnswer).toBe(
      1,
    );
    expect(likenessOf('She sells 9 eggs at $2. So she makes $18 a day.', '9', prompt).finalAnswer).toBe(0);
  });

  it('finds a boxed answer in sentences that differ', () => {
    const prompt = 'Count the seatings. Use \\boxed{}.';
    expect(likenessOf('We find $\\boxed{n!}$ ways.', 'That leaves \\boxed{n!} in all.', prompt).finalAnswer).toBe(1);
  });

  it("does not count the question's own words", () => {
    const prompt = 'who wrote the novel emma';
    expect(likenessOf('Jane Austen wrote the novel Emma.', 'Jane Austen', prompt).newWords).toBe(1);
    expect(likenessOf('Austen wrote the novel Emma.', 'Eliot wrote the novel Emma.', prompt).newWords).toBe(0);
  });

  it('sees through names and comments in code, but not operators', () => {
    const source = 'def f(a, b):\n    return max(a, b) + 1';
    expect(likenessOf(source, '```py\ndef g(x, y):\n    # The larger\n    return max(x, y) + 1\n```').code).toBe(1);
    expect(likenessOf(source, source.replace('+', '-')).code).toBeLessThan(1);
  });

  it('sees through aliases and quoting in SQL, but not values', () => {
    const query = "SELECT u.name FROM users AS u WHERE u.city = 'Lima';";
    expect(likenessOf(query, "select `name` from users where city = 'Lima'").sql).toBe(1);
    expect(likenessOf(query, query.replace('Lima', 'Oslo')).sql).toBeLessThan(1);
  });

  it('grades how far tool arguments differ, in any order of calls', () => {
    const call = (city, days) => ({ name: 'weather', arguments: { city, days } });
    const against = (...calls) => likenessOf([call('Lima', 1), call('Oslo', 2)], calls).toolArguments;
    expect(against(call('Oslo', 2), call('Lima', 1))).toBe(1);
    expect(against(call('Lima', 2), call('Oslo', 1))).toBeLessThan(1);
    expect(against(call('Lima', 1), call('Oslo', 3))).toBeGreaterThan(against(call('Rome', 4), call('Bern', 3)));
  });

  it('says nothing of open prose', () => {
    const essay = 'The committee met and talked at length about the bridge. '.repeat(30);
    expect(Object.values(likenessOf(essay, essay)).filter((value) => value !== undefined)).toEqual([]);
  });

  it("takes a user's signal, and refuses a value out of range", () => {
    const withSignal = (compare) =>
      createDiversity({ signals: [{ name: 'size', prepare: ({ reply }) => reply.text.length, compare }] });
    expect(
      likenessOf(
        'ab',
        'abcd',
        'Hi',
        withSignal((a, b) => a / b),
      ).size,
    ).toBe(0.5);
    expect(() =>
      likenessOf(
        'ab',
        'abcd',
        'Hi',
        withSignal((a, b) => b / a),
      ),
    ).toThrow('"size" gave 2');
  });

  it('is symmetric', () => {
    const reply = fc
      .array(fc.constantFrom('def f(', 'SELECT a FROM ', 'x', ' 1', '\n', 'Answer: ', 'Lima '))
      .map((parts) => parts.join(''));
    fc.assert(
      fc.property(reply, reply, (a, b) => void expect(likenessOf(a, b)).toEqual(likenessOf(b, a))),
      { seed: 1 },
    );
  });
});

describe('graded divergence', () => {
  const pair = (alike, logprobs?) =>
    gradedDivergence(
      [
        [1, alike],
        [alike, 1],
      ],
      logprobs,
    );

  it('falls from ln 2 to 0 as two answers grow alike', () => {
    expect(pair(0)).toBeCloseTo(Math.LN2);
    expect(pair(1 / 3)).toBeCloseTo(Math.LN2 + 0.75 * Math.log(0.75) + 0.25 * Math.log(0.25));
    expect(pair(1)).toBeCloseTo(0);
  });

  it('counts the doubt of models that agree', () => {
    expect(pair(1, [[-Math.LN2], [-Math.LN2, -Math.LN2]])).toBeCloseTo(Math.LN2 / 2);
  });
});
