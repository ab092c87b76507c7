import type { Task } from '@daa/bench';

const numbers = Array.from({ length: 40 }, (_, index) => String(index));

export default {
  name: 'doubling',
  ids: numbers,
  start(id) {
    let answer = '';
    return {
      request: { messages: [{ role: 'user', content: `Double ${id}. Reply with the number alone.` }] },
      // Return what the agent sees next, or nothing to end the episode.
      step({ text }) {
        answer = text;
        return undefined;
      },
      outcome: () => answer,
    };
  },
  score: (id, answer) => ({ correct: Number(answer) === 2 * Number(id) }),
} satisfies Task<string>;
