import { createEngine, scriptedModel, type Diversity } from '@daa/engine';

// Two answers agree when their text is the same.
const diversity: Diversity = {
  id: 'same-text',
  read: ({ text }) => ({ kind: text === '' ? 'empty' : 'final', value: text, key: text.trim() }),
  compare: (first, second) => (first.key === second.key ? 'same' : 'different'),
  divergence: (readings) => Math.log(new Set(readings.map(({ key }) => key)).size),
};

const engine = createEngine({
  premium: scriptedModel('big', '42', { price: { input: 4, output: 20 } }),
  economy: [scriptedModel('small', '42'), scriptedModel('other', '48')],
  diversity,
});

const { text, called } = await engine.step('What is 6 × 7?');
console.log(text, called); // 42 [ 'small', 'other', 'big' ]
