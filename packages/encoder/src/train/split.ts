import { InputError, type Random } from '@daa/spec';
import { splitGroups } from '@daa/stats';
import type { Example } from './examples.ts';

export type Part = 'training' | 'validation' | 'test';

const TEST_SHARE = 0.25;
const VALIDATION_SHARE = 0.15;
const MIN_GROUPS = 20;

/** Each example's part. A group is never divided. */
export function splitByGroup(examples: readonly Example[], random: Random): Part[] {
  // Sorted first, so that the order of files and lines does not move the split.
  const groups = [...new Set(examples.map(({ group }) => group))].sort();
  if (groups.length < MIN_GROUPS)
    throw new InputError(
      `Training needs at least ${MIN_GROUPS} different tasks, and these files hold ${groups.length}.`,
    );
  const [test, validation] = splitGroups(groups, [TEST_SHARE, VALIDATION_SHARE], random).map((part) => new Set(part));
  return examples.map(({ group }) => (test!.has(group) ? 'test' : validation!.has(group) ? 'validation' : 'training'));
}
