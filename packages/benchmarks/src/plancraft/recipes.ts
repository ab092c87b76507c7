import { basename, join } from 'node:path';
import { readJson, validate } from '@daa/io';
import { InputError } from '@daa/spec';
import { z } from 'zod';
import { listFiles } from '../shared/files.ts';

const GRID_SIDE = 3;

interface Ingredient {
  /** Any one of these will do. */
  items: readonly string[];
  /** Its place in the grid, counted row by row from 0, when the recipe lies in the top left corner. */
  cell: number;
}

export interface Recipe {
  kind: 'shaped' | 'shapeless' | 'smelting';
  ingredients: readonly Ingredient[];
  result: string;
  count: number;
}

export interface RecipeBook {
  byResult: ReadonlyMap<string, readonly Recipe[]>;
  byIngredient: ReadonlyMap<string, readonly Recipe[]>;
  stackLimits: ReadonlyMap<string, number>;
}

const name = z.string().transform((text) => text.replace('minecraft:', ''));
const choice = z.union([z.object({ item: name }), z.object({ tag: name })]);
const choices = z.union([z.array(choice), choice.transform((single) => [single])]);
const result = z.object({ item: name, count: z.number().default(1) });
const shaped = z.object({ pattern: z.array(z.string()), key: z.record(z.string(), choices), result });
const shapeless = z.object({ ingredients: z.array(choices), result });
const smelting = z.object({ ingredient: choices, result: name });
const constants = z.object({
  items: z.array(z.object({ type: z.string(), stackable: z.boolean(), stackSize: z.number() })),
});

type Tags = ReadonlyMap<string, readonly string[]>;

function itemsOfTag(tags: Tags, tag: string, path: string): string[] {
  const values = tags.get(tag);
  if (!values) throw new InputError(`${path}: uses the tag "${tag}", which has no file`);
  return values.flatMap((value) => (value.startsWith('#') ? itemsOfTag(tags, value.slice(1), path) : [value]));
}

async function readRecipe(path: string, tags: Tags): Promise<Recipe | undefined> {
  const ingredient = (options: z.output<typeof choices>, cell: number): Ingredient => ({
    items: options.flatMap((option) => ('item' in option ? [option.item] : itemsOfTag(tags, option.tag, path))),
    cell,
  });
  const file = await readJson(path, z.looseObject({ type: name }));
  if (file.type === 'crafting_shaped') {
    const { pattern, key, result } = validate(shaped, file, path);
    const ingredients = pattern.flatMap((symbols, row) =>
      [...symbols].flatMap((symbol, column) =>
        key[symbol] ? [ingredient(key[symbol], row * GRID_SIDE + column)] : [],
      ),
    );
    return { kind: 'shaped', ingredients, result: result.item, count: result.count };
  }
  if (file.type === 'crafting_shapeless') {
    const { ingredients, result } = validate(shapeless, file, path);
    return { kind: 'shapeless', ingredients: ingredients.map(ingredient), result: result.item, count: result.count };
  }
  if (file.type !== 'smelting') return undefined;
  const recipe = validate(smelting, file, path);
  return { kind: 'smelting', ingredients: [ingredient(recipe.ingredient, 0)], result: recipe.result, count: 1 };
}

export async function readRecipeBook(folder: string): Promise<RecipeBook> {
  const root = join(folder, 'plancraft', 'environment');
  const tags = new Map<string, string[]>();
  for (const path of await listFiles(join(root, 'tags'), /\.json$/))
    tags.set(basename(path, '.json'), (await readJson(path, z.object({ values: z.array(name) }))).values);

  const byResult = new Map<string, Recipe[]>();
  const byIngredient = new Map<string, Recipe[]>();
  const file = (index: Map<string, Recipe[]>, item: string, recipe: Recipe): unknown =>
    index.set(item, [...(index.get(item) ?? []), recipe]);
  for (const path of await listFiles(join(root, 'recipes'), /\.json$/)) {
    const recipe = await readRecipe(path, tags);
    if (!recipe) continue;
    file(byResult, recipe.result, recipe);
    for (const item of new Set(recipe.ingredients.flatMap(({ items }) => items))) file(byIngredient, item, recipe);
  }

  const { items } = await readJson(join(root, 'assets', 'constants.json'), constants);
  const stackLimits = new Map(items.map((item) => [item.type, item.stackable ? item.stackSize : 1]));
  return { byResult, byIngredient, stackLimits };
}

interface Placed {
  item: string;
  cell: number;
}

/** The recipe that the grid's contents make, given in the order of their cells. */
export function matchGrid(book: RecipeBook, placed: readonly Placed[]): Recipe | undefined {
  if (placed.length === 0) return undefined;
  return book.byIngredient.get(placed[0]!.item)?.find(({ kind, ingredients }) => {
    if (kind === 'smelting' || ingredients.length !== placed.length) return false;
    return kind === 'shaped' ? hasShape(ingredients, placed) : canPair(ingredients, placed);
  });
}

export function smeltingOf(book: RecipeBook, item: string): Recipe | undefined {
  return book.byIngredient.get(item)?.find(({ kind }) => kind === 'smelting');
}

// A shape may be shifted, but not mirrored.
function hasShape(ingredients: readonly Ingredient[], placed: readonly Placed[]): boolean {
  const shift = placed[0]!.cell - ingredients[0]!.cell;
  const columnShift = (placed[0]!.cell % GRID_SIDE) - (ingredients[0]!.cell % GRID_SIDE);
  return ingredients.every(({ items, cell }, index) => {
    const found = placed[index]!;
    const inPlace = found.cell - cell === shift && (found.cell % GRID_SIDE) - (cell % GRID_SIDE) === columnShift;
    return inPlace && items.includes(found.item);
  });
}

function canPair(ingredients: readonly Ingredient[], placed: readonly Placed[]): boolean {
  const [first, ...rest] = placed;
  if (!first) return true;
  // Equal ingredients are tried once, not in every order.
  const tried = new Set<string>();
  return ingredients.some(({ items }, index) => {
    if (!items.includes(first.item) || tried.has(items.join())) return false;
    tried.add(items.join());
    return canPair(ingredients.toSpliced(index, 1), rest);
  });
}
