import { join } from 'node:path';
import { readJson } from '@daa/io';
import type { Episode, Task, TaskSource } from '@daa/spec';
import { z } from 'zod';
import { indexCases, readOptions } from '../shared/cases.ts';
import { createPlanCraftEnvironment, STEP_LIMIT, type PlanCraftExample } from './environment.ts';
import { makesProgress } from './grade.ts';
import { ACTION_FORMATS, ACTION_NAMES, observationText, parseAction, type ActionName } from './protocol.ts';
import { readRecipeBook, type RecipeBook } from './recipes.ts';
import { planCraftStandIns } from './stand-ins.ts';

/** The agent's replies. Scoring plays them again. */
type PlanCraftOutcome = string[];

const optionShape = {
  split: z
    .enum(['test', 'val', 'train', 'test.small', 'val.small', 'test.small.easy', 'val.small.easy'])
    .default('test'),
  actions: z
    .string()
    .transform((list) => list.split(','))
    .pipe(z.array(z.enum(ACTION_NAMES)))
    .default([...ACTION_NAMES]),
};

const exampleSchema = z
  .object({
    id: z.string(),
    target: z.string(),
    impossible: z.boolean(),
    complexity_split: z.string(),
    slotted_inventory: z.record(z.string().regex(/^\d+$/), z.object({ type: z.string(), quantity: z.number() })),
  })
  .transform(({ slotted_inventory: slots, ...example }) => ({
    ...example,
    inventory: new Map(Object.entries(slots).map(([slot, stack]) => [Number(slot), stack])),
  }));

const ACTION_HELP: Record<ActionName, string> = {
  move: 'moves items between slots. Moving the result out of [0] uses up one of each ingredient in the grid',
  smelt: 'smelts items, one for one and without fuel, and puts the product in the target slot',
  impossible: 'gives up. This is right only when the target cannot be made from the inventory',
  think: 'lets you reason, and changes nothing',
  search: 'lists the recipes for an item',
};

function instructions(actions: readonly ActionName[]): string {
  return [
    'Make the target item by the crafting rules of Minecraft, from the inventory shown.',
    'The crafting grid has the rows [A1] [A2] [A3], [B1] [B2] [B3] and [C1] [C2] [C3]. Storage is [I1] to [I36].',
    'When the grid holds a recipe, its result shows in [0]. Nothing can be put into [0].',
    `You succeed once the target is in a slot other than [0]. You have ${STEP_LIMIT} replies.`,
    'Reply with exactly one action, and no other text:',
    ...actions.map((name) => `- ${ACTION_FORMATS[name]} ${ACTION_HELP[name]}.`),
    'For example: move: from [I7] to [B2] with quantity 1',
  ].join('\n');
}

function startEpisode(
  book: RecipeBook,
  example: PlanCraftExample,
  actions: readonly ActionName[],
): Episode<PlanCraftOutcome> {
  const environment = createPlanCraftEnvironment(book, example, actions);
  const replies: string[] = [];
  return {
    request: {
      messages: [
        { role: 'system', content: instructions(actions) },
        { role: 'user', content: observationText(example) },
      ],
    },
    step({ text }) {
      replies.push(text);
      const step = environment.step(text);
      if (step.terminated || step.truncated) return undefined;
      return [{ role: 'user', content: step.text, ...(step.failed && { is_error: true }) }];
    },
    outcome: () => replies,
    grade: ({ text }) => makesProgress(book, { ...example, ...environment.observe() }, parseAction(text, actions)),
  };
}

export async function loadPlanCraft(source: TaskSource): Promise<Task<PlanCraftOutcome>> {
  const { split, actions } = readOptions('plancraft', optionShape, source);
  const path = join(source.folder, 'plancraft', 'data', `${split}.json`);
  const examples = indexCases(path, await readJson(path, z.array(exampleSchema)));
  const book = await readRecipeBook(source.folder);
  return {
    name: 'plancraft',
    ids: examples.ids,
    settings: { split, actions: actions.join(',') },
    maxSteps: STEP_LIMIT,
    standIns: planCraftStandIns(book),
    start: (id) => startEpisode(book, examples.get(id), actions),
    score(id, replies) {
      const example = examples.get(id);
      const environment = createPlanCraftEnvironment(book, example, actions);
      const steps = replies.map((reply) => environment.step(reply));
      const reward = steps.find((step) => step.terminated)?.reward ?? 0;
      const failedActions = steps.filter((step) => step.failed).length;
      return { correct: reward === 1, metrics: { [`${example.complexity_split}Accuracy`]: reward, failedActions } };
    },
  };
}
