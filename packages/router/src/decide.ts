import { createNetwork } from '@daa/policy-ppo';
import type { Decision, Policy, StepState } from '@daa/spec';
import { escalate } from '@daa/engine';
import { beliefsOf, scoreFeatures, type Vote } from './belief.ts';
import { chooseAction } from './choice.ts';
import { forecastOf, type Forecast } from './forecast.ts';
import { bestOf, dot } from './maths.ts';
import { observe, type SeenAnswer } from './observe.ts';
import { gainsAt } from './plan.ts';
import { situationOf, standingOf } from './situation.ts';
import type { LearnedPolicyFile } from './policy-file.ts';
import { tokenScore } from './tokens.ts';

const ask = (model: string, reason: string): Decision => ({ action: { strategy: 'single', model }, reason });
const accept = (candidate: number, reason: string): Decision => ({ action: { strategy: 'accept', candidate }, reason });

/** The premium model, or failing that the likeliest answer so far, or failing that whoever can still be asked. */
function fallBack(state: StepState, likeliestFirst: readonly number[], reason: string): Decision {
  const { premium, candidates, offers } = state;
  const unasked = (model: string): boolean => candidates.every((candidate) => candidate.model !== model);
  const options = [
    ...(unasked(premium) ? [escalate(state, reason)] : []),
    ...[...likeliestFirst, ...candidates.keys()].map((candidate) => accept(candidate, 'best-available')),
    ...[...offers.keys()].filter(unasked).map((model) => ask(model, 'best-available')),
    ...[...offers.keys()].map((model) => ask(model, 'best-available')),
  ];
  return options.find(({ action }) => state.allows(action)) ?? escalate(state, reason);
}

/** One bit for each seat that has answered. Undefined after a call that training never saw the like of. */
function seatsAsked({ team, plan, answerKinds }: LearnedPolicyFile, { candidates }: StepState): number | undefined {
  let asked = 0;
  for (const { model, fault, reading } of candidates) {
    const seat = plan.seats.findIndex((place, index) => team[place] === model && !(asked & (1 << index)));
    if (seat <= 0 || fault === 'failed' || !(fault || answerKinds.includes(reading.kind))) return undefined;
    asked |= 1 << seat;
  }
  return asked;
}

/** Whether the policy's usual calls would cost more than one premium call on its warm cache, which training never saw. */
function premiumIsCheaper({ estimate: { calls } }: LearnedPolicyFile, { offers, premium }: StepState): boolean {
  const { expectedCostUsd: premiumCost, isWarm } = offers.get(premium) ?? {};
  if (!isWarm || premiumCost === undefined) return false;
  const costOf = ({ model, perQuestion }: (typeof calls)[number]): number =>
    perQuestion * (offers.get(model)?.expectedCostUsd ?? 0);
  return calls.reduce((sum, call) => sum + costOf(call), 0) > premiumCost;
}

export function learnedDecider(file: LearnedPolicyFile): Policy['decide'] {
  const { team, plan, comparesAnswers } = file;
  const nodes = new Map(plan.nodes.map((node) => [node.asked, node]));
  const network = file.network && createNetwork(file.network);
  const forecasts = new WeakMap<number[], Forecast>();

  function voteOf(view: SeenAnswer, forecast: Forecast): Vote {
    const model = team.indexOf(view.model);
    const score = dot(file.scorer, scoreFeatures(view, model, forecast)) + tokenScore(file.tokenWeights, view.tokens);
    return { model, view, score, group: comparesAnswers ? view.group : view.candidate };
  }

  return (state) => {
    const observation = observe(state);
    const forecast = forecasts.get(observation.task) ?? forecastOf(file.forecaster, observation.task);
    forecasts.set(observation.task, forecast);
    const answers = observation.answers.filter(({ model }) => team.includes(model));
    const votes = answers.map((answer) => voteOf(answer, forecast));
    const beliefs = beliefsOf(votes, forecast, file.believer, comparesAnswers);
    function giveUp(reason: string): Decision {
      const ranked = [...answers.keys()].sort((first, second) => beliefs[second]! - beliefs[first]!);
      return fallBack(
        state,
        ranked.map((vote) => answers[vote]!.candidate),
        reason,
      );
    }

    const node = nodes.get(seatsAsked(file, state) ?? -1);
    if (!node) return giveUp('unforeseen');
    const isFirst = node.asked === 0;
    if (isFirst && premiumIsCheaper(file, state)) return giveUp('premium-is-cheaper');

    const situation = situationOf(standingOf(votes, beliefs, forecast), forecast, file.premiumModel);
    const accepting = accept(answers[situation.leader]?.candidate ?? -1, 'confident');
    // Further cheap answers cannot make acceptable what the loop has turned down.
    if (votes.length > 0 && !state.allows(accepting.action)) return giveUp('needs-premium');
    const decisions = [
      escalate(state, isFirst ? 'hard-task' : 'doubt'),
      ...plan.seats.slice(1).map((model) => ask(team[model]!, isFirst ? 'first-opinion' : 'another-opinion')),
      accepting,
    ];
    const wanted = gainsAt(plan, node, situation, forecast);
    const gains = wanted.map((gain, action) =>
      gain > -Infinity && state.allows(decisions[action]!.action) ? gain : -Infinity,
    );
    if (gains[bestOf(gains)] === -Infinity) return giveUp('unforeseen');
    return decisions[chooseAction({ plan, node, situation, forecast, gains }, network)]!;
  };
}
