import { createRandom } from '@daa/spec';
import { expect, test } from 'vitest';
import { readDataset } from '../src/dataset/prepare.ts';
import { splitForStream, streamRecording } from '../src/index.ts';

const WORDS = 'apples pears crates boats miles coins tickets lamps chairs bricks hats ropes'.split(' ');

/** The cheap models are right as often as the premium one, on questions that each have their own words. */
function recording(count) {
  const random = createRandom(1);
  return Array.from({ length: count }, (_, index) => {
    const answer = (costUsd, slip) => {
      const correct = random.next() > 0.04;
      return { text: String(index + (correct ? 0 : slip)), correct, inputTokens: 20, outputTokens: 5, costUsd };
    };
    const content = `How many ${random
      .shuffle([...WORDS])
      .slice(0, 6)
      .join(' and ')} make ${index}?`;
    const answers = { big: answer(1, 1000), a: answer(0.02, 2000), b: answer(0.03, 3000) };
    return { id: `q${index}`, messages: [{ role: 'user', content }], answers };
  });
}

test('no question is both fitted to and drawn, not even as a copy', async () => {
  const questions = recording(40);
  const copies = questions.map((question) => ({ ...structuredClone(question), id: `${question.id} again` }));
  const { fitted, drawn } = splitForStream(
    await readDataset([...questions, ...copies], { premium: 'big' }),
    undefined,
    1,
  );
  const prompts = (rows) => new Set(rows.map(({ request }) => request.messages[0].content));
  expect([prompts(fitted).size, prompts(drawn.flat()).size, prompts([...fitted, ...drawn.flat()]).size]).toEqual([
    20, 20, 40,
  ]);
});

test('the cost falls, counts the audits, and is dearer without grades', async () => {
  const options = { premium: 'big', requests: 3000 };
  const graded = await streamRecording(recording(400), options);
  const ungraded = await streamRecording(recording(400), { ...options, grade: false, train: false });
  expect(graded.secondHalf.costShare).toBeLessThan(graded.timeline[0].costShare);
  expect(graded.costUsd * 3000).toBeCloseTo(graded.status.costUsd, 6);
  expect(graded.auditShare * 3000).toBeGreaterThanOrEqual(graded.status.audits * 0.9);
  expect(graded.loss).toBeLessThanOrEqual(graded.lossBound);
  expect([graded.grades > 0, ungraded.grades]).toEqual([true, 0]);
  expect(ungraded.secondHalf.costShare).toBeGreaterThan(graded.secondHalf.costShare);
});
