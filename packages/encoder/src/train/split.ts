import { InputError, type Random } from '@daa/spec';
import type { Example } from './examples.ts';

export type Part = 'training' | 'validation' | 'test';

const TEST_SHARE = 0.25;
const VALIDATION_SHARE = 0.15;
const MIN_GROUPS = 20;

/** Each example's part. A group is never divided. */
export function splitByGroup(examples: readonly Example[], random: Random): Part[] {
  // Sorted first, so that the order of files and lines does not move the split.
  const groups = random.shuffle([...new Set(examples.map(({ group }) => group))].sort());
  if (groups.length < MIN_GROUPS)
    throw new InputError(
      `Training needs at least ${MIN_GROUPS} different tasks, and these files hold ${groups.length}.`,
    );
  const shares = new Map(groups.map((group, index) => [group, index / groups.length]));
  return examples.map(({ group }) => {
    const share = shares.get(group)!;
    if (share < TEST_SHARE) return 'test';
    return share < TEST_SHARE + VALIDATION_SHARE ? 'validation' : 'training';
  });
}
