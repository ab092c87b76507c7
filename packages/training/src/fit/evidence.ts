import {
  beliefFeatures,
  beliefsOf,
  CORE_BELIEF_FEATURES,
  CORE_SCORE_FEATURES,
  dot,
  finalVote,
  scoreFeatures,
  situationOf,
  type Forecast,
  type LearnedPolicyFile,
  type Situation,
  type Vote,
} from '@daa/engine/learning';
import type { Random } from '@daa/spec';
import type { Attempt, Row } from '../dataset/dataset.ts';
import { fitForecaster } from './forecasts.ts';
import { fitLogistic, FOLDS, type CrossFit, type Example } from './logistic.ts';
import type { Team } from './team.ts';

/** A training question once a set of seats has answered. */
export interface Stage extends Situation {
  /** The seat whose answer would be accepted, or -1. */
  chosen: number;
  /** For each seat, the probability that its answer is right: 0 where it has no vote. */
  beliefs: number[];
}

/** A training question, as judged by models that were fitted without it. */
export interface Case {
  forecast: Forecast;
  /** By seat. */
  attempts: (Attempt | undefined)[];
  /** By the set of seats asked, one bit each. Undefined where the recording lacks an answer of the set. */
  stages: (Stage | undefined)[];
}

export interface Evidence extends Pick<LearnedPolicyFile, 'forecaster' | 'scorer' | 'believer'> {
  cases: Case[];
}

export interface EvidenceOptions {
  costUnit: number;
  readsTask: boolean;
  comparesAnswers: boolean;
  random: Random;
}

const SETS_PER_QUESTION = Number(process.env.SPQ ?? 10);
export const MAX_CHEAP_CALLS = Number(process.env.DEPTH ?? 5);

export function seatsIn(asked: number): number[] {
  const seats: number[] = [];
  for (let seat = 0; asked >> seat > 0; seat++) if ((asked >> seat) & 1) seats.push(seat);
  return seats;
}

/** Every set of seats that a policy could ask: a model's samples come in order. */
export function possibleSets({ seats }: Team): number[] {
  return Array.from({ length: 2 ** seats.length }, (_, asked) => asked).filter((asked) => {
    const members = seatsIn(asked).map((seat) => seats[seat]!);
    return (
      seatsIn(asked >> 1).length <= MAX_CHEAP_CALLS &&
      members.every(({ model, sample }) => sample < members.filter((member) => member.model === model).length)
    );
  });
}

function fitScorer(rows: readonly Row[], forecasts: readonly Forecast[], { panel }: Team): CrossFit {
  const examples: Example[] = rows.flatMap((row, index) =>
    panel.flatMap((source, model) =>
      row.attempts[source]!.flatMap(({ view, correct }, _, samples) =>
        view
          ? [
              {
                features: scoreFeatures(view, model, forecasts[index]!),
                correct,
                fold: index % FOLDS,
                weight: 1 / samples.length,
              },
            ]
          : [],
      ),
    ),
  );
  return fitLogistic(examples, examples[0]!.features.length, CORE_SCORE_FEATURES);
}

/** Fits the forecaster, the scorer and the believer in turn, each to what the one before says of rows it never saw. */
export function fitEvidence(
  rows: readonly Row[],
  team: Team,
  { costUnit, readsTask, comparesAnswers, random }: EvidenceOptions,
): Evidence {
  const tasks = rows.map((row) => (readsTask ? row.task : new Float32Array(0)));
  const { forecaster, forecasts } = fitForecaster(rows, tasks, team.panel, costUnit);
  const scorer = fitScorer(rows, forecasts, team);
  const teamSize = team.models.length;
  const questions = rows.map((row, index) => {
    const attempts = team.seats.map(({ model, sample }) => row.attempts[team.models[model]!]![sample]);
    const votes = attempts.map((attempt, seat): Vote | undefined => {
      if (!attempt?.view) return undefined;
      const { model } = team.seats[seat]!;
      const score = dot(scorer.without[index % FOLDS]!, scoreFeatures(attempt.view, model, forecasts[index]!));
      return { model, score, view: attempt.view, group: comparesAnswers ? attempt.group : seat };
    });
    return { attempts, votes, forecast: { ...forecasts[index]!, models: forecasts[index]!.models.slice(0, teamSize) } };
  });

  const sets = possibleSets(team).map((asked) => ({ asked, seats: seatsIn(asked) }));
  const bySize = Object.values(Object.groupBy(sets.slice(1), ({ seats }) => seats.length)) as (typeof sets)[];
  const examples: Example[] = [];
  questions.forEach(({ attempts, votes, forecast }, index) => {
    for (let draw = 0; draw < SETS_PER_QUESTION; draw++) {
      // Small sets are drawn most often, as they are met most often.
      const sized = bySize[Math.floor(random.next() ** 1.5 * bySize.length)]!;
      const voters = sized[random.integer(sized.length)]!.seats.filter((seat) => votes[seat]);
      const cast = voters.map((seat) => votes[seat]!);
      for (const seat of voters) {
        const features = beliefFeatures(votes[seat]!, comparesAnswers ? cast : [], forecast);
        examples.push({
          features,
          correct: attempts[seat]!.correct,
          fold: index % FOLDS,
          weight: 3 / SETS_PER_QUESTION / voters.length,
        });
      }
    }
  });
  const believer = fitLogistic(examples, examples[0]!.features.length, CORE_BELIEF_FEATURES);

  const cases = questions.map(({ attempts, votes, forecast }, index): Case => {
    const stages: Case['stages'] = [];
    for (const { asked, seats } of sets) {
      if (!seats.every((seat) => attempts[seat])) continue;
      const voters = seats.filter((seat) => votes[seat]);
      const cast = voters.map((seat) => votes[seat]!);
      const believed = beliefsOf(cast, forecast, believer.without[index % FOLDS]!, comparesAnswers);
      const beliefs = attempts.map((_, seat) => believed[voters.indexOf(seat)] ?? 0);
      const { leader, confidence, rivalConfidence, dissent } = situationOf(cast, believed);
      stages[asked] = {
        leader,
        confidence,
        rivalConfidence,
        dissent,
        beliefs,
        chosen: voters[finalVote(cast, believed)] ?? -1,
      };
    }
    return { forecast, attempts, stages };
  });
  return {
    forecaster: { pool: forecaster.pool, models: forecaster.models.slice(0, teamSize) },
    // The weights of the panel's other models come last.
    scorer: scorer.weights.slice(0, scorer.weights.length - team.panel.length + teamSize),
    believer: believer.weights,
    cases,
  };
}
