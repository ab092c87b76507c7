import { describe, expect, test } from 'vitest';
import { codeVerifier } from '../src/index.ts';
import { cheap, diversity, gullible, pool, reasons } from './pool.ts';

const prose = {
  a: 'The river rises in the hills, and then it runs down through two long valleys to the sea.',
  b: 'Starting in the hills, the river passes through a pair of long valleys before it meets the sea.',
};
const agreeing = (pins) => ({
  name: 'test',
  pins: { diversity: diversity.id, ...pins },
  decide({ candidates: [first, second] }) {
    if (!first) return { action: { strategy: 'team', models: ['a', 'b'] }, reason: 'test' };
    if (first.group === second.group) return { action: { strategy: 'accept', candidate: 0 }, reason: 'test' };
    return { action: { strategy: 'single', model: 'big' }, reason: 'test', final: true };
  },
});

describe('a judge', () => {
  test('merges no answers under a policy that was measured without one', async () => {
    const calledWith = async (pins) =>
      (await pool({ ...prose, judge: cheap('judge', 'SAME'), policy: agreeing(pins) }).engine.step('Hi')).called;
    expect(await calledWith({})).toEqual(['a', 'b', 'big']);
    expect(await calledWith({ judge: 'judge' })).toEqual(['a', 'b', 'judge']);
  });

  test.each([
    ['SAME', 'a'],
    ['**Same.**', 'a'],
    ['SAME?', 'big'],
    ['!SAME', 'big'],
    ['~SAME', 'big'],
    ['SAME...', 'big'],
    ['NOT SAME', 'big'],
    [{ text: 'SAME', finishReason: 'length' }, 'big'],
  ])('that says %j leaves the step to %s', async (reply, chosen) => {
    const { engine } = pool({ ...prose, judge: cheap('judge', reply), policy: agreeing({ judge: 'judge' }) });
    expect((await engine.step('Hi')).chosen).toBe(chosen);
  });
});

const guards = { irreversibleTools: [], doubtThreshold: 1 };

test.each([
  [{ modelIds: { a: 'a-2025' } }, {}, /model behind "a" was "a-2025" and is now "a"/],
  [{ judge: 'j' }, {}, /judge was "j" and is now none/],
  [{ guards }, { verifier: codeVerifier(() => true) }, /verifier was none and is now "code"/],
  [{ guards: { ...guards, verifier: 'recorded' } }, {}, /verifier was "recorded" and is now none/],
  [{ guards }, { doubtThreshold: Infinity }, /doubtThreshold was 1/],
  [{ guards }, { irreversibleTools: ['pay'] }, /irreversibleTools/],
])('a policy notices that it was measured with other settings: %j', (pins, options, message) => {
  const warnings = [];
  pool({ ...options, policy: { ...gullible, pins }, onWarning: (warning) => warnings.push(warning) });
  expect(warnings).toEqual([expect.stringMatching(message)]);
});

test('and says nothing when they are the same', () => {
  const warnings = [];
  pool({ policy: { ...gullible, pins: { guards, modelIds: { a: 'a' } } }, onWarning: (text) => warnings.push(text) });
  expect(warnings).toEqual([]);
});

test.each([
  ['throws', { read: ({ text }) => JSON.parse(`{${text}`) }],
  ['rejects', { readAsync: () => Promise.reject(new Error('down')) }],
])('a reading that %s sends the step to the premium model', async (_how, parts) => {
  const result = await pool({ diversity: { ...diversity, ...parts }, policy: gullible, onWarning() {} }).engine.step(
    'Hi',
  );
  expect([result.text, reasons(result)]).toEqual(['premium answer', ['test', 'reading-failed', 'premium']]);
});
