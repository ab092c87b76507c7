import { createDiversity, inferAnswerFormat, likeness, profileOf, signalsOf } from '@daa/diversity';
import type { Feature } from './measure.ts';
import { prose, simulateRecording } from './workloads.ts';

const diversity = createDiversity();
const signals = signalsOf(diversity);

export const agreementFeatures: Feature[] = [
  {
    name: "read an answer by its prompt's format",
    unit: 'tokens',
    usual: 1000,
    prepare(tokens) {
      const [content, text] = [`${prose(tokens)}End with "Answer: <number>".`, `${prose(tokens)}\nAnswer: 42`];
      return () => diversity.read({ text, toolCalls: [] }, { messages: [{ role: 'user', content }] });
    },
  },
  {
    name: 'likeness of two programs',
    unit: 'lines',
    usual: 30,
    prepare(lines) {
      const replies = ['+', '-'].map((sign) => ({
        text: `def f(x):\n${Array.from({ length: lines }, (_, line) => `    x = max(x ${sign} ${line}, 0)`).join('\n')}`,
        toolCalls: [],
      }));
      return () => {
        const [first, second] = replies.map((reply) => profileOf(signals, { reply, reading: diversity.read(reply) }));
        return likeness(signals, first!, second!);
      };
    },
  },
  {
    name: "find a recording's format",
    unit: 'questions',
    usual: 1300,
    prepare(size) {
      const questions = simulateRecording(size, 7);
      return () => inferAnswerFormat(questions, diversity);
    },
  },
];
