import {
  beliefFeatures,
  beliefsOf,
  CORE_BELIEF_FEATURES,
  CORE_PREMIUM_FEATURES,
  CORE_SCORE_FEATURES,
  costFeatures,
  dot,
  premiumFeatures,
  scoreFeatures,
  situationOf,
  standingOf,
  spokesmanOf,
  type Forecast,
  type LearnedPolicyFile,
  type Situation,
  type Standing,
  type Vote,
} from '@daa/engine/learning';
import type { Random } from '@daa/spec';
import type { Attempt, Row } from '../dataset/dataset.ts';
import { fitForecaster } from './forecasts.ts';
import { fitScorer } from './scorer.ts';
import { leastSquares } from './linear.ts';
import { fitLogistic, FOLDS, type CrossFit, type Example } from './logistic.ts';
import type { Team } from './team.ts';

/** A training question once a set of cheap seats has answered. */
export interface Stage {
  situation: Situation;
  /** The seat whose answer leads, or -1. */
  chosen: number;
  /** For each seat, the probability that its answer is right: 0 where it has no vote. */
  beliefs: number[];
}

/** A training question, as judged by models that were fitted without it. */
export interface Case {
  forecast: Forecast;
  /** By seat. */
  attempts: (Attempt | undefined)[];
  /** By seat, relative to the premium model's mean cost. */
  costs: number[];
  /** By the set of seats asked, one bit each. Undefined where the recording lacks an answer of the set. */
  stages: (Stage | undefined)[];
}

export interface Evidence extends Pick<
  LearnedPolicyFile,
  'forecaster' | 'scorer' | 'tokenWeights' | 'believer' | 'premiumModel'
> {
  cases: Case[];
}

export interface EvidenceOptions {
  costUnit: number;
  readsTask: boolean;
  comparesAnswers: boolean;
  random: Random;
}

const SETS_PER_QUESTION = Number(process.env.SPQ ?? 8);
export const MAX_CHEAP_CALLS = Number(process.env.DEPTH ?? 5);

export function seatsIn(asked: number): number[] {
  const seats: number[] = [];
  for (let seat = 0; asked >> seat > 0; seat++) if ((asked >> seat) & 1) seats.push(seat);
  return seats;
}

/** Every set of cheap seats that a policy could ask: a model's samples come in order. */
export function possibleSets({ seats }: Team): number[] {
  return Array.from({ length: 2 ** (seats.length - 1) }, (_, cheap) => cheap << 1).filter((asked) => {
    const members = seatsIn(asked).map((seat) => seats[seat]!);
    return (
      members.length <= MAX_CHEAP_CALLS &&
      members.every(({ model, sample }) => sample < members.filter((member) => member.model === model).length)
    );
  });
}

/** Fits the forecaster, the scorer and the believer in turn, each to what the one before says of rows it never saw. */
export function fitEvidence(
  rows: readonly Row[],
  team: Team,
  { costUnit, readsTask, comparesAnswers, random }: EvidenceOptions,
): Evidence {
  const tasks = rows.map((row) => (readsTask ? row.task : []));
  const { forecaster, forecasts } = fitForecaster(rows, tasks, team.panel, costUnit);
  const scorer = fitScorer(rows, forecasts, team);
  const teamSize = team.models.length;
  const questions = rows.map((row, index) => {
    const attempts = team.seats.map(({ model, sample }) => row.attempts[team.models[model]!]![sample]);
    const votes = attempts.map((attempt, seat): Vote | undefined => {
      if (!attempt?.view) return undefined;
      const { model } = team.seats[seat]!;
      const score = scorer.scoreOf(attempt.view, model, index);
      return { model, score, view: attempt.view, group: comparesAnswers ? attempt.group : seat };
    });
    return { attempts, votes, forecast: { ...forecasts[index]!, models: forecasts[index]!.models.slice(0, teamSize) } };
  });

  const sets = possibleSets(team).map((asked) => ({ asked, seats: seatsIn(asked) }));
  const bySize = Object.values(Object.groupBy(sets.slice(1), ({ seats }) => seats.length)) as (typeof sets)[];
  const draws = questions.map(() =>
    Array.from({ length: SETS_PER_QUESTION }, () => {
      const sized = bySize[Math.floor(random.next() ** 1.5 * bySize.length)]!;
      return sized[random.integer(sized.length)]!;
    }),
  );
  const examples: Example[] = [];
  questions.forEach(({ attempts, votes, forecast }, index) => {
    for (const { seats } of draws[index]!) {
      const voters = seats.filter((seat) => votes[seat]);
      const cast = voters.map((seat) => votes[seat]!);
      for (const seat of voters) {
        if (spokesmanOf(votes[seat]!, cast) !== votes[seat]) continue;
        const features = beliefFeatures(votes[seat]!, comparesAnswers ? cast : [], forecast);
        examples.push({
          features,
          correct: attempts[seat]!.correct,
          fold: index % FOLDS,
          weight: Number(process.env.BW ?? 2) / SETS_PER_QUESTION,
        });
      }
    }
  });
  const believer = fitLogistic(examples, examples[0]!.features.length, CORE_BELIEF_FEATURES);

  const tables = questions.map(({ attempts, votes, forecast }, index) => {
    const stages: (Omit<Stage, 'situation'> & { standing: Standing })[] = [];
    for (const { asked, seats } of sets) {
      if (!seats.every((seat) => attempts[seat])) continue;
      const voters = seats.filter((seat) => votes[seat]);
      const cast = voters.map((seat) => votes[seat]!);
      const believed = beliefsOf(cast, forecast, believer.without[index % FOLDS]!, comparesAnswers);
      const beliefs = attempts.map((_, seat) => believed[voters.indexOf(seat)] ?? 0);
      const standing = standingOf(cast, believed, forecast);
      stages[asked] = { standing, beliefs, chosen: voters[standing.leader] ?? -1 };
    }
    return stages;
  });

  const [wrong, right]: Example[][] = [[], []];
  const cost = leastSquares(1);
  questions.forEach(({ attempts, forecast }, index) => {
    for (const { asked } of [sets[0]!, ...draws[index]!]) {
      const stage = tables[index]![asked];
      if (!stage) continue;
      const features = premiumFeatures(stage.standing, forecast);
      const samples = rows[index]!.attempts[0]!;
      for (const { correct, costUsd } of samples) {
        const weight = 1 / SETS_PER_QUESTION / Math.sqrt(samples.length);
        (attempts[stage.chosen]?.correct ? right : wrong)!.push({ features, correct, fold: index % FOLDS, weight });
        cost.add(
          costFeatures(stage.standing, forecast),
          costUsd / costUnit / forecast.models[0]!.cost,
          weight * forecast.models[0]!.cost,
        );
      }
    }
  });
  const size = wrong![0]!.features.length;
  const [rescues, confirms] = [
    fitLogistic(wrong!, size, CORE_PREMIUM_FEATURES),
    fitLogistic(right!, size, CORE_PREMIUM_FEATURES),
  ];
  const premiumModel = { rescues: rescues.weights, confirms: confirms.weights, cost: cost.solve() };
  const cases = questions.map(({ attempts, forecast }, index): Case => {
    const premium = {
      rescues: rescues.without[index % FOLDS]!,
      confirms: confirms.without[index % FOLDS]!,
      cost: premiumModel.cost,
    };
    return {
      forecast,
      attempts,
      costs: attempts.map((attempt) => (attempt?.costUsd ?? NaN) / costUnit),
      stages: tables[index]!.map(({ standing, beliefs, chosen }) => ({
        situation: situationOf(standing, forecast, premium),
        beliefs,
        chosen,
      })),
    };
  });
  return {
    forecaster: { pool: forecaster.pool, models: forecaster.models.slice(0, teamSize) },
    // The weights of the panel's other models come last.
    scorer: scorer.weights.slice(0, scorer.weights.length - team.panel.length + teamSize),
    tokenWeights: scorer.tokenWeights,
    believer: believer.weights,
    premiumModel,
    cases,
  };
}
