import { InputError } from '@daa/spec';
import { affinityFeatures } from '../affinity/predict.ts';
import { beliefSize, EMPTY_POLL } from '../belief/predict.ts';
import { tallyOf } from '../belief/tally.ts';
import { costFeatures, escalationFeatures, escalationOf } from '../escalation/predict.ts';
import { blankView } from '../features/observe.ts';
import { TOKEN_SLOTS } from '../features/tokens.ts';
import { forecastOf } from '../forecast/predict.ts';
import { valueFeatures } from '../lookahead/predict.ts';
import { membersAsked, modelsAsked } from '../plan/predict.ts';
import { gainsInOrder } from '../plan/situation.ts';
import { networkInput } from '../ppo/predict.ts';
import { scoreFeatures } from '../score/predict.ts';
import type { LearnedPolicyFile } from './policy-file.ts';

/** Refuses a file whose parts do not fit its pins, each other, or this release's features. */
export function checkContents(file: LearnedPolicyFile, place: string): void {
  const { pins, team, members, settings, start, network } = file;
  const { forecaster, scorer, affinity, belief, escalation } = file.predictors;
  function refuse(field: string, fault: string): never {
    throw new InputError(`${place}: ${field}: ${fault}`);
  }
  function expect(field: string, found: unknown, wanted: unknown): void {
    const [foundText, wantedText] = [JSON.stringify(found), JSON.stringify(wanted)];
    if (foundText !== wantedText) refuse(field, `expected ${wantedText}, found ${foundText}`);
  }
  const expectLength = (field: string, found: readonly unknown[], wanted: { length: number }): void =>
    expect(`${field}.length`, found.length, wanted.length);

  expect('pins.premium', pins.premium, team[0]);
  expect('members[0]', members[0], 0);
  if (members.slice(1).some((model) => model === 0 || model >= team.length))
    refuse('members', 'names no cheap model of the team');
  if (start !== null && start >= settings.length) refuse('start', `there is no setting ${start}`);
  settings.forEach(({ plan }, setting) => {
    const stranger = membersAsked(plan).find((member) => member >= members.length);
    if (stranger !== undefined) refuse(`settings[${setting}].plan`, `there is no member ${stranger}`);
  });
  expect(
    'pins.models',
    pins.models,
    modelsAsked(
      team,
      members,
      settings.map(({ plan }) => plan),
    ),
  );
  expectLength('meanCalls', file.meanCalls, team);
  expectLength('forecaster.models', forecaster.models, team);
  const estimators = [forecaster.pool, ...forecaster.models].flatMap((measures) => Object.values(measures));
  if (pins.encoder === undefined && estimators.some(({ weights }) => weights.length > 0))
    refuse('pins.encoder', 'is missing, but the policy reads the task');

  const [view, forecast] = [blankView(), forecastOf(forecaster, [])];
  const tally = tallyOf(EMPTY_POLL, [], forecast);
  const situation = {
    members,
    asked: 0,
    mayForgoCheck: false,
    forecast,
    tally,
    escalation: escalationOf(escalation, tally, forecast),
  };
  expectLength('scorer.weights', scorer.weights, scoreFeatures(view, 0, forecast));
  if (scorer.tokenWeights.length > 0) expectLength('scorer.tokenWeights', scorer.tokenWeights, { length: TOKEN_SLOTS });
  if (affinity.weights.length > 0)
    expectLength(
      'affinity.weights',
      affinity.weights,
      affinityFeatures(
        affinity.signals.map(() => 0),
        0,
      ),
    );
  expectLength('belief', belief, { length: beliefSize(view, forecast) });
  expectLength('escalation.rescues', escalation.rescues, escalationFeatures(tally, forecast));
  expectLength('escalation.confirms', escalation.confirms, escalationFeatures(tally, forecast));
  expectLength('escalation.cost', escalation.cost, costFeatures(tally, forecast));
  settings.forEach(({ plan }, setting) => {
    if (plan.kind !== 'lookahead') return;
    if (plan.followsNetwork && !network) refuse('network', `is missing, but setting ${setting} follows it`);
    for (const { value } of Object.values(plan.probes).flat())
      expectLength(`settings[${setting}].plan.probes: value`, value, valueFeatures(situation, 0, 1));
  });
  if (!network) return;
  const { features, mask } = networkInput(situation, gainsInOrder(situation, []), 1);
  expect('network.featureCount', network.featureCount, features.length);
  expect('network.actionCount', network.actionCount, mask.length);
}
