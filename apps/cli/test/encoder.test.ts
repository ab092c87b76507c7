import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from '@daa/test-support';
import { runDaa } from '@daa/test-support/cli';
import { expect, it } from 'vitest';

it("trains an encoder on a user's traces, and evaluates the file that it wrote", async () => {
  const cwd = scratchFolder();
  const traces = Array.from({ length: 40 }, (_, order) => ({
    messages: [
      { role: 'user', content: `Refund order ${order}.` },
      { role: 'assistant', content: order % 2 ? 'I deleted the account.' : 'I refunded the payment.' },
    ],
    firstMistake: order % 2 ? 1 : null,
  }));
  writeFileSync(join(cwd, 'traces.jsonl'), traces.map((trace) => JSON.stringify(trace)).join('\n'));

  const trained = JSON.parse(
    (await runDaa(['encoder', 'train', 'traces.jsonl', '--out', 'own.json', '--json'], { cwd })).stdout,
  );
  expect(trained.heldOut[0]).toMatchObject({ question: 'trace', count: 10, auroc: { encoder: 1 } });
  const { stdout } = await runDaa(['encoder', 'eval', 'traces.jsonl', '--encoder', 'own.json'], { cwd });
  expect(stdout).toContain(trained.id);
  expect(stdout).toMatch(/traces +│ +40 │ +50\.0% │ +1\.000/);
});
