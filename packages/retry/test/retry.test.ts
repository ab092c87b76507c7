import * as fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { InputError, verifyAndRetry } from '../src/index.ts';

/** Output n has the nth error, and each revision is the next output. */
function withErrors(errors: number[], options = {}) {
  return verifyAndRetry({
    output: 0,
    verify: (output) => ({ error: errors[output], critique: `fault ${output}` }),
    revise: ({ output }) => output + 1,
    ...options,
  });
}

test('approves a good output without a retry', async () => {
  expect(await withErrors([0.09])).toMatchObject({ status: 'approved', output: 0 });
});

test('gives each retry the critique of the latest output', async () => {
  const revise = vi.fn(({ output }) => output + 1);
  expect(await withErrors([1, 0.1, 0], { revise })).toMatchObject({ status: 'approved', output: 2 });
  expect(revise.mock.calls.map(([{ retry, critique }]) => [retry, /fault \d/.exec(critique)[0]])).toEqual([
    [1, 'fault 0'],
    [2, 'fault 1'],
  ]);
});

test('takes the best attempt after three retries', async () => {
  const result = await withErrors([0.9, 0.3, 0.5, 0.8, 0]);
  expect(result).toMatchObject({ status: 'best-attempt', output: 1 });
  expect(result.attempts).toHaveLength(4);
});

test('asks a person only when every retry has failed, and they may leave it to the best attempt', async () => {
  const escalate = vi.fn(() => 99);
  expect(await withErrors([1, 0], { escalate })).toMatchObject({ status: 'approved' });
  expect(escalate).not.toHaveBeenCalled();
  expect(await withErrors([1, 1, 1, 1], { escalate })).toMatchObject({ status: 'escalated', output: 99 });
  expect(await withErrors([1, 1, 1, 1], { escalate: () => undefined })).toMatchObject({ output: 3 });
});

test.each([
  [1, 2, 0],
  [0.65, 1, 0.05],
  [2.5, 3, 0.7],
])("follows the paper's recovery model from an error of %d", async (error, retries, left) => {
  const result = await verifyAndRetry({
    output: error,
    verify: (output) => ({ error: output }),
    revise: ({ output }) => Math.max(0, output - 1.2 / (1 + 2 * 0.5)),
  });
  expect(result.attempts).toHaveLength(retries + 1);
  expect(result.output).toBeCloseTo(left);
});

test('stops before the next retry once aborted', async () => {
  const controller = new AbortController();
  const revise = vi.fn();
  const verify = () => (controller.abort(new Error('left')), { error: 1 });
  await expect(withErrors([], { verify, revise, signal: controller.signal })).rejects.toThrow('left');
  expect(revise).not.toHaveBeenCalled();
});

test.each([
  { maxRetries: -1 },
  { maxRetries: 1.5 },
  { errorThreshold: NaN },
  { verify: () => true },
  { verify: () => ({ error: NaN }) },
])('refuses %o', (options) => expect(withErrors([0], options)).rejects.toThrow(InputError));

test('never returns an output worse than one it saw', () =>
  fc.assert(
    fc.asyncProperty(fc.array(fc.double({ min: 0, max: 1, noNaN: true }), { minLength: 1 }), async (errors) => {
      const { output, attempts, status } = await withErrors(errors, { maxRetries: errors.length - 1 });
      expect(errors[output]).toBe(Math.min(...attempts.map(({ verdict }) => verdict.error)));
      expect(status === 'approved').toBe(errors.some((error) => error < 0.1));
    }),
    { seed: 1 },
  ));
