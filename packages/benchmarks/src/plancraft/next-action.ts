import { countItems, GRID_SLOTS, OUTPUT_SLOT, STORAGE_SLOTS, type Inventory, type Transfer } from './inventory.ts';
import { findPlan, isSameSmelt, type Craft, type SearchLimits } from './plan.ts';
import type { Observation } from './protocol.ts';
import type { RecipeBook } from './recipes.ts';

/** The target and its direct ingredients, with no second thoughts. */
export const GREEDY_SEARCH: SearchLimits = { depth: 2, width: 1 };
export const FULL_SEARCH: SearchLimits = { depth: Infinity, width: 64 };

/** The next action towards the target, or undefined when the search finds no plan. */
export function nextTransfer(
  book: RecipeBook,
  { target, inventory }: Observation,
  limits: SearchLimits,
): Transfer | undefined {
  const crafts = findPlan(book, countItems(inventory), target, limits)?.crafts ?? [];
  const [craft] = crafts;
  const free = STORAGE_SLOTS.find((slot) => !inventory.has(slot));
  if (!craft || free === undefined) return undefined;
  if (craft.recipe.kind !== 'smelting') return craftingMove(inventory, craft, free);
  const from = [...STORAGE_SLOTS, ...GRID_SLOTS].find((slot) => inventory.get(slot)?.type === craft.inputs[0])!;
  const wanted = crafts.filter((other) => isSameSmelt(other, craft)).length;
  return { kind: 'smelt', from, to: free, quantity: Math.min(wanted, inventory.get(from)!.quantity) };
}

function craftingMove(inventory: Inventory, { recipe, inputs }: Craft, free: number): Transfer {
  const move = (from: number, to: number, quantity = 1): Transfer => ({ kind: 'move', from, to, quantity });
  const output = inventory.get(OUTPUT_SLOT);
  if (output?.type === recipe.result) return move(OUTPUT_SLOT, free, output.quantity);

  const layout = new Map(recipe.ingredients.map(({ cell }, index) => [GRID_SLOTS[cell]!, inputs[index]!]));
  const misplaced = GRID_SLOTS.find((slot) => inventory.has(slot) && inventory.get(slot)!.type !== layout.get(slot));
  if (misplaced !== undefined) return move(misplaced, free, inventory.get(misplaced)!.quantity);

  const [empty, item] = [...layout].find(([slot]) => !inventory.has(slot)) ?? [];
  // Where two recipes share a layout, the grid is full but shows the other one's result.
  if (empty === undefined) return move(OUTPUT_SLOT, free);
  const hasSpare = (slot: number): boolean => {
    const stack = inventory.get(slot);
    return stack !== undefined && stack.type === item && stack.quantity > (layout.has(slot) ? 1 : 0);
  };
  return move([...STORAGE_SLOTS, ...GRID_SLOTS].find(hasSpare)!, empty);
}
