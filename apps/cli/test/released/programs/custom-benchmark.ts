import type { Task } from '@daa/spec';

const SUMS = Array.from({ length: 20 }, (_, index) => [37 * index + 5, 91 * index + 8] as const);

/** Twenty sums. The outcome, which is logged and can be scored again, is the last number of the reply. */
const sums: Task<string | null> = {
  name: 'sums',
  ids: SUMS.map((_, index) => String(index)),
  start(id) {
    const [held, added] = SUMS[Number(id)]!;
    let answer: string | null = null;
    return {
      request: {
        messages: [
          { role: 'user', content: `A depot holds ${held} crates and receives ${added} more. How many has it now?` },
        ],
      },
      step({ text }) {
        answer = text.match(/\d+/g)?.at(-1) ?? null;
        // Returning messages instead would go on to another step.
        return undefined;
      },
      outcome: () => answer,
    };
  },
  score(id, answer) {
    const [held, added] = SUMS[Number(id)]!;
    return { correct: answer === String(held + added) };
  },
};

export default sums;
