import type { Random } from '@daa/spec';
import { groupedFolds, type Folds } from '@daa/stats';
import { fitAffinity } from '../affinity/fit.ts';
import { NO_AFFINITY } from '../affinity/predict.ts';
import { fitBelief } from '../belief/fit.ts';
import { beliefsOf } from '../belief/predict.ts';
import { tallyOf, type Tally } from '../belief/tally.ts';
import { votesOf, type ScoredAnswer } from '../belief/votes.ts';
import { fitCheck } from '../check/fit.ts';
import { isWorthChecking, scoreAfterPass } from '../check/predict.ts';
import { fitEscalation } from '../escalation/fit.ts';
import { escalationOf } from '../escalation/predict.ts';
import { fitForecaster } from '../forecast/fit.ts';
import { forecastOf, type Forecaster } from '../forecast/predict.ts';
import type { Predictors } from '../predictors.ts';
import { fitScorer } from '../score/fit.ts';
import { scoreOf } from '../score/predict.ts';
import type { TrainingCase } from './cases.ts';
import { INNER_FOLDS, type CrossFitted } from './cross-fitted.ts';
import type { Row } from './dataset.ts';
import { drawSets, pollsOf, type ScoredQuestion } from './scored-question.ts';
import { possibleSets, type Team } from './team.ts';

export interface Evidence {
  predictors: CrossFitted<Predictors>;
  folds: Folds;
  /** One for each of the first rows. */
  cases: TrainingCase[];
}

export interface EvidenceOptions {
  /** For each row, the group that the inner folds keep together. */
  groups: readonly unknown[];
  costUnit: number;
  readsTask: boolean;
  comparesAnswers: boolean;
  verifies: boolean;
  random: Random;
}

/** The parts after the scorer have few weights, so more questions than this would cost memory and change little. */
const MAX_CASES = 3000;

/** Fits the predictors in turn, each to what the ones before say of questions that they never saw. */
export function fitEvidence(rows: readonly Row[], team: Team, options: EvidenceOptions): Evidence {
  const { groups, costUnit, readsTask, comparesAnswers, verifies, random } = options;
  const folds = groupedFolds(groups, INNER_FOLDS, random);
  const tasks = rows.map((row) => (readsTask ? row.task : []));
  const forecaster = fitForecaster(rows, tasks, team.panel, costUnit, folds);
  const forecasts = tasks.map((task, row) => forecastOf(forecaster.without[folds.of[row]!]!, task));
  const scorer = fitScorer(rows, forecasts, team, folds);

  const members = team.members.map(({ model }) => model);
  const answered = rows.slice(0, MAX_CASES).map((row, index) => {
    const fold = folds.of[index]!;
    const forecast = { ...forecasts[index]!, models: forecasts[index]!.models.slice(0, team.models.length) };
    const attempts = team.members.map(({ model, sample }) => row.attempts[team.models[model]!]![sample]);
    const scored = attempts.flatMap((attempt, member) =>
      member > 0 && attempt?.view
        ? { member, attempt, score: scoreOf(scorer.without[fold]!, attempt.view, members[member]!, forecast) }
        : [],
    );
    return { row, fold, forecast, attempts, scored };
  });
  const check = verifies
    ? fitCheck(
        answered.flatMap(({ scored }) => scored),
        costUnit,
      )
    : undefined;
  const affinity = fitAffinity(
    answered.map(({ attempts }) => attempts.slice(1)),
    folds,
  );

  const setsBySize = possibleSets(team);
  const questions = answered.map(({ scored, ...question }): ScoredQuestion & { costs: number[]; failed: number } => {
    const costs = question.attempts.map((attempt) => (attempt?.costUsd ?? 0) / costUnit);
    let failed = 0;
    const answers = scored.flatMap(({ member, attempt, score }): ScoredAnswer[] => {
      if (check && attempt.check && isWorthChecking(check, score)) {
        costs[member]! += attempt.check.costUsd / costUnit;
        if (!attempt.check.passed) {
          failed |= 1 << member;
          return [];
        }
        score = scoreAfterPass(check, score);
      }
      return [
        {
          index: member,
          model: members[member]!,
          group: comparesAnswers ? attempt.group : member,
          score,
          view: attempt.view!,
        },
      ];
    });
    const votes = votesOf(answers, comparesAnswers ? affinity.without[question.fold]! : NO_AFFINITY);
    return {
      ...question,
      costs,
      failed,
      polls: pollsOf(setsBySize, question.attempts, votes),
      draws: drawSets(setsBySize, question.attempts, random),
    };
  });

  const belief = fitBelief(questions, comparesAnswers);
  const tallies = questions.map((question) => tallyAll(question, belief.without[question.fold]!, comparesAnswers));
  const escalation = fitEscalation(questions, (index, asked) => tallies[index]![asked]!.tally, costUnit);

  const ofTeam = ({ pool, models }: Forecaster): Forecaster => ({ pool, models: models.slice(0, team.models.length) });
  const assemble = (pick: <Part>(part: CrossFitted<Part>) => Part): Predictors => ({
    forecaster: ofTeam(pick(forecaster)),
    scorer: pick(scorer),
    ...(check && { check }),
    affinity: comparesAnswers ? pick(affinity) : NO_AFFINITY,
    belief: pick(belief),
    escalation: pick(escalation),
  });
  return {
    predictors: {
      all: assemble(({ all }) => all),
      without: belief.without.map((_, fold) => assemble(({ without }) => without[fold]!)),
    },
    folds,
    cases: questions.map(({ row: { judgeCostUsd }, fold, attempts, costs, failed, forecast }, index) => ({
      group: groups[index],
      judgeCost: judgeCostUsd / costUnit,
      fold,
      attempts,
      costs,
      stages: tallies[index]!.map(({ tally, beliefs }, asked) => ({
        members,
        asked,
        forecast,
        tally,
        escalation: escalationOf(escalation.without[fold]!, tally, forecast),
        mayForgoCheck: asked !== 0 && (asked & failed) === asked,
        beliefs,
      })),
    })),
  };
}

function tallyAll(
  { attempts, forecast, polls }: ScoredQuestion,
  weights: number[],
  comparesAnswers: boolean,
): { tally: Tally; beliefs: number[] }[] {
  return polls.map((poll) => {
    const believed = beliefsOf(poll, forecast, weights, comparesAnswers);
    const beliefs = attempts.map(() => 0);
    poll.votes.forEach(({ index }, place) => (beliefs[index] = believed[place]!));
    return { tally: tallyOf(poll, believed, forecast), beliefs };
  });
}
