import { mean } from '@daa/stats';
import type { Dataset, Row } from './dataset.ts';

/** One sample of one model. */
export interface Member {
  /** Its place in `Team.models`. */
  model: number;
  sample: number;
}

export interface Team {
  /** Places in `Dataset.models`, the premium model's first. */
  models: number[];
  /** The premium model's first. */
  members: Member[];
  /** The team's models and then the best of the rest, whose answers also teach what a right answer looks like. */
  panel: number[];
}

/**
 * One cheap member is picked at each of these cost weights, so that the team serves every setting of the ladder: from
 * the cheapest model that is any good to one that can stand in for the premium model.
 */
const PICKING_WEIGHTS = [0.5, 1.5, 10, 0.15, 0.05];
/** A plan asks at most this many cheap members on one step. */
export const MAX_ASKED = 3;
const MAX_PANEL = 8;
/** Above this share of the premium cost, a model is too dear for a second opinion, and must be able to stand in. */
const DEAR = 0.5;
const STAND_IN_WEIGHT = 0.3;
const MIN_ANSWERS = 20;
/** A further sample repeats its model's mistakes, so it ranks as if it were this much less accurate. */
const REPEAT_PENALTY = 0.1;

interface Applicant {
  source: number;
  sample: number;
  /** Its accuracy less the premium model's, and its cost as a share of the premium model's. */
  lead: number;
  cost: number;
}

function isUseful({ lead, cost }: Applicant): boolean {
  return cost <= DEAR || lead > STAND_IN_WEIGHT * (cost - 1);
}

function applicantsOf(rows: readonly Row[], source: number): Applicant[] {
  const answered = rows.filter((row) => row.attempts[source]!.length > 0);
  // Against the premium model on the same questions, since a model may have missed the hard ones.
  const lead = mean(
    answered.map(({ attempts }) => Number(attempts[source]![0]!.correct) - Number(attempts[0]![0]!.correct)),
  );
  const costOf = (model: number): number => mean(answered.map((row) => row.attempts[model]![0]!.costUsd));
  return [...PICKING_WEIGHTS.keys()]
    .filter(
      (sample) =>
        answered.filter((row) => row.attempts[source]!.length > sample).length >=
        Math.min(MIN_ANSWERS, rows.length / 2),
    )
    .map((sample) => ({ source, sample, lead: lead - REPEAT_PENALTY * sample, cost: costOf(source) / costOf(0) }));
}

/** Shortlists the pool. Planning then decides which of the members are worth asking, and when. */
export function pickTeam(dataset: Dataset, rows: readonly Row[]): Team {
  const applicants = [...dataset.models.keys()].slice(1).flatMap((source) => applicantsOf(rows, source));
  const ranked = (list: readonly Applicant[], costWeight: number): Applicant[] =>
    list.toSorted((first, second) => second.lead - first.lead - costWeight * (second.cost - first.cost));
  const picked: Applicant[] = [];
  for (const costWeight of PICKING_WEIGHTS)
    picked.push(
      ...ranked(
        applicants.filter((each) => isUseful(each) && !picked.includes(each)),
        costWeight,
      ).slice(0, 1),
    );
  const chosen = [{ source: 0, sample: 0 }, ...picked];
  const models = [...new Set(chosen.map(({ source }) => source))];
  return {
    models,
    members: chosen.map(({ source, sample }) => ({ model: models.indexOf(source), sample })),
    panel: [...new Set([...models, ...ranked(applicants, PICKING_WEIGHTS[0]!).map(({ source }) => source)])].slice(
      0,
      MAX_PANEL,
    ),
  };
}

/** Every set of cheap members that a policy could ask, one bit each, by size from 0 up. A model's samples come in order. */
export function possibleSets({ members }: Team): number[][] {
  const bySize: number[][] = [];
  for (let asked = 0; asked < 2 ** members.length; asked += 2) {
    const chosen = members.filter((_, member) => asked & (1 << member));
    const isInOrder = chosen.every(
      ({ model, sample }) => sample < chosen.filter((other) => other.model === model).length,
    );
    if (isInOrder && chosen.length <= MAX_ASKED) (bySize[chosen.length] ??= []).push(asked);
  }
  return bySize;
}
