import { createEncoder, traceOf } from '@daa/encoder';

const encoder = createEncoder();
const { embedding, state, complexity, mistake } = await encoder.encode(
  traceOf({
    messages: [
      { role: 'user', content: 'Sort these words: pear fig apple' },
      { role: 'assistant', content: 'By first letter: apple, fig, pear.' },
    ],
  }),
);
console.log(encoder.id, embedding.length, state.length, complexity, mistake);
