import { createRandom, InputError } from '@daa/spec';
import { dealFolds } from '@daa/stats';
import type { Conversation } from '../dataset/conversations.ts';

export type Split = 'random' | 'tag';

/** Proving a two-point bound takes more questions than learning a good policy does. */
export const HELD_OUT_SHARE = 0.6;
/** Past this, a further conversation does more good in fitting. */
const MAX_HELD_OUT = 3000;

/** Splits whole conversations. A copy of a prompt is no new evidence, so each held-out step keeps one row. */
export function holdOut(
  conversations: readonly Conversation[],
  seed: number,
): { fitted: number[]; heldOut: number[][] } {
  const shuffled = createRandom(seed).shuffle([...conversations]);
  const heldOut = shuffled.splice(-Math.min(MAX_HELD_OUT, Math.ceil(shuffled.length * HELD_OUT_SHARE)));
  return { fitted: shuffled.flat(2), heldOut: heldOut.map((steps) => steps.map(([row]) => row!)) };
}

/** Deals the rows into folds of about equal size. A conversation, or all the rows of a tag, stays together. */
export function foldsOf(
  conversations: readonly Conversation[],
  tagOf: (row: number) => string | undefined,
  count: number,
  split: Split,
  seed: number,
): number[][] {
  const units = conversations.map((steps) => steps.flat());
  const groups =
    split === 'tag' ? [...Map.groupBy(units, ([row]) => tagOf(row!)).values()].map((lists) => lists.flat()) : units;
  if (groups.length < count) {
    const unit = split === 'tag' ? 'tags' : 'questions';
    throw new InputError(`${count} folds need at least ${count} different ${unit}, but there are ${groups.length}.`);
  }
  return dealFolds(groups, count, createRandom(seed));
}
