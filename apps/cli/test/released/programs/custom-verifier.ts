import { codeVerifier, createArbitrator, scriptedModel } from '@daa/core';

// Factors are hard to find and easy to check. The text that a failed check returns goes to the model that retries.
const verifier = codeVerifier(({ text }) => {
  const product = (text.match(/\d+/g) ?? []).reduce((total, digits) => total * Number(digits), 1);
  return product === 8051 || `Those numbers multiply to ${product}, not 8051.`;
});

// Scripted models let this run with no key. The cheap ones agree on a wrong answer, which only a verifier can catch.
const cheap = { price: { input: 0.1, output: 0.4 } };
const daa = createArbitrator({
  premium: scriptedModel('big', '83 and 97', { price: { input: 4, output: 20 } }),
  economy: [scriptedModel('small', '79 and 101', cheap), scriptedModel('tiny', '79 and 101', cheap)],
  verifier,
});

const { text, record } = await daa.step('Name the two prime factors of 8051.');
console.log(text);
console.log(record.calls.map((call) => `${call.model} (${call.purpose})`).join(', '));
