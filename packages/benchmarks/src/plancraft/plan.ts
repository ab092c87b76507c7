import type { Recipe, RecipeBook } from './recipes.ts';

export interface Craft {
  recipe: Recipe;
  /** The item used for each of the recipe's ingredients. */
  inputs: readonly string[];
}

export interface SearchLimits {
  /** How many recipes deep the search goes below the target. */
  depth: number;
  /** How many partial plans it keeps after each ingredient. One makes it greedy. */
  width: number;
}

interface Plan {
  crafts: readonly Craft[];
  /** The actions that it takes from an empty grid. */
  actions: number;
}

type Stock = ReadonlyMap<string, number>;

interface Draft extends Plan {
  /** What the plan so far adds to the stock, or takes from it. */
  changes: Stock;
  /** The inputs gathered for crafts that are not finished, the innermost craft's last. */
  gathered: readonly string[];
}

/** Longer than any episode, with room for plans whose first items are already in the grid. */
const MAX_PLAN_ACTIONS = 45;

/** The shortest plan that chaining backwards from the target finds within the limits. */
export function findPlan(book: RecipeBook, stock: Stock, target: string, limits: SearchLimits): Plan | undefined {
  const obtainable = obtainableItems(book, stock);
  const inStock = (draft: Draft, item: string): boolean => (stock.get(item) ?? 0) + (draft.changes.get(item) ?? 0) > 0;

  // Each of the drafts returned has gathered one more item. `goals` are the items that it is wanted for.
  function gather(draft: Draft, items: readonly string[], goals: readonly string[]): Draft[] {
    return items.flatMap((item) => {
      if (inStock(draft, item)) return [take(draft, item)];
      if (!obtainable.has(item) || goals.includes(item) || goals.length >= limits.depth) return [];
      const recipes = (book.byResult.get(item) ?? []).filter((recipe) => isCovered(recipe, obtainable));
      return recipes.flatMap((recipe) => make(draft, recipe, [...goals, item])).map((made) => take(made, item));
    });
  }

  function make(start: Draft, recipe: Recipe, goals: readonly string[]): Draft[] {
    let drafts = [start];
    for (const { items } of recipe.ingredients)
      drafts = shortest(
        drafts.flatMap((draft) => gather(draft, items, goals)),
        limits.width,
      );
    return drafts.map((draft) => finish(draft, recipe));
  }

  return shortest(gather({ crafts: [], actions: 0, changes: new Map(), gathered: [] }, [target], []), 1)[0];
}

function isCovered({ ingredients }: Recipe, available: ReadonlySet<string>): boolean {
  return ingredients.every(({ items }) => items.some((item) => available.has(item)));
}

/** All that could be made if nothing ever ran out. The search need not try anything else. */
function obtainableItems(book: RecipeBook, stock: Stock): Set<string> {
  const obtainable = new Set(stock.keys());
  for (const item of obtainable)
    for (const recipe of book.byIngredient.get(item) ?? [])
      if (isCovered(recipe, obtainable)) obtainable.add(recipe.result);
  return obtainable;
}

function changed(changes: Stock, item: string, amount: number): Stock {
  return new Map(changes).set(item, (changes.get(item) ?? 0) + amount);
}

function take(draft: Draft, item: string): Draft {
  return { ...draft, changes: changed(draft.changes, item, -1), gathered: [...draft.gathered, item] };
}

function finish({ crafts, actions, changes, gathered }: Draft, recipe: Recipe): Draft {
  const size = recipe.ingredients.length;
  const craft = { recipe, inputs: gathered.slice(-size) };
  // One action smelts a whole stack. A craft takes one for each ingredient, and one to collect the result.
  const added = recipe.kind === 'smelting' ? Number(!crafts.some((earlier) => isSameSmelt(earlier, craft))) : size + 1;
  return {
    crafts: [...crafts, craft],
    actions: actions + added,
    changes: changed(changes, recipe.result, recipe.count),
    gathered: gathered.slice(0, -size),
  };
}

export function isSameSmelt(first: Craft, second: Craft): boolean {
  return first.recipe === second.recipe && first.inputs[0] === second.inputs[0];
}

/** The shortest drafts, keeping one of those that leave the same stock. */
function shortest(drafts: Draft[], width: number): Draft[] {
  const kept = new Map<string, Draft>();
  for (const draft of drafts.sort((first, second) => first.actions - second.actions)) {
    if (kept.size >= width || draft.actions > MAX_PLAN_ACTIONS) break;
    const stockLeft = [...draft.changes]
      .filter(([, amount]) => amount !== 0)
      .sort()
      .join();
    if (!kept.has(stockLeft)) kept.set(stockLeft, draft);
  }
  return [...kept.values()];
}
