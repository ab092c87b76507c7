// Times the arbitrator's own work on a step, with models that answer at once.
// Usage: node --conditions=@daa/source tools/decision-latency.ts [--skip-minilm]
import { parseArgs } from 'node:util';
import { createArbitrator, createEncoder, policyFrom } from '@daa/core';
import { miniLmEncoder } from '@daa/encoder/minilm';
import {
  createRandom,
  usageOf,
  type Arbitrator,
  type Encoder,
  type Message,
  type Model,
  type Policy,
  type RecordedQuestion,
  type StepOptions,
} from '@daa/spec';
import { fitPolicies, prepareDataset } from '@daa/training';

const TRAINING_QUESTIONS = 300;
const WARM_UP = 200;
const TIMED = 300;
const TRACE_STEPS = 20;
const STEP_TOKENS = 60;
const LONG_STEP_TOKENS = 5000;
/** Each model's price for a million input tokens, and its chance of a right answer. */
const POOL = { big: [4, 0.97], small: [0.1, 0.85], other: [0.15, 0.85] } as const;
// Each is one token.
const WORDS = (
  'order customer account price total search result file line test build error value list table row name date ' +
  'check send read write open close find change the of to and in for with from after before each next last'
).split(' ');

const { values } = parseArgs({ options: { 'skip-minilm': { type: 'boolean' } } });
const random = createRandom(1);
const textOf = (tokens: number): string =>
  Array.from({ length: tokens }, () => WORDS[random.integer(WORDS.length)]).join(' ');
const replyOf = (answer: number): string => `The total of the rows in the table is needed. The answer is ${answer}.`;

const [premium, ...economy] = Object.entries(POOL).map(([name, [rate]]): Model => ({
  name,
  provider: 'instant',
  modelId: name,
  price: { input: rate, cachedInput: rate / 10, output: 5 * rate },
  capabilities: { tools: true, images: true, structuredOutput: true, contextTokens: 200_000 },
  generate: async ({ messages }) => ({
    text: replyOf(42),
    toolCalls: [],
    finishReason: 'stop',
    // A rough count that takes no pass over the history, which would be timed too.
    usage: usageOf({ input: (messages.length * (messages[0]!.content?.length ?? 0)) / 5, output: 20 }),
    costUsd: rate / 1000,
  }),
}));

/** A policy fitted to simulated answers. Only its shape matters here. */
async function learnedPolicy(encoder: Encoder): Promise<Policy> {
  const questions = Array.from({ length: TRAINING_QUESTIONS }, (_, index): RecordedQuestion => {
    const answers = Object.entries(POOL).map(([name, [rate, accuracy]]) => {
      const correct = random.next() < accuracy;
      const text = replyOf(correct ? 42 : 100 + random.integer(100));
      return [name, { text, correct, inputTokens: STEP_TOKENS, outputTokens: 20, costUsd: rate / 1000 }];
    });
    const messages: Message[] = [{ role: 'user', content: textOf(STEP_TOKENS) }];
    return { id: String(index), messages, answers: Object.fromEntries(answers) };
  });
  const dataset = await prepareDataset(questions, { premium: premium!.name, encoder });
  const [file] = await fitPolicies(dataset, [...questions.keys()], { seed: 1, costWeights: [0.1] });
  return policyFrom(file!);
}

const rows: object[] = [];

/** As in a run, the arbitrator has seen the trace, and each timed step adds text that it has not. */
async function time(name: string, arbitrator: Arbitrator, stepTokens: number, options?: StepOptions): Promise<void> {
  const roleOf = (index: number): 'user' | 'assistant' => ((TRACE_STEPS - index) % 2 === 0 ? 'user' : 'assistant');
  const trace = Array.from({ length: TRACE_STEPS }, (_, index) => ({
    role: roleOf(index),
    content: textOf(stepTokens),
  }));
  await arbitrator.step({ messages: trace }, options);
  const timings: number[] = [];
  let calls = 0;
  let cheap = 0;
  for (let round = -WARM_UP; round < TIMED; round++) {
    const messages: Message[] = [...trace, { role: 'user', content: textOf(STEP_TOKENS) }];
    const startedAt = performance.now();
    const { called, chosen } = await arbitrator.step({ messages }, options);
    if (round < 0) continue;
    timings.push(performance.now() - startedAt);
    calls += called.length;
    cheap += Number(chosen !== premium!.name);
  }
  timings.sort((first, second) => first - second);
  const quantile = (share: number): number => Number(timings[Math.floor(share * TIMED)]!.toFixed(3));
  const history = TRACE_STEPS * stepTokens;
  rows.push({
    name,
    history,
    'median ms': quantile(0.5),
    'p95 ms': quantile(0.95),
    calls: Number((calls / TIMED).toFixed(2)),
    'economy %': Math.round((100 * cheap) / TIMED),
  });
}

const pool = { premium: premium!, economy };
const encoders = { lexical: createEncoder(), ...(!values['skip-minilm'] && { MiniLM: miniLmEncoder() }) };
for (const [name, encoder] of Object.entries(encoders)) {
  const policy = await learnedPolicy(encoder);
  for (const tokens of [STEP_TOKENS, LONG_STEP_TOKENS])
    await time(`learned, ${name}`, createArbitrator({ ...pool, encoder, policy }), tokens);
}
for (const tokens of [STEP_TOKENS, LONG_STEP_TOKENS]) {
  await time('untrained default', createArbitrator(pool), tokens);
  await time('default under a budget', createArbitrator({ ...pool, budget: { totalUsd: 1000 } }), tokens);
  await time('named model', createArbitrator(pool), tokens, { model: 'big' });
}
console.table(rows);
