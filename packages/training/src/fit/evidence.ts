import {
  beliefsOf,
  situationOf,
  standingOf,
  type Forecast,
  type LearnedPolicyFile,
  type Situation,
  type Standing,
  type Vote,
} from '@daa/router/fit';
import type { Random } from '@daa/spec';
import type { Attempt, Row } from '../dataset/dataset.ts';
import { DRAWS_PER_QUESTION, drawSets, fitBeliever, type Ballot } from './believer.ts';
import { fitForecaster } from './forecasts.ts';
import { FOLDS } from './logistic.ts';
import { fitPremiumModel, type Juncture } from './premium-model.ts';
import { fitScorer } from './scorer.ts';
import { possibleSets, type SeatSet, type Team } from './team.ts';

interface Tally {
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
  /** By the set of cheap seats asked, one bit each. Undefined where the recording lacks an answer of the set. */
  stages: ((Tally & { situation: Situation }) | undefined)[];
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

/** The stages after the scorer have few weights, so more questions than this would cost memory and change little. */
const MAX_CASES = 3000;

function tallyAll(
  { attempts, votes, forecast }: Ballot,
  sets: readonly SeatSet[],
  believer: number[],
  comparesAnswers: boolean,
): (Tally & { standing: Standing })[] {
  const tallies: (Tally & { standing: Standing })[] = [];
  for (const { asked, seats } of sets) {
    if (!seats.every((seat) => attempts[seat])) continue;
    const voters = seats.filter((seat) => votes[seat]);
    const cast = voters.map((seat) => votes[seat]!);
    const believed = beliefsOf(cast, forecast, believer, comparesAnswers);
    const beliefs = attempts.map((_, seat) => (voters.includes(seat) ? believed[voters.indexOf(seat)]! : 0));
    const standing = standingOf(cast, believed, forecast);
    tallies[asked] = { standing, beliefs, chosen: voters[standing.leader] ?? -1 };
  }
  return tallies;
}

/** Fits the policy's four models in turn, each to what the one before says of rows that it never saw. */
export function fitEvidence(
  rows: readonly Row[],
  team: Team,
  { costUnit, readsTask, comparesAnswers, random }: EvidenceOptions,
): Evidence {
  const tasks = rows.map((row) => (readsTask ? row.task : []));
  const { forecaster, forecasts } = fitForecaster(rows, tasks, team.panel, costUnit);
  const scorer = fitScorer(rows, forecasts, team);
  const teamSize = team.models.length;
  const setsBySize = possibleSets(team);
  const ballots = rows.slice(0, MAX_CASES).map((row, index): Ballot => {
    const attempts = team.seats.map(({ model, sample }) => row.attempts[team.models[model]!]![sample]);
    const votes = attempts.map((attempt, seat): Vote | undefined => {
      if (!attempt?.view) return undefined;
      const { model } = team.seats[seat]!;
      const score = scorer.scoreOf(attempt.view, model, index);
      return { model, view: attempt.view, score, group: comparesAnswers ? attempt.group : seat };
    });
    const forecast = { ...forecasts[index]!, models: forecasts[index]!.models.slice(0, teamSize) };
    return { attempts, votes, forecast, draws: drawSets(setsBySize, random) };
  });

  const believer = fitBeliever(ballots, comparesAnswers);
  const sets = setsBySize.flat();
  const tallies = ballots.map((ballot, row) => tallyAll(ballot, sets, believer.without[row % FOLDS]!, comparesAnswers));
  const junctures = ballots.flatMap(({ attempts, forecast, draws }, row) =>
    [sets[0]!, ...draws].flatMap(({ asked }): Juncture[] => {
      const tally = tallies[row]![asked];
      if (!tally) return [];
      const leaderIsRight = attempts[tally.chosen]?.correct ?? false;
      const samples = rows[row]!.attempts[0]!;
      return [
        {
          standing: tally.standing,
          forecast,
          leaderIsRight,
          samples,
          fold: row % FOLDS,
          weight: 1 / DRAWS_PER_QUESTION,
        },
      ];
    }),
  );
  const premiumModel = fitPremiumModel(junctures, costUnit);

  return {
    forecaster: { pool: forecaster.pool, models: forecaster.models.slice(0, teamSize) },
    // The weights of the panel's other models come last.
    scorer: scorer.weights.slice(0, scorer.weights.length - team.panel.length + teamSize),
    tokenWeights: scorer.tokenWeights,
    believer: believer.weights,
    premiumModel: premiumModel.all,
    cases: ballots.map(({ attempts, forecast }, row) => ({
      forecast,
      attempts,
      costs: attempts.map((attempt) => (attempt?.costUsd ?? NaN) / costUnit),
      stages: tallies[row]!.map(({ standing, beliefs, chosen }) => ({
        situation: situationOf(standing, forecast, premiumModel.without[row % FOLDS]!),
        beliefs,
        chosen,
      })),
    })),
  };
}
