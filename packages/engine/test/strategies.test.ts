import { describe, expect, test, vi } from 'vitest';
import {
  codeVerifier,
  hybridPolicy,
  judgeVerifier,
  modelExecutor,
  schemaVerifier,
  verifyPolicy,
} from '../src/index.ts';
import { calls, cheap, failing, following, gullible, pool, reasons, tool, user } from './pool.ts';

const purposes = ({ record }) => record.calls.map(({ purpose }) => purpose);
const inTurn =
  (...replies) =>
  () =>
    replies.shift();

describe('team', () => {
  test('may take several samples of one model', async () => {
    const policy = following({ strategy: 'team', models: ['a', 'a', 'b'] }, { strategy: 'accept', candidate: 1 });
    const result = await pool({ a: (_request, { sample }) => `${sample}`, b: '1', policy }).engine.step('Hi');
    expect(result).toMatchObject({ text: '1', called: ['a', 'a', 'b'] });
    expect(result.record.divergence).toBeCloseTo(Math.log(3) - (2 / 3) * Math.log(2));
  });

  test('is carried out by the executor', async () => {
    const execute = vi.fn(modelExecutor.execute);
    await pool({ parallel: true, executor: { execute } }).engine.step('Hi');
    expect(execute.mock.calls.map(([action]) => action)).toEqual([{ strategy: 'team', models: ['a', 'b'] }]);
  });
});

describe('hybrid', () => {
  const hybrid = (big) => pool({ a: '41', b: '42', big, policy: hybridPolicy });

  test('the premium model sees the drafts, and confirms one briefly', async () => {
    const { engine, big } = hybrid('CONFIRM 2');
    const result = await engine.step('6 × 7?');
    expect(result).toMatchObject({ text: '42', chosen: 'b', record: { doubt: 0 } });
    expect(purposes(result)).toEqual(['answer', 'answer', 'hybrid']);
    expect(big.requests[0].messages.at(-1).content).toMatch(/Draft 1: "41"\nDraft 2: "42"/);
  });

  test('or corrects them, without the thinking that is bound to the longer prompt', async () => {
    const run = hybrid({ text: '43', native: { api: 'anthropic', blocks: [] } }).engine.run();
    await run.step('6 × 7?');
    expect(run.messages).toEqual([user('6 × 7?'), { role: 'assistant', content: '43' }]);
  });

  test.each(['CONFIRM 3', 'CONFIRM', 'CONFIRM 1 is wrong', 'They look fine. CONFIRM 2'])(
    'the unclear reply "%s" never reaches the caller',
    async (reply) => expect((await hybrid(inTurn(reply, '43')).engine.step('Hi')).text).toBe('43'),
  );
});

describe('verify', () => {
  const isEven = codeVerifier(({ text }) => Number(text) % 2 === 0 || `${text} is odd`);

  test('a cheap answer that passes stands', async () => {
    const result = await pool({ verifier: isEven, policy: verifyPolicy }).engine.step('Hi');
    expect([result.called, reasons(result).at(-1)]).toEqual([['a'], 'verified']);
  });

  test.each([undefined, gullible, verifyPolicy])(
    'a failure is retried by the premium model, with the critique %#',
    async (policy) => {
      const { engine, big } = pool({ a: '1', big: inTurn('3', '4'), verifier: isEven, policy });
      const deltas = [];
      const result = await engine.step('Hi', { onDelta: ({ text }) => deltas.push(text) });
      expect([result.text, deltas]).toEqual(['4', ['4']]);
      expect(big.requests.map(({ messages }) => /\d is odd/.exec(messages.at(-1).content)[0])).toEqual([
        '1 is odd',
        '3 is odd',
      ]);
    },
  );

  test("the premium model's own answer is checked before it is streamed", async () => {
    const deltas = [];
    await pool({ economy: [], big: inTurn('3', '4'), verifier: isEven }).engine.step('Hi', {
      onDelta: ({ text }) => deltas.push(text),
    });
    expect(deltas).toEqual(['4']);
  });

  test('after three retries, the step fails, unless a person answers or best effort is allowed', async () => {
    const hopeless = { a: '1', big: '3', verifier: isEven };
    await expect(pool(hopeless).engine.step('Hi')).rejects.toMatchObject({ code: 'no-answer' });
    const best = await pool({ ...hopeless, bestEffort: true }).engine.step('Hi');
    expect([best.text, best.bestEffort, reasons(best).at(-1)]).toEqual(['3', true, 'best-attempt']);
    expect(purposes(best)).toEqual(['answer', 'answer', 'retry', 'retry', 'retry']);
    const onEscalate = vi.fn(() => '8');
    expect(await pool({ ...hopeless, onEscalate }).engine.step('Hi')).toMatchObject({ text: '8', chosen: 'person' });
    expect(onEscalate.mock.calls[0][0].reason).toBe('verification-failed');
  });

  test('a rejected cheap answer is not returned when the premium model is down', () =>
    expect(pool({ a: '1', big: failing(), verifier: isEven }).engine.step('Hi')).rejects.toMatchObject({
      code: 'model-failed',
    }));

  test('a check that throws fails the answer, and one that returns no verdict is an error', async () => {
    const verifier = codeVerifier(({ text }) => Boolean(JSON.parse(text)));
    expect((await pool({ a: 'no JSON', big: '{}', verifier }).engine.step('Hi')).text).toBe('{}');
    await expect(pool({ verifier: { name: 'odd', verify: () => true } }).engine.step('Hi')).rejects.toThrow(
      'expected a verdict',
    );
  });

  test.each([
    ['PASS', 'a'],
    ['**Pass.**', 'a'],
    ['FAIL: off by one', 'big'],
    ['It does not pass', 'big'],
    ['', 'big'],
  ])('a judge that says "%s" leaves it to %s', async (verdict, chosen) => {
    const verifier = judgeVerifier(cheap('judge', inTurn(verdict, 'PASS')));
    expect((await pool({ verifier }).engine.step('Hi')).chosen).toBe(chosen);
  });

  test('when the judge is down, the premium model answers', async () => {
    const result = await pool({ verifier: judgeVerifier(cheap('judge', failing())) }).engine.step('Hi');
    expect([result.chosen, reasons(result).at(-1)]).toEqual(['big', 'verify-failed']);
  });

  test('a schema names the field to correct, and leaves tool calls alone', async () => {
    const verifier = schemaVerifier({ type: 'object', properties: { total: { type: 'number' } } });
    const { engine, big } = pool({ a: '{"total":"5"}', big: '{"total":5}', verifier });
    expect((await engine.step('Hi')).text).toBe('{"total":5}');
    expect(big.requests[0].messages.at(-1).content).toContain('#/total');
    const request = { messages: [user('Hi')], tools: [tool('look')] };
    expect((await pool({ a: calls('look'), verifier }).engine.step(request)).chosen).toBe('a');
  });

  test('a policy may ask for the check alone, and can then accept no answer like one that failed', async () => {
    const seen = [];
    const policy = {
      name: 'checker',
      verifies: true,
      decide({ candidates, allows }) {
        if (candidates.length === 0) return { action: { strategy: 'team', models: ['a', 'b'] }, reason: 'test' };
        if (!candidates[0].verdict)
          return { action: { strategy: 'verify', candidate: 0 }, reason: 'test', final: false };
        seen.push(candidates[0].verdict.error, allows({ strategy: 'accept', candidate: 1 }));
        return { action: { strategy: 'single', model: 'big' }, reason: 'test', final: true };
      },
    };
    const result = await pool({ a: '1', big: '4', verifier: isEven, policy }).engine.step('Hi');
    expect([seen, purposes(result)]).toEqual([
      [1, false],
      ['answer', 'answer', 'answer'],
    ]);
  });

  test('with no verifier, the premium model judges', async () => {
    const result = await pool({ big: 'PASS', policy: verifyPolicy }).engine.step('Hi');
    expect([result.text, purposes(result)]).toEqual(['42', ['answer', 'verify']]);
  });
});
