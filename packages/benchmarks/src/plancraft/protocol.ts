// The text that passes between agent and environment. What the environment says follows the official one.
import { OUTPUT_SLOT, SLOT_NAMES, type Inventory, type Stack, type Transfer } from './inventory.ts';
import type { RecipeBook } from './recipes.ts';

export const ACTION_NAMES = ['move', 'smelt', 'impossible', 'think', 'search'] as const;
export type ActionName = (typeof ACTION_NAMES)[number];

export type Action =
  | Transfer
  | { kind: 'impossible' | 'think' }
  | { kind: 'search'; item: string }
  | { kind: 'malformed'; message: string };

export interface Observation {
  target: string;
  inventory: Inventory;
}

const MAX_QUANTITY = 64;

export const ACTION_FORMATS: Record<ActionName, string> = {
  move: '`move: from [Source] to [Target] with quantity N`',
  smelt: '`smelt: from [Source] to [Target] with quantity N`',
  impossible: '`impossible: <reason>`',
  think: '`think: <thought message>`',
  search: '`search: <recipe name>`',
};

/** The first of `names` that appears in the reply decides what it is. */
export function parseAction(reply: string, names: readonly ActionName[]): Action {
  const kind = names.find((name) => reply.includes(`${name}:`));
  if (!kind) return { kind: 'malformed', message: `Only select actions from the following: ${names.join(', ')}` };
  if (kind === 'impossible' || kind === 'think') return { kind };
  if (kind !== 'search') return parseTransfer(kind, reply);
  const item = /search: *(\w+)/.exec(reply)?.[1];
  return item ? { kind, item } : formatError(kind, 'the name of an item is missing');
}

function parseTransfer(kind: Transfer['kind'], reply: string): Action {
  const from = SLOT_NAMES.indexOf(/ from (\[[ABCI]?\d+\])/.exec(reply)?.[1] ?? '');
  const to = SLOT_NAMES.indexOf(/ to (\[[ABCI]?\d+\])/.exec(reply)?.[1] ?? '');
  const quantity = Number(/with quantity (\d+)/.exec(reply)?.[1] ?? 0);
  if (from < 0) return formatError(kind, '[Source] must be [0] or [A1] to [C3] or [I1] to [I36]');
  if (from === to) return formatError(kind, '[Source] and [Target] must be different');
  if (to <= OUTPUT_SLOT) return formatError(kind, '[Target] must be [A1] to [C3] or [I1] to [I36]');
  if (quantity < 1 || quantity > MAX_QUANTITY)
    return formatError(kind, `quantity must be between 1 and ${MAX_QUANTITY}`);
  return { kind, from, to, quantity };
}

function formatError(name: ActionName, cause: string): Action {
  return { kind: 'malformed', message: `Format Error: ${cause}. Correct format: ${ACTION_FORMATS[name]}` };
}

export function transferText({ kind, from, to, quantity }: Transfer): string {
  return `${kind}: from ${SLOT_NAMES[from]} to ${SLOT_NAMES[to]} with quantity ${quantity}`;
}

export function observationText({ target, inventory }: Observation): string {
  const stacks = [...inventory].sort(([first], [second]) => first - second);
  const lines = stacks.map(([slot, { type, quantity }]) => `\n - ${type} ${SLOT_NAMES[slot]} quantity ${quantity}`);
  return `Craft an item of type: ${target}\ninventory:${lines.join('')}`;
}

/** The inverse of `observationText`. Any other text gives undefined. */
export function parseObservation(text: string): Observation | undefined {
  const target = /^Craft an item of type: (\w+)\ninventory:/.exec(text)?.[1];
  if (!target) return undefined;
  const inventory = new Map<number, Stack>();
  for (const [, type, slot, quantity] of text.matchAll(/^ - (\w+) (\[\w+\]) quantity (\d+)$/gm))
    inventory.set(SLOT_NAMES.indexOf(slot!), { type: type!, quantity: Number(quantity) });
  return { target, inventory };
}

/** One layout for each recipe. The official search draws the layout at random; this one repeats. */
export function searchText(book: RecipeBook, item: string): string {
  const recipes = book.byResult.get(item);
  if (!recipes) return 'Could not find a recipe by that name.';
  const entries = recipes.map(({ kind, ingredients }, index) => {
    const lines = ingredients.map(({ items, cell }) =>
      kind === 'smelting' ? `smelt ${items.join(' or ')}\n` : `${items[0]} at ${SLOT_NAMES[cell + 1]}\n`,
    );
    return `recipe ${index + 1}:\n${lines.join('')}`;
  });
  return `Recipes to craft ${item}:\n${entries.join('')}`;
}
