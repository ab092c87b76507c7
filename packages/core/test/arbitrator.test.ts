import { trainPpo } from '@daa/policy-ppo/train';
import { createSimEnv } from '@daa/sim';
import { describe, expect, test } from 'vitest';
import { createArbitrator, createEncoder, paperPolicy, scriptedModel } from '../src/index.ts';

function poolOf(economyReplies, premiumReply = 'premium answer') {
  return {
    premium: scriptedModel('big', premiumReply, { price: { input: 4, output: 20 } }),
    economy: economyReplies.map((reply, index) =>
      scriptedModel(`small-${index}`, reply, { price: { input: 0.1, output: 0.5 } }),
    ),
  };
}

/** The encoding that a policy pinned to the lexical encoder is shown. */
async function encodingOf(request) {
  let seen;
  const policy = {
    name: 'watching',
    pins: { encoder: createEncoder().id },
    decide: ({ encoding }) => (
      (seen = encoding),
      { action: { strategy: 'single', model: 'big' }, reason: 'test', final: true }
    ),
  };
  await createArbitrator({ ...poolOf(['42']), policy }).step(request);
  return seen;
}

test('needs only its models, and a premium model alone passes requests through', async () => {
  expect(await createArbitrator(poolOf(['42', 'The answer is 42.'])).step('6 × 7?')).toMatchObject({ text: '42' });
  expect((await createArbitrator(poolOf([])).step('6 × 7?')).called).toEqual(['big']);
});

test('missing options and a policy for another encoder are named', () => {
  expect(() => createArbitrator()).toThrow('premium: expected a model');
  const policy = { name: 'mine', pins: { encoder: 'minilm-1' }, decide: () => {} };
  expect(() => createArbitrator({ ...poolOf([]), policy })).toThrow(/encoder "minilm-1", but has "lexical/);
});

test('a long system prompt and many tools do not swamp the task', async () => {
  const system = { role: 'system', content: 'You are a careful and helpful assistant. '.repeat(600) };
  const tools = Array.from({ length: 21 }, (_, index) => ({ type: 'function', function: { name: `tool_${index}` } }));
  const easy = { role: 'user', content: 'What time is it?' };
  const hard = {
    role: 'user',
    content: 'Design a multi-region ledger with exactly-once writes, and prove it safe under partitions.',
  };
  const padded = await encodingOf({ messages: [system, easy], tools });
  expect(padded).toEqual(await encodingOf({ messages: [easy] }));
  expect((await encodingOf({ messages: [system, hard], tools })).complexity).not.toBe(padded.complexity);
});

test('a message far longer than the embedder takes is still encoded', async () => {
  expect((await encodingOf('many different words '.repeat(8000))).state).toHaveLength(64);
});

describe("the paper's preset", () => {
  /** A network that always prefers one action. */
  const preferring = (action, featureCount = 66) => ({
    version: 1,
    featureCount,
    actionCount: 4,
    layers: [{ weights: Array(featureCount * 5).fill(0), biases: [0, 0, 0, 0, 0].with(action, 1) }],
  });
  const premiumReply = ({ messages }) => {
    const { content } = messages.at(-1);
    return content.includes('Draft 1') ? 'CONFIRM 1' : content.includes('"response"') ? 'PASS' : 'premium answer';
  };

  test.each([
    [0, 'premium answer', ['answer']],
    [1, '42', []],
    [2, '41', ['hybrid']],
    [3, '42', ['verify']],
  ])('action %d follows one probe of the team', async (action, text, premiumCalls) => {
    const policy = paperPolicy(preferring(action));
    const result = await createArbitrator({ ...poolOf(['41', '42', '42'], premiumReply), policy }).step('6 × 7?');
    expect(result.text).toBe(text);
    expect(result.record.calls.map(({ purpose }) => purpose)).toEqual(['answer', 'answer', 'answer', ...premiumCalls]);
  });

  test('does not take a lone answer for agreement', async () => {
    const policy = paperPolicy(preferring(1));
    expect((await createArbitrator({ ...poolOf(['41', '', '']), policy }).step('6 × 7?')).chosen).toBe('big');
  });

  test('refuses a network of another shape', () => {
    expect(() => paperPolicy(preferring(0, 10))).toThrow('66 features');
  });

  test('a network trained in the simulator accepts agreement and verifies dissent', async () => {
    const { weights } = await trainPpo({
      createEnv: () => createSimEnv({ state: 'deployable' }),
      seed: 1,
      totalSteps: 40_000,
    });
    const decisionOn = async (replies) => {
      const arbitrator = createArbitrator({ ...poolOf(replies, premiumReply), policy: paperPolicy(weights) });
      return (await arbitrator.step('6 × 7?')).record.decisions[1].reason;
    };
    expect(await decisionOn(['42', '42', '42'])).toBe('paper-economy');
    expect(await decisionOn(['41', '42', '43'])).toBe('paper-verify');
  });
});
