// Prints the tables of docs/results.md and draws docs/frontier.svg.
// node --conditions=@daa/source tools/headline.ts RECORDINGS_DIR [--seeds 3] [--only NAME] [--ablations] [--splits 0] [--keep DIR]
// With --keep, each comparison is saved in that folder and not made again, so a long run can be resumed or divided.
import { existsSync, readFileSync } from 'node:fs';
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
import { PREMIUM_MODELS } from './premium-models.ts';

const PLOTTED = 'gsm8k';
const SPLIT_BY_TAG = 'reasoning-gym';
const TRAINING_SHARE = 0.7;
const MAX_LOSS = 0.02;
const METHODS = ['daa', 'singleModel', 'agreementCascade', 'promptRouter', 'paperTeam'];
const ABLATIONS = ['daaNoDivergence', 'daaNoEncoder', 'daaNoPpo', 'daaNoVerify'];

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
    keep: { type: 'string' },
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
    const kept = flags.keep && join(flags.keep, `${name}-${split}-${seed}.json`);
    const isKept = kept && existsSync(kept);
    const ablations = flags.ablations && seed === 1 && split === 'random';
    const result = isKept
      ? (JSON.parse(readFileSync(kept, 'utf8')) as CrossValidation)
      : await crossValidate(questions, { premium, seed, split, ablations });
    if (kept && !isKept) await writeAtomically(kept, JSON.stringify(result));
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
  ];
}

/** One row of costs for each recording, and under them each column's geometric mean. */
function costRows(recordings: Map<string, CrossValidation[]>, methods: readonly string[]): string[][] {
  // A recording without checks has no ablation of Verify, which would change nothing there.
  const costOf = ({ methods: results }: CrossValidation, method: string): number =>
    (results[method] ?? results.daa!).costWithinOnePoint.value;
  const costs = [...recordings.values()].map((runs) =>
    methods.map((method) => mean(runs.map((run) => costOf(run, method)))),
  );
  const overall = methods.map((_, column) => Math.exp(mean(costs.map((row) => Math.log(row[column]!)))));
  const names = [...recordings.keys(), 'Geometric mean'];
  return [...costs, overall].map((row, place) => [names[place]!, ...row.map((share) => formatPercent(share))]);
}

function printComparisons(random: Map<string, CrossValidation[]>, byTag: Map<string, CrossValidation[]>): void {
  printTable(
    'Cost within one point of premium accuracy',
    ['Recording', ...METHODS.map(methodName)],
    [...costRows(random, METHODS), ...costRows(byTag, METHODS).slice(0, -1)],
  );
  printTable(
    'DAA less the best baseline, in points of premium cost',
    ['Recording', ...upTo(flags.seeds).map((seed) => `Seed ${seed}`)],
    [...random, ...byTag].map(([name, results]) => [
      name,
      ...results.map((result) => formatGap(result.methods[result.bestBaseline]!.daaGap)),
    ]),
  );
  if (!flags.ablations) return;
  const firstSeeds = new Map([...random].map(([name, results]) => [name, results.slice(0, 1)]));
  const variants = ['daa', ...ABLATIONS];
  printTable('Ablations, seed 1', ['Recording', ...variants.map(methodName)], costRows(firstSeeds, variants));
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
  const head = ['Recording', 'Certified', 'Median cost (range)', 'Mean loss, points', 'Within 2 points'];
  printTable('Certified on 70%, replayed on the rest', head, certified);
}
const plotted = random.get(PLOTTED)?.[0];
if (plotted)
  await writeAtomically(join(import.meta.dirname, '../docs/frontier.svg'), `${(await frontierChart(plotted)).file}\n`);
