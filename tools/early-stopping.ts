// Can the GRU tell a doomed attempt sooner than its length or its cost so far? Replayed, and cross-validated by task.
// Usage: node --conditions=@daa/source tools/early-stopping.ts DATA_FOLDER   (which holds runs/ and traces/)
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { createEncoder, type TraceEncoder } from '@daa/encoder';
import { trainEncoder } from '@daa/encoder/train';
import { readJson, readJsonLines } from '@daa/io';
import { createRandom, traceOf, type Message, type RecordedStep } from '@daa/spec';
import { readRunRecording } from '@daa/spec/files';
import { groupedFolds, mean, percentileInterval, resample } from '@daa/stats';
import { z } from 'zod';

interface Attempt {
  task: string;
  model: string;
  success: boolean;
  /** As the encoder reads them, the task first. */
  steps: readonly string[];
  /** What each of them cost. Where no cost was recorded, a reply costs the characters that it had to read and write. */
  costs: number[];
}

/** Every signal gets the threshold at which it stops this share of the good runs. */
const GOOD_RUNS_STOPPED = 0.02;
const data = process.argv[2] ?? 'daa-data';

function fromMessages(task: unknown, success: boolean, messages: Message[]): Attempt {
  const { steps } = traceOf({ messages });
  const turns = messages.filter(({ role }) => role !== 'system' && role !== 'developer');
  let read = 0;
  const costs = steps.map((text, step) => (read += text.length) * Number(turns[step]!.role === 'assistant'));
  return { task: String(task), model: '', success, steps, costs };
}

function textsOf({ text = '', toolCalls = [], then = [] }: RecordedStep): string[] {
  const calls = toolCalls.map((call) => `${call.name}(${JSON.stringify(call.arguments)})`);
  const results = then.map(({ content }) => (typeof content === 'string' ? content : JSON.stringify(content ?? '')));
  return [[text, ...calls].join('\n').trimStart(), ...results];
}

async function fromRuns(name: string): Promise<Attempt[]> {
  return (await readRunRecording(join(data, 'runs', `${name}.jsonl.gz`))).flatMap((task) =>
    Object.entries(task.runs).flatMap(([model, trials]) =>
      trials.map(({ success, steps = [] }) => ({
        ...{ task: task.id, model, success },
        steps: [traceOf(task).task, ...steps.flatMap(textsOf)],
        costs: [0, ...steps.flatMap((step) => textsOf(step).map((_, part) => (part === 0 ? (step.costUsd ?? 0) : 0)))],
      })),
    ),
  );
}

async function rowsOf<Row>(...path: string[]): Promise<Row[]> {
  const lines = await Array.fromAsync(readJsonLines(join(data, 'traces', ...path), z.custom<Row>()));
  return lines.map(({ value }) => value);
}

const SETS: Record<string, () => Promise<Attempt[]>> = {
  'tau2-retail': () => fromRuns('tau2-retail'),
  'sql-agent': () => fromRuns('sql-agent'),
  async 'tau-bench'() {
    const schema = z.custom<{ task_id: number; reward: number; traj: Message[] }[]>();
    const rows = await readJson(join(data, 'traces/tau-bench/gpt-4o-airline.json.gz'), schema);
    return rows.map((row) => fromMessages(row.task_id, row.reward === 1, row.traj));
  },
  async agentprocessbench() {
    type Row = { query_index: number; final_label: number; messages: Message[] };
    const rows = await rowsOf<Row>('agentprocessbench', 'hotpotqa.jsonl.gz');
    return rows.map((row) => fromMessages(row.query_index, row.final_label === 1, row.messages));
  },
  async 'big-bench-mistake'() {
    type Row = { input: string; steps: string[]; answer: string; target: string };
    const files = readdirSync(join(data, 'traces/big-bench-mistake')).filter((file) => file.endsWith('.gz'));
    const kinds = await Promise.all(files.map((file) => rowsOf<Row>('big-bench-mistake', file)));
    return kinds.flatMap((rows, kind) =>
      rows.map(({ input, steps, answer, target }) => {
        const replies = steps.map((content): Message => ({ role: 'assistant', content }));
        const attempt = fromMessages(input, answer === target, [{ role: 'user', content: input }, ...replies]);
        return { ...attempt, model: files[kind]! };
      }),
    );
  },
};

/** After each step but the task itself. */
async function watch(encoder: TraceEncoder, { steps }: Attempt): Promise<number[]> {
  const scores = [-Infinity];
  for (let end = 2; end <= steps.length; end++)
    scores.push((await encoder.encode({ task: steps[0]!, steps: steps.slice(0, end), context: '' })).mistake);
  return scores;
}

async function refitted(attempts: readonly Attempt[]): Promise<number[][]> {
  // The encoder needs 20 tasks to train on.
  const count = new Set(attempts.map(({ task }) => task)).size < 40 ? 5 : 2;
  const folds = groupedFolds(
    attempts.map(({ task }) => task),
    count,
    createRandom(1),
  );
  const scores: number[][] = [];
  for (let fold = 0; fold < count; fold++) {
    const examples = attempts
      .filter(({ steps }, row) => folds.of[row] !== fold && steps.length > 1)
      .map(({ task, steps, success }) => ({ kind: 'run', group: task, steps, firstMistake: success ? null : 1 }));
    const encoder = createEncoder({ weights: (await trainEncoder(examples)).weights });
    for (const [row, attempt] of attempts.entries())
      if (folds.of[row] === fold) scores[row] = await watch(encoder, attempt);
  }
  return scores;
}

/** The share of all spending that is saved by stopping bad runs, where each attempt counts `weights` times. */
function savingOf(attempts: readonly Attempt[], scores: readonly number[][], weights: readonly number[]): number {
  // A run can only be stopped while it still has something to pay for.
  const peaks = attempts.map(({ costs }, row) => Math.max(...scores[row]!.slice(0, costs.findLastIndex(Boolean))));
  const good = peaks.flatMap((peak, row) => Array<number>(attempts[row]!.success ? weights[row]! : 0).fill(peak));
  const threshold = good.sort((first, second) => second - first || 0)[Math.floor(GOOD_RUNS_STOPPED * good.length)]!;
  let [saved, total] = [0, 0];
  attempts.forEach(({ costs, success }, row) => {
    const stop = success ? -1 : scores[row]!.findIndex((score) => score > threshold);
    costs.forEach((cost, step) => {
      total += weights[row]! * cost;
      if (stop >= 0 && step > stop) saved += weights[row]! * cost;
    });
  });
  return saved / total;
}

console.log('| Set | Runs | Steps so far | Cost so far | GRU | GRU refitted | Better GRU less better rule (95%) |');
console.log('|---|---|---|---|---|---|---|');
for (const [name, load] of Object.entries(SETS)) {
  const recorded = await load();
  // Each model's costs are in its own mean run, so that the dearest model does not settle the result.
  const byModel = Map.groupBy(recorded, ({ model }) => model);
  const units = new Map(
    [...byModel].map(([model, own]) => [model, mean(own.map(({ costs }) => costs.reduce((sum, cost) => sum + cost)))]),
  );
  const attempts = recorded.map((each) => ({
    ...each,
    costs: each.costs.map((cost) => cost / units.get(each.model)! || 0),
  }));
  const shipped = createEncoder();
  const signals = [
    attempts.map(({ steps }) => steps.map((_, step) => step)),
    attempts.map(({ costs }) => costs.map((_, step) => costs.slice(0, step + 1).reduce((sum, cost) => sum + cost))),
    await Array.fromAsync(attempts, (attempt) => watch(shipped, attempt)),
    await refitted(attempts),
  ];
  const savings = signals.map((scores) =>
    savingOf(
      attempts,
      scores,
      attempts.map(() => 1),
    ),
  );
  const [rule, gru] = [0, 2].map((first) => signals[first + Number(savings[first + 1]! > savings[first]!)]!);
  const places = new Map([...new Set(attempts.map(({ task }) => task))].map((task, place) => [task, place]));
  const { low, high } = percentileInterval(
    resample(places.size, 1, (draws) => {
      const weights = attempts.map(({ task }) => draws[places.get(task)!]!);
      return savingOf(attempts, gru!, weights) - savingOf(attempts, rule!, weights);
    }),
  );
  const [cells, interval] = [savings, [low, high]].map((shares) => shares.map((share) => (100 * share).toFixed(1)));
  console.log(`| ${name} | ${attempts.length} | ${cells!.join(' | ')} | ${interval!.join(' to ')} |`);
}
