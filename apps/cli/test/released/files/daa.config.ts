import { textOf, type ModelRequest } from '@daa/spec';
import { scriptedModel } from '@daa/spec/testing';

const doubler = (name: string, price: number, errs: (number: number) => boolean) =>
  scriptedModel(
    name,
    ({ messages }: ModelRequest) => {
      // A message without a number is answered by the length of the conversation.
      const number = Number(/\d+/.exec(textOf(messages.at(-1)!))?.[0] ?? messages.length / 2);
      return String(2 * number + (errs(number) ? price : 0));
    },
    { price: { input: price, output: price } },
  );

export default {
  premium: 'big',
  models: {
    small: doubler('small', 1, (number) => number % 5 === 0),
    tiny: doubler('tiny', 2, (number) => number % 7 === 0),
    big: doubler('big', 100, () => false),
  },
  log: 'decisions.jsonl',
  gateway: { stateFolder: 'state', keys: { ann: { env: 'ANN_KEY', budgetUsd: 5, admin: true } } },
};
