import type { Config } from '@daa/cli';
import { textOf, type Model } from '@daa/spec';
import { scriptedModel } from '@daa/spec/testing';
import { keywordEncoder } from './encoder.ts';

// Scripted models, named as in `daa demo`, let this run with no key. They can only add.
// A real entry looks like { provider: 'openai', model: 'gpt-6-luna' }.
function adder(name: string, rate: number): Model {
  const sum = (text: string): number => (text.match(/\d+/g) ?? []).reduce((total, digits) => total + Number(digits), 0);
  return scriptedModel(name, ({ messages }) => `The answer is ${sum(textOf(messages.at(-1)!))}.`, {
    price: { input: rate, output: 4 * rate },
  });
}

export default {
  premium: 'premium',
  models: {
    tiny: adder('tiny', 0.05),
    small: adder('small', 0.15),
    medium: adder('medium', 0.8),
    premium: adder('premium', 4),
  },
  encoder: keywordEncoder,
} satisfies Config;
