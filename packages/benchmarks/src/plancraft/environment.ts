import { applyTransfer, countItems, type Inventory } from './inventory.ts';
import { observationText, parseAction, searchText, type ActionName, type Observation } from './protocol.ts';
import type { RecipeBook } from './recipes.ts';

export const STEP_LIMIT = 30;

export interface PlanCraftExample extends Observation {
  impossible: boolean;
}

interface PlanCraftStep {
  text: string;
  reward: number;
  terminated: boolean;
  truncated: boolean;
  /** The reply was malformed, or was a move or a smelt that changed nothing. */
  failed: boolean;
}

interface PlanCraftEnvironment {
  observe(): Observation;
  step(reply: string): PlanCraftStep;
}

export function createPlanCraftEnvironment(
  book: RecipeBook,
  example: PlanCraftExample,
  actions: readonly ActionName[],
): PlanCraftEnvironment {
  const { target, impossible } = example;
  let inventory: Inventory = example.inventory;
  let steps = 0;

  function act(reply: string): Pick<PlanCraftStep, 'text'> & Partial<PlanCraftStep> {
    if (++steps > STEP_LIMIT) return { text: `Max steps (${STEP_LIMIT}) reached`, truncated: true };
    const action = parseAction(reply, actions);
    switch (action.kind) {
      case 'malformed':
        return { text: action.message, failed: true };
      case 'think':
        return { text: 'Ok' };
      case 'search':
        return { text: searchText(book, action.item) };
      case 'impossible':
        return {
          text: 'Plancraft environment is terminate due to stop action',
          reward: Number(impossible),
          terminated: true,
        };
      default: {
        const before = inventory;
        inventory = applyTransfer(book, before, action);
        const crafted = countItems(inventory).has(target);
        const text = observationText({ target, inventory });
        return { text, reward: Number(crafted), terminated: crafted, failed: inventory === before };
      }
    }
  }

  return {
    observe: () => ({ target, inventory }),
    step: (reply) => ({ reward: 0, terminated: false, truncated: false, failed: false, ...act(reply) }),
  };
}
