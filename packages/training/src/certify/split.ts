import { createHash } from 'node:crypto';
import { createRandom, InputError } from '@daa/spec';
import type { Dataset, Row } from '../dataset/dataset.ts';

export type Split = 'random' | 'tag';

/** The steps of one conversation, each as the rows that are copies of it. Most hold one step with one row. */
export type Conversation = number[][];

/** A row that continues another belongs to its conversation. Rows that differ only in case or spacing are copies. */
export function conversationsOf({ rows }: Dataset): Conversation[] {
  const histories = rows.map(fingerprintsOf);
  const promptOf = (row: number): string | undefined => histories[row]!.at(-1);
  const recorded = new Set([...rows.keys()].map(promptOf));
  const conversations = Map.groupBy(rows.keys(), (row) => histories[row]!.find((prefix) => recorded.has(prefix)));
  return [...conversations.values()].map((members) => [...Map.groupBy(members, promptOf).values()]);
}

/** A fingerprint of the prompt as it stood after each of its messages. */
function fingerprintsOf({ request, trace }: Row): string[] {
  const plain = (text: string): string => `${text.toLowerCase().replace(/\s+/g, ' ').trim()}\0`;
  const hash = createHash('sha256').update(plain(trace.context));
  const turns = request.messages.filter(({ role }) => role !== 'system' && role !== 'developer');
  if (turns.length === 0) return [hash.digest('base64')];
  return turns.map(({ content }, step) => {
    for (const part of Array.isArray(content) ? content : [])
      if (part.type === 'image_url') hash.update(part.image_url.url);
    return hash.update(plain(trace.steps[step]!)).copy().digest('base64');
  });
}

/** Proving a two-point bound takes more questions than learning a good policy does. */
export const HELD_OUT_SHARE = 0.6;
/** Past this, a further question does more good in fitting. */
const MAX_HELD_OUT = 3000;

/** Splits whole conversations. A copy of a prompt is no new evidence, so each held-out step keeps one row. */
export function holdOut(dataset: Dataset, seed: number): { fitted: number[]; heldOut: number[][] } {
  const conversations = createRandom(seed).shuffle(conversationsOf(dataset));
  let wanted = Math.min(MAX_HELD_OUT, conversations.flat().length * HELD_OUT_SHARE);
  const heldOut: number[][] = [];
  while (wanted > 0) {
    const steps = conversations.pop()!;
    heldOut.push(steps.map(([row]) => row!));
    wanted -= steps.length;
  }
  return { fitted: conversations.flat(2), heldOut };
}

/** Deals the rows into folds of about equal size. A conversation, or all the rows of a tag, stays together. */
export function dealFolds(dataset: Dataset, count: number, split: Split, seed: number): number[][] {
  const units = conversationsOf(dataset).map((steps) => steps.flat());
  const firstTag = ([row]: number[]): string | undefined => dataset.rows[row!]!.question.tags?.[0];
  const groups = split === 'tag' ? [...Map.groupBy(units, firstTag).values()].map((lists) => lists.flat()) : units;
  if (groups.length < count) {
    const unit = split === 'tag' ? 'tags' : 'questions';
    throw new InputError(`${count} folds need at least ${count} different ${unit}, but there are ${groups.length}.`);
  }
  const folds = Array.from({ length: count }, (): number[] => []);
  for (const group of createRandom(seed).shuffle(groups)) {
    const smallest = folds.reduce((best, fold) => (fold.length < best.length ? fold : best));
    for (const row of group) smallest.push(row);
  }
  return folds;
}
