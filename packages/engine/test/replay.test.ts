import { costOf, createRandom, estimatePromptTokens, requestOf, textOf, usageOf } from '@daa/spec';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { codeVerifier, createEngine, judgeVerifier } from '../src/index.ts';
import { createReplay, recordedVerifier } from '../src/replay/index.ts';
import { calls, cheap, dear, diversity, gullible, tool, user } from './pool.ts';

const REPLIES = [
  { text: '1' },
  { text: '2' },
  { text: "I don't know." },
  { text: '3', finishReason: 'length' },
  { text: 'The river rises in the hills, and then it runs down through two long valleys to the sea.' },
  { text: 'Starting in the hills, the river passes through a pair of long valleys before it meets the sea.' },
  { text: 'Nobody has ever followed this river for long enough to learn where in the world it ends up.' },
  calls('pay'),
  calls('look'),
];
const OUTPUT_TOKENS = 40;
const NAMES = ['a', 'b', 'c', 'big'];

/** Picks among the allowed actions by a seed and by what it sees, so any difference in the observation shows. */
const wandering = (seed, verifies) => ({
  name: 'wandering',
  verifies,
  decide(state) {
    const { candidates, offers, run, divergence } = state;
    const seen = candidates.reduce(
      (sum, { group, verdict }) => 7 * sum + group + 2 + (verdict ? 3 + verdict.error : 0),
      0,
    );
    const random = createRandom(
      seed + (seen % 1e6) + 31 * offers.size + 97 * run.step + Math.round(1e3 * (run.doubt + divergence)),
    );
    const actions = [
      ...NAMES.filter((name) => candidates.every(({ model }) => model !== name)).map((model) => ({
        strategy: 'single',
        model,
      })),
      ...(candidates.length === 0 ? Array(3).fill({ strategy: 'team', models: ['a', 'b'] }) : []),
      ...candidates.flatMap((_, candidate) => Array(2).fill({ strategy: 'accept', candidate })),
      ...candidates.flatMap(({ verdict }, candidate) =>
        verifies && !verdict ? [{ strategy: 'verify', candidate }] : [],
      ),
    ].filter((action) => state.allows(action));
    const action = actions[random.integer(actions.length)] ?? { strategy: 'single', model: 'big' };
    return { action, reason: 'wander', final: random.next() < 0.5, likeliest: 0 };
  },
});

/** A conversation, its recording, and live models that answer as the recording says, also in a review or a retry. */
function worldOf(turns) {
  let current;
  const live = NAMES.map((name) => {
    const script = (request) => ({
      ...REPLIES[turns[current].replies[NAMES.indexOf(name)]],
      usage: usageOf({ input: estimatePromptTokens(request), output: OUTPUT_TOKENS }),
    });
    const model = name === 'big' ? dear(script) : cheap(name, script);
    return { ...model, declines: (_request, sample) => (sample > 0 ? 'unrecorded' : undefined) };
  });
  const messages = [];
  const questions = turns.map(({ replies, failed }, index) => {
    if (index > 0) {
      const call = { id: `c${index}`, type: 'function', function: { name: 'look', arguments: '{}' } };
      messages.push({ role: 'assistant', tool_calls: [call] });
      messages.push({ role: 'tool', tool_call_id: call.id, content: `result ${index}`, is_error: failed });
    } else messages.push(user('Follow the river'));
    const question = { id: `${index}`, messages: [...messages], tools: [tool('pay'), tool('look')] };
    const usage = usageOf({ input: estimatePromptTokens(requestOf(question)), output: OUTPUT_TOKENS });
    const answers = live.map(({ name, price }, place) => [
      name,
      {
        ...REPLIES[replies[place]],
        inputTokens: usage.input,
        outputTokens: usage.output,
        costUsd: costOf(price, usage),
      },
    ]);
    return { ...question, answers: Object.fromEntries(answers) };
  });
  return { live, questions, goTo: (index) => (current = index) };
}

const judge = cheap('judge', ({ messages }) => (textOf(messages[1]).includes('Nobody') ? 'DIFFERENT' : 'SAME'));
const isGood = (text) => !/^1|Nobody/.test(text);
const checker = cheap('checker', ({ messages }) =>
  isGood(JSON.parse(textOf(messages[1])).response) ? 'PASS' : 'FAIL: no',
);
const VERIFIERS = [undefined, codeVerifier(({ text }) => isGood(text)), judgeVerifier(checker)];
const microdollars = (least, most) =>
  fc.option(
    fc.integer({ min: least, max: most }).map((amount) => amount / 1e6),
    { nil: undefined, freq: 2 },
  );

test('the live and replay drivers make the same decisions and the same bill', async () => {
  const reached = new Set();
  const reply = fc.nat(REPLIES.length - 1);
  const turn = fc.record({
    replies: fc.tuple(reply, reply, reply, reply),
    failed: fc.nat(5).map((draw) => draw === 0),
  });
  const setting = fc.record({
    seed: fc.nat(1e6),
    verifies: fc.boolean(),
    hasJudge: fc.boolean(),
    verifier: fc.nat(VERIFIERS.length - 1),
    parallel: fc.boolean(),
    bestEffort: fc.boolean(),
    doubtThreshold: fc.constantFrom(1 / 16, 1 / 4, Infinity),
    budget: fc.record({ stepUsd: microdollars(200, 14_000), runUsd: microdollars(8000, 20_000) }),
  });
  await fc.assert(
    fc.asyncProperty(
      fc.array(turn, { minLength: 1, maxLength: 6 }),
      setting,
      async (turns, { seed, verifies, hasJudge, ...rest }) => {
        const { live, questions, goTo } = worldOf(turns);
        const verifier = VERIFIERS[rest.verifier];
        const policy = wandering(seed, verifies && verifier !== undefined);
        const rules = { ...rest, diversity, verifier, judge: hasJudge ? judge : undefined, irreversibleTools: ['pay'] };

        const replay = createReplay({ ...rules, premium: 'big', models: NAMES, pool: live });
        const steps = await Promise.all(questions.map((question) => replay.prepare(question)));
        const replayed = await replay.settle(() => replay.conversation(steps, policy));

        let record;
        const engine = createEngine({
          ...rules,
          policy,
          premium: live[3],
          economy: live.slice(0, 3),
          onDecision: (made) => (record = made),
        });
        // The run keeps the doubt and the spending. Its history is the recording's, as in a replay.
        const history = [];
        const run = engine.run({ messages: history, tools: questions[0].tools });
        for (const [index, question] of questions.entries()) {
          goTo(index);
          run.messages.splice(0, Infinity, ...question.messages);
          const hasAnswered = await run.step().then(
            () => true,
            () => false,
          );
          const { decisions, calls, chosen, costUsd, doubt } = replayed[index];
          const billOf = ({ model, purpose, costUsd }) => [model, purpose, costUsd.toFixed(10)];
          expect(record.decisions).toEqual(decisions);
          expect(record.calls.map(billOf)).toEqual(calls.map(billOf));
          expect(record.chosen).toBe(chosen?.model);
          expect(record.costUsd).toBeCloseTo(costUsd, 12);
          if (hasAnswered) expect(record.doubt).toBe(doubt);
          for (const label of [
            record.error,
            ...decisions.map(({ reason }) => reason),
            ...calls.map(({ purpose }) => purpose),
          ])
            reached.add(label);
        }
      },
    ),
    { seed: 1, numRuns: 300 },
  );
  expect([...reached]).toEqual(
    expect.arrayContaining([
      'judge',
      'verify',
      'retry',
      'review',
      'irreversible-tool',
      'repeated-failure',
      'verified',
      'best-attempt',
      'best-available',
      'budget-exceeded',
      'no-answer',
    ]),
  );
});

const sample = (text, passedCheck) => ({ text, passedCheck, inputTokens: 5, outputTokens: 5, costUsd: 1 });
const question = { id: 'q', messages: [user('Hi')], answers: { a: sample('1', false), big: sample('2', true) } };

test("a recording's own checks stand in for the verifier", async () => {
  const replay = createReplay({ premium: 'big', models: ['a', 'big'], diversity, verifier: recordedVerifier });
  const { chosen, calls } = replay.step(await replay.prepare(question), gullible);
  expect([chosen.model, calls.map(({ purpose }) => purpose)]).toEqual(['big', ['answer', 'retry']]);
});

test('a ruling is paid for once, and a replay that needs one cannot go on without it', async () => {
  const referee = cheap('referee', 'PASS');
  const replay = createReplay({ premium: 'big', models: ['a', 'big'], diversity, verifier: judgeVerifier(referee) });
  const step = await replay.prepare({ ...question, answers: { a: sample('1'), big: sample('2') } });
  expect(() => replay.step(step, gullible)).toThrow('settle');
  const [first, second] = await replay.settle(() => [replay.step(step, gullible), replay.step(step, gullible)]);
  expect(referee.requests).toHaveLength(1);
  expect([first.costUsd, second.costUsd]).toEqual(Array(2).fill(1 + replay.spentUsd));
  expect(replay.spentUsd).toBeGreaterThan(0);
});
