import { InputError } from '@daa/spec';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { premiumOnlyPolicy } from '../src/index.ts';
import { cheap, dear, failing, following, gullible, pool, reasons, tokens, tool, user } from './pool.ts';

const encoding = { state: new Float32Array(2), embedding: new Float32Array(2), complexity: 0.5 };
const encoderOf = (encode) => ({ id: 'test-1', stateSize: 2, embeddingSize: 2, encode });

function catchWarnings() {
  const spy = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
  onTestFinished(() => spy.mockRestore());
  return spy;
}

describe('masks', () => {
  const limited = (capabilities) =>
    pool({ a: cheap('a', '42', { capabilities }), b: cheap('b', '42', { capabilities }) });
  const image = { type: 'image_url', image_url: { url: 'data:image/png;base64,AAAA' } };

  test.each([
    [
      'the history',
      16_000,
      { messages: [user(tokens(17_000)), { role: 'assistant', content: 'ok' }, user('ok continue')] },
    ],
    ['the output', 131_072, { messages: [user(tokens(123_137))], maxOutputTokens: 8192 }],
    ['the tools', 16_000, { messages: [user('Hi')], tools: [tool('t', { description: tokens(17_000) })] }],
  ])('a model is not asked when %s would overflow its window', async (_part, contextTokens, request) => {
    const { called, record } = await limited({ contextTokens }).engine.step(request);
    expect(called).toEqual(['big']);
    expect(record.masked).toEqual({ a: 'context-window', b: 'context-window' });
  });

  test('moves up when a vendor reports an overflow', async () => {
    const { chosen, record } = await pool({ a: failing('context-overflow') }).engine.step('Hi');
    expect([chosen, record.calls[0].error]).toEqual(['big', 'context-overflow']);
  });

  test.each([
    ['no-images', { images: false }, { messages: [user([{ type: 'text', text: 'What is it?' }, image])] }],
    ['no-tools', { tools: false }, { messages: [user('Hi')], tools: [tool('t')] }],
    ['no-structured-output', { structuredOutput: false }, { messages: [user('Hi')], responseFormat: {} }],
  ])('a request goes whole to an able model: %s', async (reason, capabilities, request) => {
    const { engine, big } = limited(capabilities);
    expect((await engine.step(request)).record.masked.a).toBe(reason);
    expect(big.requests[0]).toBe(request);
  });

  test('an economy model answers what is beyond the premium model, and an error names what nobody can take', async () => {
    const blind = { capabilities: { images: false } };
    const request = { messages: [user([image])] };
    const result = await pool({ b: cheap('b', '', blind), big: dear('', blind) }).engine.step(request);
    expect([result.chosen, reasons(result).at(-1)]).toEqual(['a', 'premium-unable']);
    await expect(pool({ economy: [], big: dear('', blind) }).engine.step(request)).rejects.toThrow(/big.*no-images/);
  });

  test('a model may decline a request or a further sample', async () => {
    const a = { ...cheap('a', '42'), declines: (_request, sample) => (sample > 0 ? 'not recorded' : undefined) };
    const result = await pool({ a, b: '42', policy: following({ strategy: 'single', model: 'a' }) }).engine.step('Hi');
    expect(result.called).toEqual(['a', 'big']);
    expect(reasons(result)).toContain('action-masked');
  });

  test('clamps the output limit for each model, records it, and escalates when that cuts the answer', async () => {
    const a = cheap('a', { text: '4', finishReason: 'length' }, { capabilities: { maxOutputTokens: 8192 } });
    const { engine, big } = pool({ a, b: '4' });
    const request = { messages: [user('Hi')], maxOutputTokens: 32_000 };
    const { chosen, record } = await engine.step(request);
    expect([a.requests[0].maxOutputTokens, big.requests[0].maxOutputTokens, chosen]).toEqual([8192, 32_000, 'big']);
    expect(a.requests[0].messages).toBe(request.messages);
    expect(record.calls[0]).toMatchObject({ clampedOutputTokens: 8192, fault: 'cut-off' });
  });
});

describe('policies', () => {
  test('one that never accepts meets the depth limit', async () => {
    const result = await pool({ policy: following({ strategy: 'single', model: 'a' }) }).engine.step('Hi');
    expect(result.called).toEqual([...Array(12).fill('a'), 'big']);
    expect(reasons(result)).toContain('depth-limit');
  });

  test('one that throws is passed over', async () => {
    const warnings = catchWarnings();
    const policy = { name: 'broken', decide: () => JSON.parse('{') };
    expect(reasons(await pool({ policy }).engine.step('Hi'))).toContain('policy-failed');
    expect(warnings).toHaveBeenCalledOnce();
  });

  test('a step may have its own policy, or name a model', async () => {
    const { engine } = pool();
    expect((await engine.step('Hi', { policy: premiumOnlyPolicy })).called).toEqual(['big']);
    expect((await engine.step('Hi', { model: 'b' })).called).toEqual(['b']);
    await expect(engine.step('Hi', { model: 'c' })).rejects.toThrow('"c" is not in the pool');
  });

  test("in parallel, a trained policy's team is asked at once, and it sees only what it asked for", async () => {
    const policy = { ...gullible, pins: { models: ['a', 'b', 'big'] } };
    const result = await pool({ a: '1', b: '2', policy, parallel: true }).engine.step('Hi');
    expect(result).toMatchObject({ called: ['a', 'b'], chosen: 'a', record: { divergence: 0 } });
    const both = {
      ...following(...['a', 'b'].map((model) => ({ strategy: 'single', model })), { strategy: 'accept', candidate: 1 }),
      pins: policy.pins,
    };
    expect(await pool({ a: '1', b: '2', policy: both, parallel: true }).engine.step('Hi')).toMatchObject({
      called: ['a', 'b'],
      text: '2',
    });
  });

  test.each([
    [{ premium: 'huge' }, /premium model "huge", but has "big"/],
    [{ models: ['a', 'z'] }, /"z" in the pool, which holds "a", "b", "big"/],
    [{ encoder: 'minilm-1' }, /encoder "minilm-1", but there is none/],
    [{ diversity: 'mine' }, /diversity measure "mine", but has "rules/],
  ])('pins are checked at creation and for a step: %j', async (pins, message) => {
    const policy = { ...gullible, pins };
    expect(() => pool({ policy })).toThrow(message);
    await expect(pool().engine.step('Hi', { policy })).rejects.toThrow(message);
  });

  test('nothing is encoded unless the policy pins an encoder, and then only once a step', async () => {
    const encode = vi.fn(async () => encoding);
    await pool({ encoder: encoderOf(encode) }).engine.step('Hi');
    expect(encode).not.toHaveBeenCalled();
    const decide = vi.fn(gullible.decide);
    await pool({ encoder: encoderOf(encode), policy: { name: 'p', pins: { encoder: 'test-1' }, decide } }).engine.step(
      'Hi',
    );
    expect(encode).toHaveBeenCalledOnce();
    expect(decide.mock.calls[0][0].encoding).toBe(encoding);
  });

  test('when the encoder fails, the premium model gets the whole request', async () => {
    catchWarnings();
    const encoder = encoderOf(() => Promise.reject(new Error('too long')));
    const { engine, big } = pool({ encoder, policy: { ...gullible, pins: { encoder: 'test-1' } } });
    expect(reasons(await engine.step(tokens(24_000)))).toEqual(['encoder-failed', 'premium']);
    expect(big.requests[0].messages[0].content).toBe(tokens(24_000));
  });
});

describe('when the premium model', () => {
  const askThenFallBack = {
    name: 'test',
    decide: ({ candidates }) => ({
      action: [
        { strategy: 'single', model: 'a' },
        { strategy: 'single', model: 'big' },
      ][candidates.length] ?? { strategy: 'accept', candidate: 0 },
      reason: 'test',
    }),
  };

  describe.each([undefined, askThenFallBack])('under policy %#', (policy) => {
    test.each(['length', 'refusal'])('ends in %s, that answer is returned', async (finishReason) => {
      const result = await pool({ a: '1', b: '2', big: { text: 'I', finishReason }, policy }).engine.step('Hi');
      expect(result).toMatchObject({ chosen: 'big', answer: { finishReason } });
    });

    test('fails, no unconfirmed answer is returned', async () => {
      const { engine, records } = pool({ a: '1', b: '2', big: failing('rate-limit'), policy });
      await expect(engine.step('Hi')).rejects.toMatchObject({ code: 'model-failed', fault: 'rate-limit' });
      expect(records[0]).toMatchObject({ chosen: undefined, error: 'model-failed' });
      expect(records[0].savedUsd).toBeLessThan(0);
    });
  });

  test('fails, a person may answer, and a disputed answer is served only as an opt-in best effort', async () => {
    const escalated = (onEscalate, bestEffort) =>
      pool({ a: '1', b: '2', big: failing(), onEscalate, bestEffort }).engine.step('Hi');
    const answered = await escalated(({ attempts }) => attempts.map(({ text }) => text).join(' or '));
    expect(answered).toMatchObject({ text: '1 or 2', chosen: 'person' });
    expect(answered.bestEffort).toBe(false);
    await expect(escalated(() => undefined)).rejects.toMatchObject({ code: 'model-failed' });
    const left = await escalated(() => undefined, true);
    expect(left).toMatchObject({ bestEffort: true, record: { bestEffort: true } });
    expect([left.text, reasons(left).at(-1)]).toEqual(['1', 'best-attempt']);
  });
});

describe('streaming', () => {
  /** Logs when it has finished, so that a test can tell a live stream from a replayed one. */
  const streaming = (model, events, end = () => {}) => ({
    ...model,
    async generate(request, options) {
      options.onDelta?.({ type: 'text', text: 'live' });
      end();
      events.push(`${model.name} done`);
      return model.generate(request);
    },
  });
  const listen = (events) => ({
    onChosen: (name) => events.push(`chose ${name}`),
    onDelta: ({ text }) => events.push(text),
  });

  test('an accepted economy answer is emitted whole, and no draft leaks', async () => {
    const events = [];
    await pool({ a: streaming(cheap('a', '42'), events), b: '42' }).engine.step('Hi', listen(events));
    expect(events).toEqual(['a done', 'chose a', '42']);
  });

  test.each([
    ['as the last resort', { a: '1', b: '2' }, {}],
    ['under a trained policy', { policy: following({ strategy: 'single', model: 'big' }) }, {}],
    ['alone in the pool', { economy: [] }, {}],
    ['when named', {}, { model: 'big' }],
  ])('the premium model streams straight through %s', async (_when, options, stepOptions) => {
    const events = [];
    await pool({ ...options, big: streaming(dear('live'), events) }).engine.step('Hi', {
      ...listen(events),
      ...stepOptions,
    });
    expect(events).toEqual(['chose big', 'live', 'big done']);
  });

  test('a stream that is cut ends in an error, and nothing replaces it', async () => {
    const events = [];
    const { engine } = pool({
      a: '1',
      b: '2',
      big: streaming(dear(''), events, failing('cut-stream')),
      onEscalate: () => 'mine',
    });
    await expect(engine.step('Hi', listen(events))).rejects.toMatchObject({ fault: 'cut-stream' });
    expect(events).toEqual(['chose big', 'live']);
  });
});

describe('runs', () => {
  test('keep only accepted answers, and are unchanged by a step that fails', async () => {
    let premium = failing();
    const run = pool({ a: '1', b: '2', big: () => premium() }).engine.run({
      messages: [{ role: 'system', content: 'Be brief' }],
    });
    await expect(run.step('Hi')).rejects.toThrow();
    const wastedUsd = run.costUsd;
    premium = () => '3';
    const { costUsd } = await run.step('Hi');
    expect(run.messages.map(({ content }) => content)).toEqual(['Be brief', 'Hi', '3']);
    expect(wastedUsd).toBeGreaterThan(0);
    expect(run.costUsd).toBe(wastedUsd + costUsd);
  });

  test('take one step at a time', async () => {
    const run = pool().engine.run();
    const first = run.step('Hi');
    await expect(run.step('Again')).rejects.toThrow('one step at a time');
    await first;
  });
});

describe('bad input', () => {
  test.each([
    [{ premium: 'gpt' }, /premium: expected a model/],
    [{ economy: [cheap('big', '')] }, /two models are named "big"/],
    [{ economy: [cheap('a', '', { price: { input: NaN, output: 1 } })] }, /economy\[0\]\.price\.input/],
    [{ budget: { totalUsd: -1 } }, /budget\.totalUsd/],
    [{ budget: { total: 5 } }, /budget: .*"total"/],
    [{ irreversibleTool: ['pay'] }, /"irreversibleTool"/],
    [{ policy: Promise.resolve(gullible) }, /policy: .*await loadPolicy/],
    [{ verifier: () => true }, /verifier: .*codeVerifier/],
    [{ deadlineMs: 0 }, /deadlineMs/],
  ])('options %#', (options, message) => {
    expect(() => pool(options)).toThrow(message);
    expect(() => pool(options)).toThrow(InputError);
  });

  test.each([
    [' ', /prompt is empty/],
    [undefined, /at least one message/],
    [{ messages: [] }, /at least one message/],
    [{ messages: [user('Hi'), { role: 'robot', content: '' }] }, /messages\[1\]\.role/],
    [{ messages: [user(7)] }, /messages\[0\]\.content/],
    [{ messages: [user('Hi')], tools: [{ name: 't' }] }, /tools\[0\]/],
    [{ messages: [user('Hi')], maxOutputTokens: 0 }, /maxOutputTokens/],
  ])('request %#', (request, message) => expect(pool().engine.step(request)).rejects.toThrow(message));

  test('a listener that throws does not lose the answer', async () => {
    const warnings = catchWarnings();
    expect((await pool({ onDecision: () => JSON.parse('{') }).engine.step('Hi')).text).toBe('42');
    expect(warnings.mock.calls[0][0]).toContain('onDecision failed');
  });
});
