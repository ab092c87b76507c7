import type { Diversity, Reading } from './diversity.ts';

/** A reading, and the index of the first one that it agrees with. */
export interface Grouped {
  reading: Reading;
  group: number;
}

/** The group that a further reading joins: an earlier reading's index, or else its own. */
export function groupOf(reading: Reading, earlier: readonly Grouped[], diversity: Pick<Diversity, 'compare'>): number {
  // "5" matches both "5 kg" and "5 lb", so an answer joins a group only if it matches every member.
  const agreed = earlier.findIndex(
    ({ group }, index) =>
      group === index &&
      earlier.every((member) => member.group !== group || diversity.compare(member.reading, reading) === 'same'),
  );
  return agreed === -1 ? earlier.length : agreed;
}
