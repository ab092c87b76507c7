import { createRandom } from '@daa/spec';

/** A recording of sums. Each model is `[chance of an error, cost]`, and errs on its own, in its own way. */
export function recordSums(count, models, seed = 1) {
  const random = createRandom(seed);
  return Array.from({ length: count }, (_, index) => {
    const [left, right] = [random.integer(1e6), random.integer(1e6)];
    const answers = Object.entries(models).map(([name, [errorRate, costUsd]], place) => {
      const correct = random.next() >= errorRate;
      const text = `The answer is ${left + right + (correct ? 0 : place + 1)}.`;
      return [name, { text, correct, inputTokens: 10, outputTokens: 5, costUsd, latencyMs: 100 * (place + 1) }];
    });
    return {
      id: `q${index}`,
      messages: [{ role: 'user', content: `What is ${left} + ${right}?` }],
      tags: [`kind-${index % 6}`],
      answers: Object.fromEntries(answers),
    };
  });
}

export const GOOD_POOL = { big: [0.02, 0.01], small: [0.08, 0.0003], tiny: [0.12, 0.0002], mid: [0.06, 0.001] };
