import { describe, expect, test } from 'vitest';
import { codeVerifier, premiumOnlyPolicy, schemaVerifier } from '../src/index.ts';
import { calls, failing, gullible, pool, reasons, tool, user } from './pool.ts';

const tools = [tool('shell'), tool('pay')];
const build = calls('shell', { command: 'make build' });

/** A history in which each turn ran a command and got a result. */
function afterTurns(...turns) {
  const messages = turns.flatMap(([command, content, isError], index) => [
    {
      role: 'assistant',
      // The spacing differs, as it does between vendors.
      tool_calls: [
        {
          id: `c${index}`,
          type: 'function',
          function: { name: 'shell', arguments: JSON.stringify({ command }, null, index) },
        },
      ],
    },
    { role: 'tool', tool_call_id: `c${index}`, content, is_error: isError },
  ]);
  return { messages: [user('Fix the build'), ...messages], tools };
}

describe.each([
  ['the default policy', undefined],
  ['a policy that believes anything', gullible],
])('under %s', (_name, policy) => {
  const broken = ['make build', 'secret.c:1: error'];
  const paying = { messages: [user('Pay it')], tools };
  const payment = {
    a: calls('pay', { amount: 5 }),
    big: calls('pay', { amount: 50 }),
    irreversibleTools: ['pay'],
    policy,
  };

  test.each([
    ['fails identically three times', [broken, broken, broken]],
    ['fails identically between edits', [broken, ['edit 1', 'ok'], broken, ['edit 2', 'ok'], broken]],
    [
      'is reported to fail twice',
      [
        ['make build', 'at 10:01', true],
        ['make build', 'at 10:02', true],
      ],
    ],
  ])('a run whose call %s escalates, for a reason that quotes nothing', async (_how, turns) => {
    const result = await pool({ a: calls('shell', { command: 'ls' }), policy }).engine.step(afterTurns(...turns));
    expect([result.called, reasons(result)[0]]).toEqual([['big'], 'repeated-failure']);
    expect(JSON.stringify(result.record)).not.toMatch(/make|secret/);
  });

  test.each([
    ['failed', [[...broken, true]]],
    ['changed nothing', [broken, broken]],
  ])('cheap models may not repeat a call that has just %s, but may try another', async (_how, turns) => {
    const repeated = await pool({ a: build, policy }).engine.step(afterTurns(...turns));
    const changed = await pool({ a: calls('shell', { command: 'ls' }), policy }).engine.step(afterTurns(...turns));
    expect([repeated.chosen, changed.chosen]).toEqual(['big', 'a']);
  });

  test.each([
    [
      'makes progress',
      [
        ['make build', '3 errors'],
        ['make build', '2 errors'],
        ['make build', '1 error'],
      ],
    ],
    ['has moved on', [broken, broken, broken, ['edit', 'ok']]],
  ])('a run that %s stays cheap', async (_how, turns) => {
    expect((await pool({ a: build, policy }).engine.step(afterTurns(...turns))).chosen).toBe('a');
  });

  test('an action in plain text that changes nothing is an error signal too', async () => {
    const run = pool({ a: 'move 1', policy }).engine.run();
    const chosen = [];
    for (let step = 0; step < 3; step++) chosen.push((await run.step('Inventory: 1 log')).chosen);
    expect(chosen).toEqual(['a', 'a', 'big']);
  });

  test('an irreversible call needs the premium model', async () => {
    const result = await pool(payment).engine.step(paying);
    expect(result.toolCalls[0].arguments).toEqual({ amount: 50 });
    expect(reasons(result)).toContain('irreversible-tool');
  });

  test('or a verifier that can check it', async () => {
    expect((await pool({ ...payment, verifier: codeVerifier(() => true) }).engine.step(paying)).chosen).toBe('a');
    expect((await pool({ ...payment, verifier: schemaVerifier({}) }).engine.step(paying)).chosen).toBe('big');
  });

  test.each([
    ['the premium model is down', { big: failing(), onEscalate: () => undefined }],
    ['the verifier rejects every attempt', { verifier: codeVerifier(() => false) }],
  ])('it is never a best attempt when %s', (_when, options) =>
    expect(pool({ ...payment, ...options, bestEffort: true }).engine.step(paying)).rejects.toMatchObject({
      code: 'no-answer',
    }),
  );
});

test('turns of thousands of parallel calls are searched for repeats', async () => {
  const ids = Array.from({ length: 3000 }, (_, index) => `${index}`);
  const turn = [
    {
      role: 'assistant',
      tool_calls: ids.map((id) => ({ id, type: 'function', function: { name: 'shell', arguments: `{"n":${id}}` } })),
    },
    ...ids.map((id) => ({ role: 'tool', tool_call_id: id, content: 'nothing' })),
  ];
  const result = await pool().engine.step({ messages: [user('Go'), ...turn, ...turn, ...turn], tools });
  expect(reasons(result)[0]).toBe('repeated-failure');
});

describe('doubt', () => {
  const counting = ({ messages }) => `${messages.filter(({ role }) => role === 'assistant').length}`;
  const isReview = ({ record }) => record.calls.some(({ purpose }) => purpose === 'review');
  const reviewedSteps = (results) => results.flatMap((result, index) => (isReview(result) ? [index + 1] : []));

  async function runOf(steps, options = {}) {
    const { engine, big } = pool({ a: counting, big: counting, ...options });
    const run = engine.run();
    const results = [];
    for (let step = 0; step < steps; step++) results.push(await run.step(`Step ${step}`));
    return { results, run, big };
  }

  test('builds up over unverified steps until a review clears it', async () => {
    const { results, run, big } = await runOf(70);
    expect(reviewedSteps(results)).toEqual([33, 66]);
    expect(results[31].record.doubt).toBe(1);
    expect(results[32].record.doubt).toBe(0);
    expect(big.requests.at(-1).messages.at(-1).content).toContain('check the steps so far');
    expect(JSON.stringify(run.messages)).not.toContain('check the steps');
  });

  test('builds up faster on lone answers, and the threshold can be set', async () => {
    expect(reviewedSteps((await runOf(40, { policy: gullible })).results)).toEqual([17, 34]);
    expect(reviewedSteps((await runOf(40, { policy: gullible, doubtThreshold: 2 })).results)).toEqual([33]);
    expect(reviewedSteps((await runOf(40, { policy: gullible, doubtThreshold: Infinity })).results)).toEqual([]);
  });

  test('does not build up on verified steps', async () => {
    expect(reviewedSteps((await runOf(40, { policy: gullible, verifier: codeVerifier(() => true) })).results)).toEqual(
      [],
    );
  });

  test('does not build up in a run of premium answers, even when its actions change nothing', async () => {
    const run = pool({ big: 'move 1', policy: premiumOnlyPolicy }).engine.run();
    for (let step = 0; step < 8; step++) expect((await run.step('Inventory: 1 log')).record.doubt).toBe(0);
  });

  test('a review that fails stays due', async () => {
    const { results } = await runOf(19, { big: failing(), doubtThreshold: 0.5 });
    expect(reviewedSteps(results)).toEqual([17, 18, 19]);
  });

  test('follows a conversation that is sent whole each time, and grows with each failed action', async () => {
    const { engine } = pool({ a: (request) => calls('shell', { command: counting(request) }), big: build });
    let messages = [user('Fix it')];
    const results = [];
    for (let step = 0; step < 5; step++) {
      results.push(await engine.step({ messages: JSON.parse(JSON.stringify(messages)), tools }));
      messages = [
        ...messages,
        results.at(-1).message,
        { role: 'tool', tool_call_id: 'call_1', content: 'no', is_error: true },
      ];
    }
    expect(reviewedSteps(results)).toEqual([5]);
  });
});
