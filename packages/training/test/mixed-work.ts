import { createRandom } from '@daa/spec';

export const PREMIUM = 'big';
const COSTS = { big: 0.01, small: 0.0003, ['__proto__']: 0.0002, 'mid: "v2"': 0.001, useless: 0.009 };

/** Tells the two kinds of work apart, and is small enough to make fitting quick. */
export const kindEncoder = {
  id: 'kinds-1',
  stateSize: 1,
  embeddingSize: 2,
  encode: async ({ task }) => ({
    state: new Float32Array(1),
    embedding: task.startsWith('Riddle') ? Float32Array.of(1, 0) : Float32Array.of(0, 1),
    complexity: 0.5,
  }),
};

/**
 * Sums, which cheap models mostly get right, and riddles, on which they all give the same wrong answer.
 * Some answers are missing, some are cut off, and `small` has a second sample.
 */
export function recordMixedWork(count, seed = 1) {
  const random = createRandom(seed);
  return Array.from({ length: count }, (_, index) => {
    const isRiddle = index % 4 === 0;
    const [left, right] = [1e5 + random.integer(1e5), 1e5 + random.integer(1e5)];
    function sample(name) {
      const errorRate = name === PREMIUM ? 0.02 : name === 'useless' ? 0.7 : isRiddle ? 1 : 0.15;
      const isCutOff = random.next() < 0.02;
      const correct = !isCutOff && random.next() >= errorRate;
      const slip = isRiddle && name !== PREMIUM ? 1 : 2 + random.integer(50);
      const text = `The answer is ${left + right + (correct ? 0 : slip)}.`;
      const costUsd = COSTS[name] * (0.5 + random.next());
      return { text, correct, inputTokens: 10, outputTokens: 5, costUsd, ...(isCutOff && { finishReason: 'length' }) };
    }
    const answers = Object.keys(COSTS)
      .filter((name) => name === PREMIUM || random.next() > 0.05)
      .map((name) => [name, { ...sample(name), ...(name === 'small' && { samples: [sample(name)] }) }]);
    const content = `${isRiddle ? 'Riddle' : 'Simple'}: what is ${left} + ${right}?`;
    return { id: `q${index}`, messages: [{ role: 'user', content }], answers: Object.fromEntries(answers) };
  });
}

export const range = (from, to) => Array.from({ length: to - from }, (_, index) => from + index);
