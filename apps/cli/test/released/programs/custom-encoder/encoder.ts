import type { Encoder } from '@daa/spec';

// The words that mark this team's kinds of work. An encoder is the place for such knowledge.
const KEYWORDS = ['depot', 'order', 'rota', 'remainder'];
const LONG_TASK_CHARACTERS = 2000;

export const keywordEncoder: Encoder = {
  // Policies pin the id, so it changes with the keywords.
  id: `keywords:${KEYWORDS.join()}`,
  stateSize: 1,
  embeddingSize: KEYWORDS.length,
  encode({ task, steps }) {
    const text = task.toLowerCase();
    return Promise.resolve({
      embedding: Float32Array.from(KEYWORDS, (word) => Number(text.includes(word))),
      state: Float32Array.of(Math.log1p(steps.length)),
      complexity: Math.min(1, task.length / LONG_TASK_CHARACTERS),
    });
  },
};
