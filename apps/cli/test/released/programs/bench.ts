import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runBench, scriptedModel, type Task } from '@daa/bench';

const task: Task<string> = {
  name: 'capital',
  ids: ['France'],
  start(country) {
    let answer = '';
    return {
      request: { messages: [{ role: 'user', content: `What is the capital of ${country}?` }] },
      step({ text }) {
        answer = text;
        return undefined;
      },
      outcome: () => answer,
    };
  },
  score: (_country, answer) => ({ correct: answer === 'Paris' }),
};

const { arms } = await runBench(task, {
  arbitrator: {
    premium: scriptedModel('big', 'Paris', { price: { input: 20, output: 20 } }),
    economy: [scriptedModel('first', 'Paris'), scriptedModel('second', 'Lyon')],
  },
  out: mkdtempSync(join(tmpdir(), 'bench-')),
});
for (const { name, accuracy, costUsd } of arms) console.log(name, accuracy, costUsd);
