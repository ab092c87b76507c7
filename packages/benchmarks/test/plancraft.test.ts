import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkTask } from '@daa/spec/testing';
import { hasData } from '@daa/test-support';
import { useUpstream } from '@daa/test-support/upstream';
import * as fc from 'fast-check';
import { beforeAll, describe, expect, it } from 'vitest';
import { loadPlanCraft } from '../src/index.ts';
import { createPlanCraftEnvironment } from '../src/plancraft/environment.ts';
import {
  ACTION_NAMES,
  observationText,
  parseAction,
  parseObservation,
  transferText,
} from '../src/plancraft/protocol.ts';
import { readRecipeBook } from '../src/plancraft/recipes.ts';
import { countCorrect, play, readVectors, say } from './play.ts';

describe('the text protocol', () => {
  const slot = (min) => fc.integer({ min, max: 45 });
  const quantity = fc.integer({ min: 1, max: 64 });

  it('reads back every transfer and observation that it writes', () => {
    const transfer = fc.record({ kind: fc.constantFrom('move', 'smelt'), from: slot(0), to: slot(1), quantity });
    const stacks = fc.array(fc.tuple(slot(0), fc.record({ type: fc.constantFrom('stick', 'oak_log'), quantity })));
    const property = fc.property(
      transfer.filter(({ from, to }) => from !== to),
      stacks,
      (action, entries) => {
        expect(parseAction(`I will ${transferText(action)}.`, ACTION_NAMES)).toEqual(action);
        const observation = { target: 'torch', inventory: new Map(entries) };
        expect(parseObservation(observationText(observation))).toEqual(observation);
      },
    );
    fc.assert(property, { seed: 1 });
  });

  it.each([
    ['move: from [I1] to [I1] with quantity 1', 'must be different'],
    ['move: from [I1] to [0] with quantity 1', '[Target] must be'],
    ['smelt: from [I37] to [I1] with quantity 1', '[Source] must be'],
    ['move: from [I1] to [A1] with quantity 65', 'between 1 and 64'],
    ['search:', 'Correct format: `search: <recipe name>`'],
    [' from ['.repeat(150_000), 'Only select actions from the following: move, smelt, impossible, think, search'],
  ])('turns down malformed reply %#', (reply, message) => {
    expect(parseAction(reply, ACTION_NAMES).message).toContain(message);
  });
});

describe.skipIf(!hasData)('PlanCraft', () => {
  const copy = useUpstream('plancraft');
  let task, book;
  beforeAll(async () => {
    task = await loadPlanCraft(copy);
    book = await readRecipeBook(copy.folder);
  });

  it('reproduces every step recorded from the official environment', async () => {
    const examples = JSON.parse(readFileSync(join(copy.folder, 'plancraft/data/test.json'), 'utf8'));
    let steps = 0;
    for (const episode of await readVectors('plancraft-episodes')) {
      expect((await task.start(episode.id)).request.messages[1].content).toBe(episode.initial);
      const { impossible } = examples.find(({ id }) => id === episode.id);
      const environment = createPlanCraftEnvironment(book, { ...parseObservation(episode.initial), impossible }, [
        'move',
        'smelt',
        'impossible',
      ]);
      for (const { action, ...expected } of episode.steps) {
        const { failed, ...step } = environment.step(action);
        expect(step, `${episode.id}: ${action}`).toEqual(expected);
        steps++;
      }
      const score = await task.score(
        episode.id,
        episode.steps.map(({ action }) => action),
      );
      expect(score.correct).toBe(episode.success);
    }
    expect(steps).toBe(10_156);
  });

  it.each(['impossible:', 'impossible: no way'])('scores 100 of 580 for always answering "%s"', async (text) => {
    expect(task.ids).toHaveLength(580);
    expect(await countCorrect(task, () => say(text))).toBe(100);
  });

  it('thinks, searches, and marks an action that changes nothing as an error', async () => {
    const replies = [
      'think: hm',
      'search: stick',
      'search: nothing',
      'move: from [C3] to [A1] with quantity 1',
      'hello',
    ];
    const { messages, metrics } = await play(task, task.ids[0], (_, step) => say(replies[step] ?? 'impossible: done'));
    const [first, ...seen] = messages.filter(({ role }) => role === 'user');
    expect(seen.map((message) => message.is_error ?? false)).toEqual([false, false, false, true, true]);
    expect(seen[0].content).toBe('Ok');
    expect(seen[1].content).toMatch(/^Recipes to craft stick:\nrecipe 1:\n\w+ at \[A1\]\n\w+ at \[B1\]\n/);
    expect(seen[3].content).toBe(first.content);
    expect(metrics.failedActions).toBe(2);
  });

  it('has a planner that solves every task from the text alone, and a heuristic that solves fewer', async () => {
    const { economy, premium } = task.standIns;
    expect(await countCorrect(task, (request) => premium.generate(request))).toBe(580);
    const solved = await countCorrect(task, (request) => economy.generate(request));
    expect(solved).toBeGreaterThan(100);
    expect(solved).toBeLessThan(580);
  });

  it('labels a step by whether it makes progress', async () => {
    const episode = await task.start(task.ids[1]);
    expect(episode.grade(await task.standIns.premium.generate(episode.request))).toBe(true);
    for (const text of ['impossible: no', 'move: from [C3] to [A1] with quantity 1', 'hello'])
      expect(episode.grade(say(text))).toBe(false);
  });

  it('keeps the contract of a task, and names a bad option', async () => {
    await checkTask(task);
    await expect(loadPlanCraft({ ...copy, options: { split: 'dev' } })).rejects.toThrow(/split: .*"train"/);
    await expect(loadPlanCraft({ ...copy, options: { mode: 'x' } })).rejects.toThrow('no option "mode"');
  });
});
