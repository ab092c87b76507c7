import { appendFileSync, existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { agreementPolicy } from '@daa/core';
import { premiumOnlyFile } from '@daa/router';
import { readRecording } from '@daa/spec/files';
import { scratchFolder } from '@daa/test-support';
import { describe, expect, test } from 'vitest';
import { eventually, pool, serve } from './harness.ts';
import { redisProgram, startRedis } from './processes.ts';

const shadow = { budgetUsd: 1, sampleRate: 1, recordPrompts: true };
const recordingIn = (folder) => join(folder, '.daa', 'shadow.jsonl');
const samplesEnd = ({ metric }, count) => eventually(async () => expect(await metric('daa_samples_total')).toBe(count));

describe('shadow mode', () => {
  test('serves premium without waiting for the cheap models, and records them all', async () => {
    const gate = Promise.withResolvers();
    const served = await serve({ ...pool({ text: '7', costUsd: 0.01 }, () => gate.promise), gateway: { shadow } });
    const response = await served.ask('Sum?', {
      protocol: 'messages',
      tools: [{ name: 'add', input_schema: { type: 'object' } }],
    });
    expect(Object.fromEntries(response.headers)).toMatchObject({ 'x-daa-model': 'big', 'x-daa-mode': 'shadow' });
    await served.ask('Named, so not sampled', { model: 'big' });
    gate.resolve({ text: '8', costUsd: 0.001 });
    await samplesEnd(served, 1);
    expect(await served.metric('daa_saved_usd')).toBeCloseTo(-0.002, 9);
    expect(await readRecording(recordingIn(served.folder))).toMatchObject([
      {
        messages: [{ role: 'user', content: 'Sum?' }],
        tools: [{ function: { name: 'add' } }],
        answers: { big: { text: '7', costUsd: 0.01 }, small: { text: '8' }, tiny: { text: '8' } },
      },
    ]);
    expect(statSync(recordingIn(served.folder)).mode & 0o077).toBe(0);
  });

  test('writes no text unless asked to, and samples at the given rate', async () => {
    let draws = 0;
    const served = await serve({
      ...pool('7', '7', '8'),
      random: () => (draws++ % 4) / 4,
      gateway: { shadow: { budgetUsd: 1, sampleRate: 0.25 } },
    });
    for (let count = 0; count < 8; count++) await served.ask('Private?');
    await samplesEnd(served, 2);
    expect(await served.metric('daa_shadow_answers_total{model="small",agrees="true"}')).toBe(2);
    expect(await served.metric('daa_shadow_answers_total{model="tiny",agrees="false"}')).toBe(2);
    expect(existsSync(recordingIn(served.folder))).toBe(false);
  });

  test('stops sampling at its own budget, records no partial row, and goes on serving', async () => {
    const models = pool('7', { text: '7', costUsd: 0.0001 });
    const served = await serve({ ...models, gateway: { shadow: { ...shadow, budgetUsd: 0.000_55 } } });
    for (let count = 1; count <= 5; count++) {
      expect((await served.ask('Sum?', { max_tokens: 250 })).status).toBe(200);
      await samplesEnd(served, count);
    }
    expect(await served.metric('daa_cost_usd_total{purpose="shadow"')).toBeCloseTo(0.0005, 9);
    expect((await readRecording(recordingIn(served.folder))).map(({ answers }) => Object.keys(answers).length)).toEqual(
      [3, 3],
    );
    expect(served.logs.filter((line) => line.includes('budget'))).toHaveLength(1);
  });

  test('does not record an answer that its own budget cut short', async () => {
    const served = await serve({ ...pool('7', { text: 'Well', finishReason: 'length' }), gateway: { shadow } });
    await served.ask('Sum?');
    await samplesEnd(served, 1);
    expect(readFileSync(recordingIn(served.folder), 'utf8')).toBe('');
  });

  test.each([
    ['half a line', '{"id":"torn","messages":[{"ro', 1],
    ['a whole line with no end', '{"id":"kept","prompt":"Hi","answers":{}}', 2],
  ])('appends whole lines after %s', async (_, tail, before) => {
    const first = await serve({ ...pool(), gateway: { shadow } });
    await first.ask('First');
    await first.gateway.close();
    appendFileSync(recordingIn(first.folder), tail);
    const second = await serve({ ...pool(), folder: first.folder, gateway: { shadow } });
    await Promise.all(Array.from({ length: 5 }, () => second.ask('long '.repeat(130_000))));
    await second.gateway.close();
    expect(await readRecording(recordingIn(first.folder))).toHaveLength(before + 5);
  });

  test('leaves alone a file that is not a recording', async () => {
    const recording = join(scratchFolder(), 'notes.txt');
    writeFileSync(recording, 'My notes');
    await expect(serve({ ...pool(), gateway: { shadow: { ...shadow, recording } } })).rejects.toThrow(
      /is not a recording/,
    );
    expect(readFileSync(recording, 'utf8')).toBe('My notes');
  });
});

test('a policy file is taken up with no restart, and a bad one changes nothing', async () => {
  const policyPath = join(scratchFolder(), 'policy.json');
  const { gateway, ask, logs, metric } = await serve({ ...pool(), policyPath, gateway: { shadow } });
  expect(gateway.mode).toBe('shadow');
  writeFileSync(policyPath, JSON.stringify(premiumOnlyFile('big')));
  await eventually(() => expect(gateway.mode).toBe('policy'));
  for (const [text, cause] of [
    ['{"format":', /policy\.json: not valid JSON/],
    [JSON.stringify(premiumOnlyFile('other')), /policy\.json: .*needs the premium model "other"/],
  ]) {
    writeFileSync(policyPath, text);
    await gateway.refresh();
    expect(logs.at(-1)).toMatch(cause);
    expect(await metric('daa_policy_file_rejected')).toBe(1);
    expect(Object.fromEntries((await ask('Hi')).headers)).toMatchObject({
      'x-daa-mode': 'policy',
      'x-daa-model': 'big',
    });
  }
  // This policy always asks the premium model, so more questions are still worth recording.
  await samplesEnd({ metric }, 2);
  expect(await metric('daa_samples_total{purpose="shadow",outcome="done"}')).toBe(2);
});

describe('drift', () => {
  const certified = (maxDisagreement) => ({
    ...agreementPolicy(),
    name: 'learned',
    certificate: { maxLoss: 0.02, confidence: 0.95, questions: 500, gradedBy: 'premium-agreement', maxDisagreement },
  });
  const gateway = { audit: { sampleRate: 1 } };

  async function askUntilDrift(served) {
    for (let count = 0; served.gateway.mode !== 'drift'; count++) {
      expect(count).toBeLessThan(50);
      await served.ask('Changed?');
      await served.gateway.refresh();
    }
  }

  test('audits count as cost, and a broken bound falls back to premium, also after a restart', async () => {
    const premium = ({ messages }) => ({ text: messages[0].content === 'Changed?' ? '7' : '4', costUsd: 0.01 });
    const records = [];
    const options = {
      ...pool(premium, '4'),
      onDecision: (record) => records.push(record),
      policy: certified(0.05),
      gateway,
    };
    const served = await serve(options);
    let saved = 0;
    for (let count = 0; count < 20; count++)
      saved += Number((await served.ask('Usual?')).headers.get('x-daa-saved-usd'));
    await eventually(() => expect(records).toHaveLength(40));
    expect(served.gateway.mode).toBe('policy');
    expect(await served.metric('daa_cost_usd_total{purpose="audit"')).toBeCloseTo(0.2, 9);
    expect(await served.metric('daa_saved_usd')).toBeCloseTo(saved - 0.2, 6);
    expect(records.reduce((sum, { savedUsd }) => sum + savedUsd, 0)).toBeCloseTo(saved - 0.2, 6);

    await askUntilDrift(served);
    expect(Object.fromEntries((await served.ask('Usual?')).headers)).toMatchObject({
      'x-daa-mode': 'drift',
      'x-daa-model': 'big',
    });
    expect(served.logs.join()).toContain('sudden rise in losses');
    expect(await (await fetch(`${served.url}/health`)).json()).toEqual({ status: 'ok', mode: 'drift' });

    await served.gateway.close();
    expect((await serve({ ...options, folder: served.folder })).gateway.mode).toBe('drift');
    expect((await serve({ ...options, folder: served.folder, policy: certified(0.06) })).gateway.mode).toBe('policy');
  });

  test.skipIf(!redisProgram)("one replica's alarm reaches the others", async () => {
    const options = { ...pool('7', '4'), policy: certified(0.05), gateway, redisUrl: (await startRedis()).url };
    const [first, second] = [await serve(options), await serve(options)];
    await askUntilDrift(first);
    await eventually(() => expect(second.gateway.mode).toBe('drift'));
  });
});
