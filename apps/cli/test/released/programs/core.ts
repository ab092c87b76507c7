import { createArbitrator, scriptedModel } from '@daa/core';

// Scripted models stand in for those of @daa/providers, so that this runs with no key.
const arbitrator = createArbitrator({
  premium: scriptedModel('big', '42', { price: { input: 4, output: 20 } }),
  economy: [scriptedModel('small', 'The answer is 42.'), scriptedModel('other', '42')],
});

const { text, chosen, costUsd, record } = await arbitrator.step('What is 6 × 7?');
console.log({ text, chosen, costUsd, savedUsd: record.savedUsd });
