import { codeVerifier, createArbitrator, scriptedModel, verifyPolicy } from '@daa/core';

const arbitrator = createArbitrator({
  premium: scriptedModel('big', '42'),
  economy: [scriptedModel('small', '48')],
  policy: verifyPolicy,
  verifier: codeVerifier(({ text }) => Number(text) % 7 === 0 || `${text} is not a multiple of 7`),
});

console.log((await arbitrator.step('What is 6 × 7?')).called); // [ 'small', 'big' ]
