// Simulated traffic with known truth, through the real engine. Prints how often the true loss passes the bound, the
// cost and loss of the standard cases, and what the autopilot adds to a step.
// Usage: node --expose-gc --conditions=@daa/source tools/autopilot-trials.ts [trials|cases|overhead] [--trials N] [--steps N] [--seed N]
import { parseArgs } from 'node:util';
import { createArbitrator, type Arbitrator, type ArbitratorOptions, type AutopilotStore } from '@daa/core';
import { createRandom, type Grade, type Random } from '@daa/spec';
import { grade, SHARED_MISTAKE, Traffic, type SimulatedStep } from '@daa/test-support/traffic';

const MAX_LOSS = 0.02;
const ADVANCE_STEPS = 1000;
const LOOK_EVERY = 25;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    trials: { type: 'string', default: '30' },
    steps: { type: 'string', default: '5000' },
    seed: { type: 'string', default: '1' },
  },
});
const [trials, steps, firstSeed] = [Number(values.trials), Number(values.steps), Number(values.seed)];
const percent = (share: number): number => Number((100 * share).toFixed(2));

type Scenario = (random: Random) => (step: number) => SimulatedStep;

/** Both cheap models share a mistake at this rate. Now and then one errs alone, or the premium model does. */
function atRate(rateAt: (step: number, random: Random) => number): Scenario {
  return (random) => (step) => {
    if (random.next() < rateAt(step, random)) return SHARED_MISTAKE;
    const draw = random.next();
    return draw < 0.03 ? { a: '40' } : draw < 0.06 ? { b: '39' } : draw < 0.065 ? { big: '38' } : {};
  };
}

const SCENARIOS: Record<string, Scenario> = {
  'steady, just over the allowance': atRate(() => 0.03),
  'sudden drift': atRate((step) => (step < steps / 2 ? 0.005 : 0.3)),
  'slow drift': atRate((step) => (0.1 * step) / steps),
  'a bad slice of 5%': atRate((_, random) => (random.next() < 0.05 ? 1 : 0)),
  'conversations that fail together': (random) => {
    let fails = false;
    return (step) => {
      if (step % 20 === 0) fails = random.next() < 0.05;
      return fails ? SHARED_MISTAKE : {};
    };
  },
  'late and missing grades': atRate(() => 0.04),
  'a restart': atRate(() => 0.04),
};

function memoryStore(): AutopilotStore {
  const texts = new Map<string, string>();
  return {
    get: (key) => Promise.resolve(texts.get(key)),
    swap: (key, expected, next) => Promise.resolve(texts.get(key) === expected && !!texts.set(key, next)),
  };
}

async function trial(
  name: string,
  seed: number,
): Promise<Record<'overBound' | 'overAllowance' | 'loss' | 'cost', number>> {
  const [traffic, random] = [new Traffic(), createRandom(seed)];
  const [stepAt, lots] = [SCENARIOS[name]!(random.fork()), random.fork()];
  const late: (() => void)[] = [];
  // A fifth of the grades never come, and the rest come up to 500 steps late.
  const lateGrade: Grade = (answer) =>
    new Promise((resolve) => random.next() < 0.8 && late.push(() => resolve(grade(answer))));
  const options: ArbitratorOptions = {
    ...traffic.pool,
    grade: name.includes('grades') ? lateGrade : grade,
    store: name.includes('restart') ? memoryStore() : undefined,
    random: () => lots.next(),
  };
  let arbitrator = createArbitrator(options);
  let [lost, cost, overBound, overAllowance] = [0, 0, 0, 0];
  for (let served = 0; served < steps; served += LOOK_EVERY) {
    if (served % 500 === 0) for (const give of late.splice(0)) give();
    // The old one is not flushed, so its audits in flight are lost.
    if (options.store && served === steps / 2) arbitrator = createArbitrator(options);
    const outcome = await traffic.serve(arbitrator, LOOK_EVERY, (index) => stepAt(served + index));
    [lost, cost] = [lost + outcome.lost, cost + outcome.costShare * LOOK_EVERY];
    const status = await arbitrator.status();
    overBound ||= Number(lost > status.lossBound * status.steps + 1e-9);
    overAllowance ||= Number(lost > MAX_LOSS * Math.max(ADVANCE_STEPS, served + LOOK_EVERY));
  }
  return { overBound, overAllowance, loss: lost / steps, cost: cost / steps };
}

async function runTrials(): Promise<void> {
  const rows: Record<string, object> = {};
  for (const [index, name] of Object.keys(SCENARIOS).entries()) {
    const results = [];
    for (let count = 0; count < trials; count++)
      results.push(await trial(name, (firstSeed * 10 + index) * 1000 + count));
    const total = (field: keyof (typeof results)[number]): number =>
      results.reduce((sum, each) => sum + each[field], 0);
    rows[name] = {
      trials,
      'ever over the bound': total('overBound'),
      'ever over the allowance': total('overAllowance'),
      'points lost': percent(total('loss') / trials),
      'cost %': percent(total('cost') / trials),
    };
  }
  console.table(rows);
}

async function runCases(): Promise<void> {
  const cases: Record<string, Scenario> = {
    'always right': () => () => ({}),
    'shared mistakes on 5%': (random) => () => (random.next() < 0.05 ? SHARED_MISTAKE : {}),
    'useless, and never agreeing': () => () => ({ a: '1', b: '2' }),
    'useless, and always agreeing': () => () => SHARED_MISTAKE,
  };
  const rows: Record<string, object> = {};
  for (const [name, scenario] of Object.entries(cases)) {
    const [traffic, random] = [new Traffic(), createRandom(firstSeed)];
    const arbitrator = createArbitrator({ ...traffic.pool, random: () => random.next() });
    const { lost, costShare } = await traffic.serve(arbitrator, 20_000, scenario(random.fork()));
    rows[name] = { 'points lost': percent(lost / 20_000), 'cost %': percent(costShare) };
  }
  console.table(rows);
}

async function runOverhead(): Promise<void> {
  const [traffic, random] = [new Traffic(), createRandom(firstSeed)];
  const stepAt = atRate(() => 0.005)(random);
  const timed = async (arbitrator: Arbitrator, count: number): Promise<object> => {
    const start = process.cpuUsage();
    await traffic.serve(arbitrator, count, stepAt);
    const { user, system } = process.cpuUsage(start);
    globalThis.gc?.();
    return { 'CPU ms a step': (user + system) / 1000 / count, 'heap MB': process.memoryUsage().heapUsed / 1e6 };
  };
  const off = createArbitrator({ ...traffic.pool, audit: { sampleRate: 0 } });
  await timed(off, 10_000);
  const rows: Record<string, object> = { off: await timed(off, 20_000) };
  // One setting, so that both make the same calls apart from the audits.
  const on = createArbitrator({ ...traffic.pool, grade, learn: false });
  let served = 0;
  for (const upTo of [10_000, 100_000, 500_000, 1_000_000]) {
    rows[`on, to ${upTo} steps`] = await timed(on, upTo - served);
    served = upTo;
  }
  console.table(rows);
}

for (const [name, run] of Object.entries({ trials: runTrials, cases: runCases, overhead: runOverhead }))
  if (positionals.length === 0 || positionals.includes(name)) await run();
