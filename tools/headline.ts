// Prints the tables of docs/results.md and draws docs/frontier.svg.
// node --conditions=@daa/source tools/headline.ts RECORDINGS_DIR [--seeds 3] [--only NAME] [--ablations] [--splits 0]
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { writeAtomically } from '@daa/io';
import { policyFrom } from '@daa/router';
import { formatPercent } from '@daa/report';
import { createRandom, type RecordedQuestion } from '@daa/spec';
import { readRecording } from '@daa/spec/files';
import {
  crossValidate,
  evaluatePolicy,
  formatGap,
  frontierChart,
  methodName,
  trainPolicy,
  type CrossValidation,
} from '@daa/training';

const PREMIUM_MODELS = {
  gsm8k: 'claude-3-5-sonnet-20241022',
  bfcl: 'claude-3-5-sonnet-20240620',
  cruxeval: 'gpt-4o-2024-08-06',
  'reasoning-gym': 'claude-sonnet-4',
};
const PLOTTED = 'gsm8k';
const SPLIT_BY_TAG = 'reasoning-gym';
const TRAINING_SHARE = 0.7;
const [MAX_LOSS, MAX_COST_SHARE] = [0.02, 0.35];

interface Recording {
  name: string;
  premium: string;
  questions: RecordedQuestion[];
}

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    seeds: { type: 'string', default: '3' },
    splits: { type: 'string', default: '0' },
    only: { type: 'string', multiple: true },
    ablations: { type: 'boolean', default: false },
  },
});

const upTo = (count: string): number[] => Array.from({ length: Number(count) }, (_, index) => index + 1);
const mean = (values: number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;

function printTable(title: string, head: string[], rows: string[][]): void {
  const lines = [head, head.map(() => '---'), ...rows].map(
    (cells) => `| ${head.map((_, column) => cells[column] ?? '').join(' | ')} |`,
  );
  console.log(`### ${title}\n\n${lines.join('\n')}\n`);
}

async function* readRecordings(folder: string): AsyncGenerator<Recording> {
  for (const [name, premium] of Object.entries(PREMIUM_MODELS)) {
    if (flags.only && !flags.only.includes(name)) continue;
    const path = [`${name}.jsonl.gz`, `${name}.jsonl`].map((file) => join(folder, file)).find(existsSync);
    if (path) yield { name, premium, questions: await readRecording(path) };
    else console.error(`${name}: not in ${folder}, so left out`);
  }
}

async function compare({ name, premium, questions }: Recording, split: 'random' | 'tag'): Promise<CrossValidation[]> {
  const results: CrossValidation[] = [];
  for (const seed of split === 'tag' ? [1] : upTo(flags.seeds)) {
    const result = await crossValidate(questions, { premium, seed, split, ablations: flags.ablations });
    console.error(
      `${name}, ${split} split, seed ${seed}: ${formatPercent(result.methods.daa!.costWithinOnePoint.value)}`,
    );
    results.push(result);
  }
  return results;
}

/** Trains with the defaults on random parts of the recording, and replays each policy on the rest. */
async function certifyOnSplits({ name, premium, questions }: Recording): Promise<string[]> {
  const runs: { certified: boolean; loss: number; cost: number }[] = [];
  for (const seed of upTo(flags.splits)) {
    const rest = createRandom(seed)
      .fork()
      .shuffle([...questions]);
    const training = await trainPolicy(rest.splice(0, Math.round(rest.length * TRAINING_SHARE)), { premium, seed });
    const result = await evaluatePolicy(rest, { policy: policyFrom(training.policy) });
    const cost = result.costUsd / result.premium.costUsd;
    runs.push({ certified: training.status === 'certified', loss: -result.accuracyGap.value, cost });
  }
  const costs = runs.map(({ cost }) => cost).sort((first, second) => first - second);
  const count = (holds: (run: (typeof runs)[number]) => boolean): string =>
    `${runs.filter(holds).length} of ${runs.length}`;
  const [least, median, most] = [0, costs.length >> 1, -1].map((place) => formatPercent(costs.at(place)!, 0));
  return [
    name,
    count(({ certified }) => certified),
    `${median} (${least} to ${most})`,
    (100 * mean(runs.map(({ loss }) => loss))).toFixed(2),
    count(({ loss }) => loss <= MAX_LOSS),
    count(({ loss, cost }) => loss <= MAX_LOSS && cost <= MAX_COST_SHARE),
  ];
}

function printComparisons(random: Map<string, CrossValidation[]>, byTag: Map<string, CrossValidation[]>): void {
  const all = new Map([...random, ...byTag]);
  const methods = Object.keys([...random.values()][0]![0]!.methods);
  const costRow = (label: string, methodOf: (result: CrossValidation) => string): string[] => {
    const cost = (results: CrossValidation[]): number =>
      mean(results.map((result) => result.methods[methodOf(result)]!.costWithinOnePoint.value));
    const costs = [...random.values()].map(cost);
    const cells = [...costs, Math.exp(mean(costs.map(Math.log))), ...[...byTag.values()].map(cost)];
    return [label, ...cells.map((share) => formatPercent(share))];
  };
  printTable(
    'Cost within one point of premium accuracy',
    ['Method', ...random.keys(), 'Geometric mean', ...byTag.keys()],
    [
      ...methods.map((method) => costRow(methodName(method), () => method)),
      costRow('Best baseline of each run', ({ bestBaseline }) => bestBaseline),
    ],
  );
  printTable(
    'DAA less the best baseline, in points of premium cost',
    ['Recording', ...upTo(flags.seeds).map((seed) => `Seed ${seed}`)],
    [...all].map(([name, results]) => [
      name,
      ...results.map((result) => formatGap(result.methods[result.bestBaseline]!.daaGap)),
    ]),
  );
  printTable(
    'APGR',
    ['Method', ...all.keys()],
    methods.map((method) => [
      methodName(method),
      ...[...all.values()].map((results) =>
        mean(results.map((result) => result.methods[method]!.apgr ?? NaN)).toFixed(2),
      ),
    ]),
  );
}

const [folder] = positionals;
if (!folder) throw new Error('Name the folder that holds the recordings.');
const [random, byTag] = [new Map<string, CrossValidation[]>(), new Map<string, CrossValidation[]>()];
const certified: string[][] = [];
for await (const recording of readRecordings(folder)) {
  const { name } = recording;
  if (Number(flags.splits) > 0) certified.push(await certifyOnSplits(recording));
  if (Number(flags.seeds) === 0) continue;
  random.set(name, await compare(recording, 'random'));
  if (name === SPLIT_BY_TAG) byTag.set(`${name} by tag`, await compare(recording, 'tag'));
}

if (random.size > 0) printComparisons(random, byTag);
if (certified.length > 0) {
  const head = [
    'Recording',
    'Certified',
    'Median cost (range)',
    'Mean loss, points',
    'Within 2 points',
    'And at most 35% cost',
  ];
  printTable('Certified on 70%, replayed on the rest', head, certified);
}
const plotted = random.get(PLOTTED)?.[0];
if (plotted)
  await writeAtomically(join(import.meta.dirname, '../docs/frontier.svg'), `${(await frontierChart(plotted)).file}\n`);
