import { readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { scratchFolder } from '@daa/test-support';
import { describe, expect, test, vi } from 'vitest';
import { SharedState } from '../src/autopilot/shared.ts';
import { fileStore, openAutopilot } from '../src/index.ts';
import { cheap, pool } from './pool.ts';

/** One audited step, on which the cheap models say 42 and the premium model 43. */
async function disputed({ audit, run, ...options } = {}) {
  const { engine, ...rest } = pool({
    big: '43',
    trial: { premiumShare: 0 },
    onWarning() {},
    audit: { sampleRate: 1, ...audit },
    ...options,
  });
  await engine.step('A private sum?', { run });
  await engine.flush();
  return { engine, ...rest, status: await engine.status() };
}

describe('a disagreement', () => {
  test.each([
    ['a loss', ({ text }) => text === '43', 1, 0],
    ['a win', async ({ text }) => text === '42', -1, 0],
    ['harmless', () => true, 0, 0],
    ['a loss while there is no grade', () => undefined, 1, 1],
    ['a loss when the grade is not true or false', () => 'yes', 1, 1],
    ['a loss when grading fails', () => Promise.reject(new Error('down')), 1, 1],
  ])('is %s', async (_, grade, estimatedLoss, ungraded) => {
    expect((await disputed({ grade })).status).toMatchObject({ audits: 1, disagreements: 1, estimatedLoss, ungraded });
  });

  test('is all that is graded', async () => {
    const grade = vi.fn();
    expect((await disputed({ big: '42', grade })).status).toMatchObject({ audits: 1, disagreements: 0 });
    expect(grade).not.toHaveBeenCalled();
  });

  test.each([
    ['EQUAL', 0.1, 0],
    ['FIRST', 0.1, 0],
    ['FIRST', 0.9, 1],
    ['EQUAL?', 0.1, 1],
    ['Not EQUAL', 0.1, 1],
  ])('that the judge calls %s, at a draw of %d, loses %d', async (verdict, draw, estimatedLoss) => {
    const judge = cheap('judge', { text: verdict, costUsd: 5 });
    const { status } = await disputed({ judge, random: () => draw });
    expect(status.estimatedLoss).toBe(estimatedLoss);
    expect(status.auditUsd).toBeGreaterThan(5);
    expect(judge.requests[0].messages[1].content).not.toMatch(/big|premium|cheap/);
  });

  test('is cleared by the success of its run, and by nothing else', async () => {
    const { engine } = await disputed({ run: 'task 1' });
    await engine.report('task 2', { success: true });
    await engine.report('task 1', { success: false });
    expect((await engine.status()).estimatedLoss).toBe(1);
    await engine.report('task 1', { success: true });
    expect(await engine.status()).toMatchObject({ estimatedLoss: 0, ungraded: 0 });
  });

  test.each([
    [0.1, 'first', -1],
    [0.9, 'first', 1],
    [0.9, 'equal', 0],
  ])('is reviewed blind, once, from another process', async (draw, verdict, estimatedLoss) => {
    const path = join(scratchFolder(), 'state.db');
    const { engine } = await disputed({ audit: { keepText: true }, store: fileStore(path), random: () => draw });
    const other = openAutopilot(fileStore(path));
    const [review] = await other.reviews();
    const answers = draw < 0.5 ? ['42', '43'] : ['43', '42'];
    expect(review).toEqual({
      id: expect.any(String),
      at: expect.any(Number),
      request: 'user: A private sum?',
      answers,
    });
    expect([await other.review(review.id, verdict), await engine.review(review.id, 'second')]).toEqual([true, false]);
    expect(await engine.status()).toMatchObject({ estimatedLoss, ungraded: 0 });
  });
});

describe('the stored state', () => {
  test('holds no text unless that is allowed, and is for its owner alone', async () => {
    const path = join(scratchFolder(), 'state.db');
    const store = fileStore(path);
    const { engine } = await disputed({ store, run: 'a private run' });
    expect(await engine.reviews()).toEqual([]);
    store.close();
    const text = readdirSync(dirname(path))
      .map((name) => readFileSync(join(dirname(path), name), 'latin1'))
      .join();
    expect(text).toContain('disagreements');
    expect(text).not.toContain('private');
    expect(statSync(path).mode & 0o077).toBe(0);
  });

  test('adds up the steps of replicas, and of a restart', async () => {
    const path = join(scratchFolder(), 'state.db');
    const replicas = [1, 2, 3].map(() => pool({ big: '42', audit: { sampleRate: 1 }, store: fileStore(path) }).engine);
    await Promise.all(
      replicas.map(async (engine) => {
        for (let count = 0; count < 10; count++) await engine.step('Sum?').then(engine.flush);
      }),
    );
    const restarted = pool({ audit: {}, store: fileStore(path) }).engine;
    expect(await restarted.status()).toMatchObject({ steps: 30, audits: 30 });
  });

  test('takes a change once, though the store was down or its reply was lost', async () => {
    const file = fileStore(join(scratchFolder(), 'state.db'));
    const faults = [() => {}, file.swap];
    const swap = async (...write) => {
      if (faults.length === 0) return file.swap(...write);
      await faults.shift()(...write);
      throw new Error('no reply');
    };
    const [flaky, sound] = [{ ...file, swap }, file].map((store) => new SharedState(store, 'n', () => ({ count: 0 })));
    for (let attempt = 0; attempt < 3; attempt++) {
      flaky.change((state) => state.count++);
      await flaky.sync().catch(() => {});
    }
    await sound.sync();
    expect(sound.state.count).toBe(3);
  });
});
