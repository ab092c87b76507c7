import { join } from 'node:path';
import { writeAtomically } from '@daa/io';
import { openaiCompatible } from '@daa/providers/openai';
import { createRandom, textOf } from '@daa/spec';
import { readRecording } from '@daa/spec/files';
import { dataPath, hasData, scratchFolder } from '@daa/test-support';
import { trainPolicy } from '@daa/training';
import { describe, expect, test } from 'vitest';
import { eventually, serve, vendor } from './harness.ts';

const PREMIUM = 'claude-3-5-sonnet-20241022';
const SHADOWED = 1000;
const AT_ONCE = 20;

/** The list price that a model's recorded costs imply. */
function priceOf(questions, model) {
  const [first, second] = questions.map(({ answers }) => answers[model]);
  const determinant = (first.inputTokens * second.outputTokens - second.inputTokens * first.outputTokens) / 1e6;
  return {
    input: (first.costUsd * second.outputTokens - second.costUsd * first.outputTokens) / determinant,
    output: (first.inputTokens * second.costUsd - second.inputTokens * first.costUsd) / determinant,
  };
}

describe.skipIf(!hasData)('with the gsm8k recording played by a loopback server', () => {
  test('unlabelled shadow traffic trains a policy, which serves unseen questions more cheaply', async () => {
    const questions = createRandom(1).shuffle(await readRecording(dataPath('recordings', 'gsm8k.jsonl.gz')));
    const byPrompt = new Map(questions.map((question) => [textOf(question.messages.at(-1)), question]));
    const server = await vendor(({ model, body }) => {
      const { text, inputTokens, outputTokens } = byPrompt.get(body.messages.at(-1).content).answers[model];
      return { text, usage: { input: inputTokens, output: outputTokens } };
    });
    const model = (name) => openaiCompatible(name, { baseUrl: server.url, price: priceOf(questions, name) });
    const cheapestFirst = Object.keys(questions[0].answers).sort(
      (a, b) => priceOf(questions, a).output - priceOf(questions, b).output,
    );
    const folder = scratchFolder();
    const policyPath = join(folder, 'policy.json');
    const { gateway, ask, metric } = await serve({
      premium: model(PREMIUM),
      economy: cheapestFirst.slice(0, 4).map(model),
      folder,
      policyPath,
      random: createRandom(1).next,
      gateway: {
        shadow: { budgetUsd: 5, sampleRate: 1, recordPrompts: true, recording: 'shadow.jsonl' },
        // Over so few requests the autopilot's opening audits would hide what the policy itself saves.
        audit: { sampleRate: 0 },
      },
    });
    const chosenFor = async ({ messages }) => (await (await ask('', { messages })).json()).model;

    for (let sent = AT_ONCE; sent <= SHADOWED; sent += AT_ONCE) {
      expect(new Set(await Promise.all(questions.slice(sent - AT_ONCE, sent).map(chosenFor)))).toEqual(
        new Set([PREMIUM]),
      );
      await eventually(async () =>
        expect(await metric('daa_samples_total{purpose="shadow",outcome="done"}')).toBe(sent),
      );
    }

    // Rows land in the order that their calls end. Sorting them makes the test repeat.
    const recording = await readRecording(join(folder, 'shadow.jsonl'));
    recording.sort((a, b) => (textOf(a.messages.at(-1)) < textOf(b.messages.at(-1)) ? -1 : 1));
    const { policy } = await trainPolicy(recording, { premium: PREMIUM, maxLoss: 0.05 });
    expect(policy).toMatchObject({ kind: 'learned', certificate: { gradedBy: 'premium-agreement' } });
    await writeAtomically(policyPath, JSON.stringify(policy));
    await eventually(() => expect(gateway.mode).toBe('policy'));

    const unseen = questions.slice(SHADOWED);
    const spentBefore = await metric('daa_cost_usd_total');
    const served = [];
    for (const question of unseen) served.push(question.answers[await chosenFor(question)]);
    await eventually(() => expect(server.calls.every(({ outcome }) => outcome === 'completed')).toBe(true));
    const premium = unseen.map(({ answers }) => answers[PREMIUM]);
    const accuracy = (answers) => answers.filter(({ correct }) => correct).length / answers.length;
    const costShare =
      ((await metric('daa_cost_usd_total')) - spentBefore) / premium.reduce((sum, { costUsd }) => sum + costUsd, 0);
    console.log({ accuracy: accuracy(served), premiumAccuracy: accuracy(premium), costShare });
    expect(gateway.mode).toBe('policy');
    expect(costShare).toBeLessThan(0.5);
    expect(accuracy(premium) - accuracy(served)).toBeLessThanOrEqual(policy.certificate.maxLoss);
  }, 600_000);
});
