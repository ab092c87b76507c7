import { isDeepStrictEqual } from 'node:util';
import { STEP_LIMIT, type PlanCraftExample } from './environment.ts';
import { applyTransfer, countItems } from './inventory.ts';
import { FULL_SEARCH, nextTransfer } from './next-action.ts';
import type { Action, Observation } from './protocol.ts';
import type { RecipeBook } from './recipes.ts';

/** How many actions the planner needs from here: infinitely many if it does not finish. */
function actionsLeft(book: RecipeBook, { target, inventory }: Observation): number {
  for (let actions = 0; actions <= STEP_LIMIT; actions++) {
    if (countItems(inventory).has(target)) return actions;
    const transfer = nextTransfer(book, { target, inventory }, FULL_SEARCH);
    if (!transfer) break;
    inventory = applyTransfer(book, inventory, transfer);
  }
  return Infinity;
}

/** A training label: the action brings the target nearer, or rightly calls the task impossible. */
export function makesProgress(book: RecipeBook, state: PlanCraftExample, action: Action): boolean {
  if (action.kind === 'impossible') return state.impossible;
  if (action.kind !== 'move' && action.kind !== 'smelt') return false;
  const inventory = applyTransfer(book, state.inventory, action);
  const planned = nextTransfer(book, state, FULL_SEARCH);
  if (isDeepStrictEqual(action, planned)) return true;
  return actionsLeft(book, { target: state.target, inventory }) < actionsLeft(book, state);
}
