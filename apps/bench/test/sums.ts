import { textOf } from '@daa/spec';
import { scriptedModel } from '@daa/spec/testing';

/** Twenty cases, each of which asks for a number to be doubled. */
export const sums = {
  name: 'sums',
  ids: Array.from({ length: 20 }, (_, index) => String(index)),
  start(id) {
    let answer = '';
    return {
      request: { messages: [{ role: 'user', content: `Double ${id}` }] },
      step: ({ text }) => void (answer = text),
      outcome: () => answer,
      grade: ({ text }) => Number(text) === 2 * id,
    };
  },
  score: (id, answer) => ({ correct: Number(answer) === 2 * id }),
};

export const numberIn = (request) => Number(/\d+/.exec(textOf(request.messages[0]))[0]);

/** Each call costs `cents`. The model is wrong, by its cost, where `errs` says so. */
export function doubler(name, cents, errs = () => false) {
  const script = (request) => {
    const number = numberIn(request);
    return { text: String(2 * number + (errs(number) ? cents : 0)), costUsd: cents / 100 };
  };
  return scriptedModel(name, script, { price: { input: 0, output: cents * 1e4 } });
}

export function pool() {
  return {
    premium: doubler('big', 50),
    economy: [
      doubler('small', 1, (number) => number % 2 === 1 && number < 14),
      doubler('tiny', 2, (number) => number === 19),
    ],
  };
}
