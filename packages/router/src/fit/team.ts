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

const CHEAP_MEMBERS = 5;
const MAX_PANEL = 10;
const MIN_ANSWERS = 20;
/** Models are ranked by their accuracy less this much for each premium answer's worth of cost. */
const RANKING_COST_WEIGHT = 0.3;
/** Above this share of the premium cost, a model is too dear for a second opinion, and must outrank the premium one. */
const DEAR = 0.5;
/** A further sample repeats its model's mistakes, so it ranks as if it were this much less accurate. */
const REPEAT_PENALTY = 0.1;

/** Shortlists the pool. Planning then decides which of the members are worth asking, and when. */
export function pickTeam(dataset: Dataset, rows: readonly Row[]): Team {
  const premiumCost = mean(rows.map((row) => row.attempts[0]![0]!.costUsd));
  const ranked: { source: number; sample: number; merit: number; isUseful: boolean }[] = [];
  for (let source = 1; source < dataset.models.length; source++) {
    const answered = rows.filter((row) => row.attempts[source]!.length > 0);
    // Against the premium model on the same questions, since a model may have missed the hard ones.
    const lead = mean(
      answered.map(({ attempts }) => Number(attempts[source]![0]!.correct) - Number(attempts[0]![0]!.correct)),
    );
    const cost = mean(answered.map((row) => row.attempts[source]![0]!.costUsd)) / premiumCost;
    const merit = lead - RANKING_COST_WEIGHT * cost;
    const isUseful = cost <= DEAR || merit >= -RANKING_COST_WEIGHT;
    for (let sample = 0; sample < CHEAP_MEMBERS; sample++) {
      const count = answered.filter((row) => row.attempts[source]!.length > sample).length;
      if (count < Math.min(MIN_ANSWERS, rows.length / 2)) break;
      ranked.push({ source, sample, isUseful, merit: merit - REPEAT_PENALTY * sample });
    }
  }
  ranked.sort((first, second) => second.merit - first.merit);
  const chosen = [{ source: 0, sample: 0 }, ...ranked.filter(({ isUseful }) => isUseful).slice(0, CHEAP_MEMBERS)];
  const models = [...new Set(chosen.map(({ source }) => source))];
  return {
    models,
    members: chosen.map(({ source, sample }) => ({ model: models.indexOf(source), sample })),
    panel: [...new Set([...models, ...ranked.map(({ source }) => source)])].slice(0, MAX_PANEL),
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
    if (isInOrder) (bySize[chosen.length] ??= []).push(asked);
  }
  return bySize;
}
