import { answerOf, InputError, traceOf } from '@daa/spec';
import { beliefFeatures, scoreFeatures, type Vote } from './belief.ts';
import { networkInput } from './choice.ts';
import { forecastOf } from './forecast.ts';
import { viewOf } from './observe.ts';
import { actionNames, gainsAt, modelsAsked, worthFeatures } from './plan.ts';
import type { LearnedPolicyFile } from './policy-file.ts';
import { costFeatures, premiumFeatures, situationOf, standingOf } from './situation.ts';
import { readTask } from './text.ts';
import { TOKEN_SLOTS } from './tokens.ts';

const NO_REQUEST = { messages: [] };

/** A vote with nothing in it, which shows how long each list of features is. */
export const BLANK_VOTE: Vote = {
  model: 0,
  group: 0,
  score: 0,
  view: viewOf(
    answerOf({ inputTokens: 0, outputTokens: 0, costUsd: 0 }),
    { kind: 'empty', value: '', key: '' },
    readTask(NO_REQUEST, traceOf(NO_REQUEST)),
  ),
};

/** Refuses a file whose parts do not fit its pins, each other, or this release's features. */
export function checkContents(file: LearnedPolicyFile, place: string): void {
  const { pins, team, plan, forecaster, premiumModel, network } = file;
  function expect(field: string, found: unknown, wanted: unknown): void {
    const [foundText, wantedText] = [JSON.stringify(found), JSON.stringify(wanted)];
    if (foundText !== wantedText)
      throw new InputError(`${place}: ${field}: expected ${wantedText}, found ${foundText}`);
  }
  const expectLength = (field: string, found: readonly unknown[], wanted: { length: number }): void =>
    expect(`${field}.length`, found.length, wanted.length);

  expect('pins.premium', pins.premium, team[0]);
  expect('plan.seats[0]', plan.seats[0], 0);
  expect('pins.actions', pins.actions, actionNames(team, plan));
  expect('pins.models', pins.models, modelsAsked(team, plan));
  expectLength('forecaster.models', forecaster.models, team);
  const estimators = [forecaster.pool, ...forecaster.models].flatMap((measures) => Object.values(measures));
  if (pins.encoder === undefined && estimators.some(({ weights }) => weights.length > 0))
    throw new InputError(`${place}: pins.encoder: is missing, but the policy reads the task`);

  const forecast = forecastOf(forecaster, []);
  const situation = situationOf(standingOf([], [], forecast), forecast, premiumModel);
  expectLength('scorer', file.scorer, scoreFeatures(BLANK_VOTE.view, 0, forecast));
  if (file.tokenWeights.length > 0) expectLength('tokenWeights', file.tokenWeights, { length: TOKEN_SLOTS });
  expectLength('believer', file.believer, beliefFeatures(BLANK_VOTE, [], forecast));
  expectLength('premiumModel.rescues', premiumModel.rescues, premiumFeatures(situation, forecast));
  expectLength('premiumModel.confirms', premiumModel.confirms, premiumFeatures(situation, forecast));
  expectLength('premiumModel.cost', premiumModel.cost, costFeatures(situation, forecast));
  plan.nodes.forEach(({ probes }, node) =>
    probes.forEach(({ seat, worth }, probe) => {
      const field = `plan.nodes[${node}].probes[${probe}]`;
      if (team[plan.seats[seat] || -1] === undefined)
        throw new InputError(`${place}: ${field}.seat: ${seat} is not a cheap model's seat`);
      expectLength(`${field}.worth`, worth, worthFeatures(situation, forecast, 0, plan.costWeight));
    }),
  );
  if (!network) return;
  const node = { asked: 0, probes: [] };
  const { features, mask } = networkInput({
    plan,
    node,
    situation,
    forecast,
    gains: gainsAt(plan, node, situation, forecast),
  });
  expect('network.featureCount', network.featureCount, features.length);
  expect('network.actionCount', network.actionCount, mask.length);
}
