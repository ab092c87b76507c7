import type { Row } from './dataset.ts';

/** A part fitted to all the training questions, and for each inner fold one that was fitted without it. */
export interface CrossFitted<Part> {
  all: Part;
  without: Part[];
}

export const INNER_FOLDS = 5;

/** For each row, the group that the inner folds keep together: its conversation, or that conversation's first tag. */
export function innerGroupsOf(rows: readonly Row[], split: 'random' | 'tag' = 'random'): unknown[] {
  const tags = new Map(rows.toReversed().map(({ conversation, question }) => [conversation, question.tags?.[0]]));
  const isByTag = split === 'tag' && new Set(tags.values()).size >= INNER_FOLDS;
  return rows.map(({ conversation }) => (isByTag ? tags.get(conversation) : conversation));
}
