import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, it } from 'vitest';
import { callWorker } from '../src/worker/index.ts';

const address = { script: join(import.meta.dirname, 'fixtures/worker.ts'), setup: 'hello' };

describe('callWorker', () => {
  it('answers concurrent calls from one other process, with progress', async () => {
    const progress = [];
    const [first, second] = await Promise.all([
      callWorker(address, 'a', { onProgress: (event) => progress.push(event) }),
      callWorker({ ...address }, 'b'),
    ]);
    expect([first.text, second.text, progress]).toEqual(['hello a', 'hello b', ['started']]);
    expect(first.pid).toBe(second.pid);
    expect(first.pid).not.toBe(process.pid);
  });

  it('keeps the code of an error', async () => {
    await expect(callWorker(address, 'refuse')).rejects.toMatchObject({ code: 'bad-input', message: 'not that' });
  });

  it('cancels the work when the caller aborts, or its callback throws', async () => {
    const controller = new AbortController();
    const call = callWorker(address, 'wait', { signal: controller.signal, onProgress: () => controller.abort() });
    await expect(call).rejects.toMatchObject({ code: 'aborted' });
    const onProgress = () => {
      throw new Error('from the callback');
    };
    await expect(callWorker(address, 'wait', { onProgress })).rejects.toThrow('from the callback');
    expect((await callWorker(address, 'next')).text).toBe('hello next');
  });

  it('fails the calls in flight on a crash, and starts again', async () => {
    await expect(callWorker(address, 'crash')).rejects.toThrow('stopped (exit status 3)');
    expect((await callWorker(address, 'again')).text).toBe('hello again');
  });

  it("lets its parent end, and turns telemetry off without touching the parent's environment", async () => {
    const program = `
      const { callWorker } = await import(${JSON.stringify(new URL('../src/worker/index.ts', import.meta.url))});
      const { telemetry } = await callWorker(${JSON.stringify(address)}, 'once');
      console.log(telemetry, process.env.ORT_DISABLE_TELEMETRY);`;
    const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', program], { env: {} });
    expect(stdout.trim()).toBe('1 undefined');
  });
});
