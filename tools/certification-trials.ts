// Runs the whole of training on simulated recordings whose truth is known, and counts the bounds that fail.
// node --conditions=@daa/source tools/certification-trials.ts [TRIALS_PER_WORLD]
import { formatPercent } from '@daa/report';
import { createRandom, type Random, type RecordedAnswer, type RecordedQuestion } from '@daa/spec';
import { clopperPearson, prepareDataset, replayPolicy, trainPolicy } from '@daa/training';

/** The chance of each way to be wrong. A key names the models that err: premium, first and second. They err alike. */
type World = Record<string, number>;

const WORLDS: Record<string, World> = {
  'Both cheap models lose 2.01 points, together': { fs: 0.0301, p: 0.01, pfs: 0.03 },
  'The same, and premium is never wrong': { fs: 0.0201 },
  'Each loses 7 points, and their agreement 2.01': { fs: 0.0301, f: 0.05, s: 0.05, p: 0.01, pfs: 0.03 },
  'Each loses 5 points, and their agreement none': { fs: 0.005, f: 0.05, s: 0.05, p: 0.005, pfs: 0.03 },
};
const MODELS = { premium: 0.01, first: 0.0003, second: 0.0005 };
const MAX_LOSS = 0.02;
const QUESTIONS = 600;
const PROMPTS_PER_PATTERN = 200;

function questionOf(errors: string, random: Random): RecordedQuestion {
  const [left, right] = [random.integer(1e6), random.integer(1e6)];
  const answers = Object.entries(MODELS).map(([model, costUsd]): [string, RecordedAnswer] => {
    const correct = !errors.includes(model[0]!);
    return [
      model,
      { text: String(left + right + Number(!correct)), correct, inputTokens: 9, outputTokens: 2, costUsd },
    ];
  });
  const content = `What is ${left} + ${right}?`;
  return { id: content, messages: [{ role: 'user', content }], answers: Object.fromEntries(answers) };
}

function drawErrors(world: World, random: Random): string {
  let lot = random.next();
  return Object.keys(world).find((errors) => (lot -= world[errors]!) < 0) ?? '';
}

const trials = Number(process.argv[2] ?? 70);
const random = createRandom(1);
console.log('| World | Trials | Certified | Bound failed (95% interval) |\n| --- | --- | --- | --- |');
for (const [name, world] of Object.entries(WORLDS)) {
  // A policy's true loss is its loss on fresh questions of each pattern, weighted by the pattern's known chance.
  const patterns = Object.keys(world).flatMap((errors) => new Array<string>(PROMPTS_PER_PATTERN).fill(errors));
  const fresh = await prepareDataset(
    patterns.map((errors) => questionOf(errors, random)),
    { premium: 'premium' },
  );
  let [certified, failed] = [0, 0];
  for (let seed = 1; seed <= trials; seed++) {
    const questions = Array.from({ length: QUESTIONS }, () => questionOf(drawErrors(world, random), random));
    const { policy } = await trainPolicy(questions, { premium: 'premium', maxLoss: MAX_LOSS, seed });
    if (policy.kind !== 'learned' || !policy.certificate) continue;
    const outcomes = replayPolicy(fresh, { ...policy, premiumShare: 0 }, [...patterns.keys()]);
    const losses = patterns.map(
      (errors, row) => world[errors]! * (Number(!errors.includes('p')) - Number(outcomes[row]!.correct)),
    );
    const loss = (losses.reduce((sum, part) => sum + part) / PROMPTS_PER_PATTERN) * (1 - (policy.premiumShare ?? 0));
    certified++;
    failed += Number(loss > MAX_LOSS);
  }
  const { low, high } = clopperPearson(failed, trials);
  console.log(`| ${name} | ${trials} | ${certified} | ${failed} (${formatPercent(low)} to ${formatPercent(high)}) |`);
}
