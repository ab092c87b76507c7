// Times a trained policy's decision on a growing trace, with each embedder. The models answer at once.
// Usage: node --conditions=@daa/source tools/decision-speed.ts [lexical] [minilm]
import { createArbitrator, policyFrom, scriptedModel } from '@daa/core';
import { builtInEmbedder, createEncoder } from '@daa/encoder';
import { createRandom, type Encoder, type Message } from '@daa/spec';
import { fitPolicies, prepareDataset } from '@daa/training';
import { PREMIUM, simulateRecording } from '../apps/cli/src/commands/demo/simulate.ts';

const TRAINING_QUESTIONS = 200;
const COST_WEIGHT = 0.3;
const NEW_STEP_TOKENS = 60;
const CASES = [
  { name: '20 steps, the last one new', steps: 20, tokensPerStep: 60, warm: true, runs: 400 },
  { name: '100,000 tokens, the last step new', steps: 200, tokensPerStep: 500, warm: true, runs: 100 },
  { name: '100,000 tokens, all new', steps: 200, tokensPerStep: 500, warm: false, runs: 8 },
];
// Each is one token for MiniLM.
const WORDS = 'order customer payment account report the of check total branch price stock which and then before'.split(
  ' ',
);

const random = createRandom(1);
const questions = simulateRecording(TRAINING_QUESTIONS, 1);

function message(index: number, steps: number, tokens: number): Message {
  const content = Array.from({ length: tokens }, () => WORDS[random.integer(WORDS.length)]).join(' ');
  return { role: (steps - index) % 2 === 1 ? 'user' : 'assistant', content };
}

/** The first quarter of the runs is warm-up. */
function median(times: number[]): number {
  const sorted = times.slice(times.length / 4).sort((first, second) => first - second);
  return Number(sorted[Math.floor(sorted.length / 2)]!.toFixed(3));
}

async function measure(embedderName: string): Promise<object[]> {
  const plain = createEncoder({ embedder: await builtInEmbedder(embedderName) });
  const dataset = await prepareDataset(questions, { premium: PREMIUM, encoder: plain });
  const [policy] = await fitPolicies(dataset, [...questions.keys()], { seed: 1, costWeights: [COST_WEIGHT] });

  let encodingMs = 0;
  let firstCallAt: number | undefined;
  const encoder: Encoder = {
    ...plain,
    async encode(trace, options) {
      const start = performance.now();
      const encoding = await plain.encode(trace, options);
      encodingMs = performance.now() - start;
      return encoding;
    },
  };
  const model = (name: string): ReturnType<typeof scriptedModel> =>
    scriptedModel(
      name,
      () => {
        firstCallAt ??= performance.now();
        return 'The answer is 42.';
      },
      { price: undefined },
    );
  const economy = dataset.models.filter((name) => name !== PREMIUM).map(model);
  const arbitrator = createArbitrator({ premium: model(PREMIUM), economy, encoder, policy: policyFrom(policy!) });

  const rows = [];
  for (const { name, steps, tokensPerStep, warm, runs } of CASES) {
    const newHistory = (): Message[] =>
      Array.from({ length: steps - 1 }, (_, index) => message(index, steps, tokensPerStep));
    const history = newHistory();
    if (warm) await arbitrator.step({ messages: history });
    const times = { encoder: [] as number[], decision: [] as number[], step: [] as number[] };
    for (let run = 0; run < runs; run++) {
      // Fresh strings, as a server gets them.
      const messages = structuredClone([
        ...(warm ? history : newHistory()),
        message(steps - 1, steps, NEW_STEP_TOKENS),
      ]);
      firstCallAt = undefined;
      const start = performance.now();
      await arbitrator.step({ messages });
      times.step.push(performance.now() - start);
      times.decision.push(firstCallAt! - start);
      times.encoder.push(encodingMs);
    }
    rows.push({
      embedder: embedderName,
      trace: name,
      encoder: median(times.encoder),
      'until the first model is asked': median(times.decision),
      'whole step': median(times.step),
    });
  }
  return rows;
}

const embedders = process.argv.length > 2 ? process.argv.slice(2) : ['lexical', 'minilm'];
const table = [];
for (const embedder of embedders) table.push(...(await measure(embedder)));
console.log('Median milliseconds:');
console.table(table);
