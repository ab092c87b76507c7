// Replays recordings through the untrained default policy, and prints its accuracy and cost beside the premium model's.
// Usage: node --conditions=@daa/source tools/untrained-default.ts FOLDER [--team best|worst|one] [--orders N]
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { createArbitrator } from '@daa/core';
import { replayModels } from '@daa/providers';
import { createRandom, requestOf, type Model, type RecordedQuestion } from '@daa/spec';
import { readRecording } from '@daa/spec/files';

const PREMIUM_BY_RECORDING = {
  gsm8k: 'claude-3-5-sonnet-20241022',
  bfcl: 'claude-3-5-sonnet-20240620',
  cruxeval: 'gpt-4o-2024-08-06',
  'reasoning-gym': 'claude-sonnet-4',
};
/** A model is cheap when it costs at most this share of the premium model. */
const CHEAP_SHARE = 0.25;
/** Each picks from the cheap models, the most accurate first. */
const TEAMS: Record<string, (ranked: Model[]) => Model[]> = {
  best: (ranked) => ranked.slice(0, 2),
  worst: (ranked) => ranked.slice(-2),
  one: (ranked) => ranked.slice(0, 1),
};

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { team: { type: 'string', default: 'best' }, orders: { type: 'string', default: '5' } },
});
const [folder] = positionals;
const pickTeam = TEAMS[values.team];
const orders = Number(values.orders);
if (!folder || !pickTeam || !(orders >= 1)) {
  console.error('Usage: untrained-default.ts FOLDER [--team best|worst|one] [--orders N]');
  process.exit(1);
}

const mean = (numbers: number[]): number => numbers.reduce((sum, number) => sum + number, 0) / numbers.length;
const percent = (share: number): number => Number((100 * share).toFixed(2));

function alone(questions: RecordedQuestion[], { name }: Model): { accuracy: number; costUsd: number } {
  return {
    accuracy: mean(questions.map(({ answers }) => Number(answers[name]?.correct ?? false))),
    costUsd: mean(questions.map(({ answers }) => answers[name]?.costUsd ?? 0)),
  };
}

/** The policy learns as it goes, so the order of the questions matters. Each order gets a fresh arbitrator. */
async function replay(questions: RecordedQuestion[], premium: Model, economy: Model[], seed: number) {
  const arbitrator = createArbitrator({ premium, economy });
  const [correct, costs]: [number[], number[]] = [[], []];
  for (const question of createRandom(seed).shuffle([...questions])) {
    const { chosen, answer, costUsd } = await arbitrator.step(requestOf(question));
    const first = question.answers[chosen]!;
    const sample = [first, ...(first.samples ?? [])].find(({ text = '' }) => text === answer.text)!;
    correct.push(Number(sample.correct));
    costs.push(costUsd!);
  }
  return { accuracy: mean(correct), costUsd: mean(costs) };
}

const rows = [];
for (const [recording, premiumName] of Object.entries(PREMIUM_BY_RECORDING)) {
  const questions = await readRecording(join(folder, `${recording}.jsonl.gz`));
  const models = replayModels(questions);
  const premium = models.find(({ name }) => name === premiumName)!;
  const baseline = alone(questions, premium);
  const team = pickTeam(
    models
      .filter((model) => alone(questions, model).costUsd <= CHEAP_SHARE * baseline.costUsd)
      .sort((first, second) => alone(questions, second).accuracy - alone(questions, first).accuracy),
  );
  const results = [];
  for (let seed = 1; seed <= orders; seed++) results.push(await replay(questions, premium, team, seed));
  const losses = results.map(({ accuracy }) => baseline.accuracy - accuracy);
  rows.push({
    recording,
    team: team.map(({ name }) => name).join(', '),
    'premium %': percent(baseline.accuracy),
    'default %': percent(mean(results.map(({ accuracy }) => accuracy))),
    'points lost': percent(mean(losses)),
    'worst order': percent(Math.max(...losses)),
    'cost %': percent(mean(results.map(({ costUsd }) => costUsd)) / baseline.costUsd),
  });
}
console.table(rows);
