import { matchGrid, smeltingOf, type RecipeBook } from './recipes.ts';

export const OUTPUT_SLOT = 0;
export const GRID_SLOTS: readonly number[] = [1, 2, 3, 4, 5, 6, 7, 8, 9];
export const STORAGE_SLOTS: readonly number[] = Array.from({ length: 36 }, (_, index) => index + 10);
export const SLOT_NAMES: readonly string[] = [
  '[0]',
  ...['A', 'B', 'C'].flatMap((row) => [1, 2, 3].map((column) => `[${row}${column}]`)),
  ...STORAGE_SLOTS.map((_, index) => `[I${index + 1}]`),
];

export interface Stack {
  readonly type: string;
  readonly quantity: number;
}

/** The stacks by slot. Empty slots are absent. */
export type Inventory = ReadonlyMap<number, Stack>;

export interface Transfer {
  kind: 'move' | 'smelt';
  from: number;
  to: number;
  quantity: number;
}

/** The inventory after a move or a smelt. One that cannot be done returns the same inventory. */
export function applyTransfer(book: RecipeBook, inventory: Inventory, transfer: Transfer): Inventory {
  const { kind, from, to } = transfer;
  const source = inventory.get(from);
  if (!source || source.quantity < transfer.quantity || (kind === 'smelt' && from === OUTPUT_SLOT)) return inventory;
  const type = kind === 'smelt' ? smeltingOf(book, source.type)?.result : source.type;
  if (type === undefined) return inventory;
  const quantity = from === OUTPUT_SLOT ? source.quantity : transfer.quantity;
  const present = inventory.get(to);
  if (present && (present.type !== type || present.quantity + quantity > (book.stackLimits.get(type) ?? 1)))
    return inventory;

  const next = new Map(inventory);
  next.set(to, { type, quantity: (present?.quantity ?? 0) + quantity });
  remove(next, from, quantity);
  if (from === OUTPUT_SLOT) for (const slot of GRID_SLOTS) if (inventory.has(slot)) remove(next, slot, 1);
  refreshOutput(book, next);
  return next;
}

function remove(inventory: Map<number, Stack>, slot: number, quantity: number): void {
  const stack = inventory.get(slot)!;
  if (stack.quantity === quantity) inventory.delete(slot);
  else inventory.set(slot, { type: stack.type, quantity: stack.quantity - quantity });
}

function refreshOutput(book: RecipeBook, inventory: Map<number, Stack>): void {
  const placed = GRID_SLOTS.flatMap((slot, cell) =>
    inventory.has(slot) ? [{ item: inventory.get(slot)!.type, cell }] : [],
  );
  const recipe = matchGrid(book, placed);
  if (recipe) inventory.set(OUTPUT_SLOT, { type: recipe.result, quantity: recipe.count });
  else inventory.delete(OUTPUT_SLOT);
}

/** How many of each item there are. The output slot only shows what could be made, so it does not count. */
export function countItems(inventory: Inventory): Map<string, number> {
  const counts = new Map<string, number>();
  for (const [slot, { type, quantity }] of inventory)
    if (slot !== OUTPUT_SLOT) counts.set(type, (counts.get(type) ?? 0) + quantity);
  return counts;
}
