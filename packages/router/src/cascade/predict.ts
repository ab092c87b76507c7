import { acceptAction, gainsInOrder, type Situation } from '../plan/situation.ts';

/**
 * Asks its voters in turn, until `quorum` of them agree or no longer can, and failing that its fall-back.
 * With no voters it is a single model.
 */
export interface Cascade {
  voters: number[];
  quorum: number;
  fallback: number;
}

/** Its models are members of the team. */
export interface CascadePlan extends Cascade {
  kind: 'cascade';
  costWeight: number;
}

export function cascadeGains({ voters, quorum, fallback }: Cascade, situation: Situation): number[] {
  const { asked, tally } = situation;
  const accept = acceptAction(situation);
  const waiting = voters.filter((member) => !(asked & (1 << member)));
  if (tally.majority >= quorum) return gainsInOrder(situation, [accept]);
  const hasFallenBack = asked & (1 << fallback) && (waiting.length === 0 || !voters.includes(fallback));
  if (hasFallenBack) return gainsInOrder(situation, [accept]);
  if (tally.majority + waiting.length >= quorum) return gainsInOrder(situation, [...waiting, fallback]);
  return gainsInOrder(situation, [asked & (1 << fallback) ? accept : fallback]);
}
