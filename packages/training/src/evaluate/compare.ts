import { percentileInterval, resample, weightedSum, type Estimate } from '@daa/stats';
import type { Result, Score } from '../baselines/router.ts';
import { mean } from '@daa/stats';
import { apgr, costWithinOnePoint, ONE_POINT } from './frontier.ts';

/** Two bills that differ by less than this share are one. */
const ROUNDING = 1e-9;

export interface Summary extends Score {
  /** The mean, where every call's latency was recorded. */
  latencyMs?: number;
}

/** How a result stands against the premium model's. */
export interface AgainstPremium {
  /** Its accuracy less the premium model's. */
  accuracyGap: Estimate;
  /** Its cost as a share of the premium model's. */
  costShare: Estimate;
}

export interface Point extends Summary, AgainstPremium {
  label: string;
}

export interface MethodResult {
  points: Point[];
  /** As a share of the premium model's cost. */
  costWithinOnePoint: Estimate;
  /** DAA's `costWithinOnePoint` less this method's, on the same resamples. Negative when DAA is cheaper. */
  daaGap: Estimate;
  apgr?: number;
}

/** One setting's out-of-fold result on every row. */
export interface Series {
  label: string;
  results: Result[];
}

export function summaryOf(results: readonly Result[]): Summary {
  const latencyMs = mean(results.map((result) => result.latencyMs ?? NaN));
  return {
    accuracy: mean(results.map(({ correct }) => Number(correct))),
    costUsd: mean(results.map(({ costUsd }) => costUsd)),
    ...(!Number.isNaN(latencyMs) && { latencyMs }),
  };
}

export interface Comparison {
  methods: ReadonlyMap<string, readonly Series[]>;
  premium: readonly Result[];
  cheapest: Score;
  /** Rows that are resampled together, since copies of a prompt and steps of a conversation are not independent evidence. */
  groups: readonly (readonly number[])[];
  seed: number;
}

type Sample = Pick<Comparison, 'premium' | 'groups' | 'seed'>;

/** One resample's scores of some series. Each is given as drawn, and with the luck of an unseen loss or win. */
interface World {
  premium: Score;
  drawn: Score[];
  unlucky: Score[];
  lucky: Score[];
}

/** Scores every method, one of which must be `daa`, with intervals from one shared set of resamples. */
export function compareMethods({ methods, cheapest, ...sample }: Comparison): Record<string, MethodResult> {
  const series = [...methods.values()].flat();
  const worlds = resampleWorlds(series, sample);
  const reference = summaryOf(sample.premium);
  const frontiers = [...methods].map(([name, list]) => {
    const places = list.map((one) => series.indexOf(one));
    const points = places.map((place) => pointOf(series[place]!, place, worlds, reference));
    const costs = (luck: Exclude<keyof World, 'premium'>): number[] =>
      worlds.map((world) =>
        costWithinOnePoint(
          places.map((place) => world[luck][place]!),
          world.premium,
        ),
      );
    const value = costWithinOnePoint(points, reference);
    return { name, points, cost: spanning(value, costs('lucky'), costs('unlucky')), drawn: costs('drawn') };
  });
  const daa = frontiers.find(({ name }) => name === 'daa')!;
  const results = frontiers.map(({ name, points, cost, drawn }): [string, MethodResult] => {
    const gaps = drawn.map((own, world) => daa.drawn[world]! - own);
    // While one question is worth more than a point, only the two costs' own ranges bound their difference.
    const isCoarse = sample.groups.length < 1 / ONE_POINT && name !== 'daa';
    const range = isCoarse
      ? { low: daa.cost.low - cost.high, high: daa.cost.high - cost.low }
      : percentileInterval(gaps);
    const daaGap = { value: daa.cost.value - cost.value, ...range };
    return [name, { points, costWithinOnePoint: cost, daaGap, apgr: apgr(points, cheapest, reference) }];
  });
  return Object.fromEntries(results);
}

/** Scores some series by themselves. */
export function pointsOf(series: readonly Series[], sample: Sample): Point[] {
  const worlds = resampleWorlds(series, sample);
  return series.map((one, place) => pointOf(one, place, worlds, summaryOf(sample.premium)));
}

function pointOf({ label, results }: Series, place: number, worlds: readonly World[], reference: Score): Point {
  const summary = summaryOf(results);
  const gaps = (luck: 'lucky' | 'unlucky'): number[] =>
    worlds.map((world) => world[luck][place]!.accuracy - world.premium.accuracy);
  const shares = worlds.map(({ drawn, premium }) => drawn[place]!.costUsd / premium.costUsd);
  return {
    label,
    ...summary,
    accuracyGap: spanning(summary.accuracy - reference.accuracy, gaps('unlucky'), gaps('lucky')),
    costShare: spanning(summary.costUsd / reference.costUsd, shares, shares),
  };
}

function spanning(value: number, lower: readonly number[], upper: readonly number[]): Estimate {
  return { value, low: percentileInterval(lower).low, high: percentileInterval(upper).high };
}

/**
 * A bootstrap knows only the losses that it has seen, so on 30 questions with none it is sure of none. Each resample
 * therefore gains one more group, a loss for the lower end and a win for the upper, with an exponential weight. That
 * is how Clopper and Pearson's interval differs from a plain one, and it fades as the sample grows.
 */
function resampleWorlds(series: readonly Series[], { premium, groups, seed }: Sample): World[] {
  const sizes = Float64Array.from(groups, (group) => group.length);
  function scorerOf(results: readonly Result[]): (draws: Float64Array, rows: number) => Score {
    const totals = (field: 'correct' | 'costUsd'): Float64Array =>
      Float64Array.from(groups, (group) => group.reduce((sum, row) => sum + Number(results[row]![field]), 0));
    const [correct, cost] = [totals('correct'), totals('costUsd')];
    return (draws, rows) => ({
      accuracy: weightedSum(correct, draws) / rows,
      costUsd: weightedSum(cost, draws) / rows,
    });
  }
  const scorePremium = scorerOf(premium);
  const scorers = series.map(({ results }) => scorerOf(results));
  // The premium model itself cannot lose to the premium model.
  const canDiffer = series.map(({ results }) =>
    results.some(
      ({ correct, costUsd }, row) =>
        Number(correct) !== Number(premium[row]!.correct) ||
        Math.abs(costUsd - premium[row]!.costUsd) > ROUNDING * costUsd,
    ),
  );
  const drawn = resample(groups.length, seed, (draws) => {
    const rows = weightedSum(sizes, draws);
    return { premium: scorePremium(draws, rows), drawn: scorers.map((score) => score(draws, rows)) };
  });
  return drawn.map((world, index) => {
    const weight = -Math.log((index + 0.5) / drawn.length);
    const unseenShare = -Math.expm1(-weight / groups.length);
    const withUnseen = (gap: number): Score[] =>
      world.drawn.map(({ accuracy, costUsd }, place) => ({
        accuracy: canDiffer[place] ? accuracy + unseenShare * (world.premium.accuracy + gap - accuracy) : accuracy,
        costUsd,
      }));
    return { ...world, unlucky: withUnseen(-1), lucky: withUnseen(1) };
  });
}
