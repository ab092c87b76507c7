import { createHash } from 'node:crypto';
import { createRandom, InputError } from '@daa/spec';
import type { Dataset } from '../dataset/dataset.ts';

export type Split = 'random' | 'tag';

/** The rows, grouped by prompt. Copies that differ only in case or spacing count as the same prompt. */
export function promptGroups({ rows }: Dataset): number[][] {
  const groups = Map.groupBy(rows.keys(), (index) => {
    const { request, trace } = rows[index]!;
    const images = request.messages.flatMap(({ content }) =>
      Array.isArray(content) ? content.flatMap((part) => (part.type === 'image_url' ? part.image_url.url : [])) : [],
    );
    const text = [trace.context, ...trace.steps].join(' ').toLowerCase().replace(/\s+/g, ' ').trim();
    return createHash('sha256').update(text).update(images.join()).digest('base64');
  });
  return [...groups.values()];
}

/** Deals the rows into folds of about equal size. Copies of a prompt, or all the rows of a tag, stay together. */
export function dealFolds(dataset: Dataset, count: number, split: Split, seed: number): number[][] {
  const prompts = promptGroups(dataset);
  const firstTag = ([row]: number[]): string | undefined => dataset.rows[row!]!.question.tags?.[0];
  const groups = split === 'tag' ? [...Map.groupBy(prompts, firstTag).values()].map((lists) => lists.flat()) : prompts;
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
