import { toolSettingsResolver, type Candidate, type Model, type ModelRequest, type Policy } from '@daa/spec';
import type { StepCandidate } from '../decision/examine.ts';
import { AGREEMENT, byAgreement } from '../policies/agreement.ts';
import type { Setup } from '../setup.ts';
import { ASSUMED_COST_SHARE } from './prices.ts';
import { WEIGHT_OF_GUESS, type Rung } from './estimate.ts';

/** The settings for work like that which the policy was made for, and for any other. */
export interface Ladders {
  familiar: Rung[];
  unfamiliar: Rung[];
}

/** An answer's form: `read` and `write` are tool calls. Each form must keep to the allowance by itself. */
export type FormOf = (candidate: Candidate, request: ModelRequest) => string;

/** How many audits a loss that training estimated is worth. */
const WEIGHT_OF_TRAINING = 400;
/** What is assumed of models without a record. */
const GUESS = { lossOfTwo: 0.005, lossOfOne: 0.05, disagreement: 0.1 };
/** Only this many models, the cheapest, are tried alone and in pairs. */
const MAX_MODELS_TRIED = 12;
const INPUT_TOKENS_PER_OUTPUT_TOKEN = 3;

export function formReader({ tools }: Setup): FormOf {
  const settingsOf = toolSettingsResolver(tools);
  return ({ answer, reading }, request) => {
    if (!answer?.toolCalls.length) return reading.kind;
    return answer.toolCalls.every(({ name }) => settingsOf(name, request.tools).readOnly) ? 'read' : 'write';
  };
}

/** Undefined for a policy that is fixed by its author, which the autopilot leaves alone. */
export function laddersOf(setup: Setup): Ladders | undefined {
  const { policy, economy, changesSinceTraining } = setup;
  if (policy.name === AGREEMENT) {
    const rungs = [...agreementRungs(setup, policy.decide.bind(policy), true), ...teamRungs(setup, economy)];
    return { familiar: rungs, unfamiliar: rungs };
  }
  const { ladder, certificate, pins } = policy;
  const only = certificate && [
    { name: policy.name, cost: 0.5, loss: certificate.maxLoss / 2, decide: policy.decide.bind(policy) },
  ];
  const settings = ladder?.settings.slice(1) ?? only;
  if (!settings) return undefined;
  const start = changesSinceTraining.length > 0 ? 0 : (ladder?.start ?? 1);
  const trained = (weight: number, trusted: number): Rung[] =>
    settings.map((setting, index) => ({ ...setting, weight, isTrusted: index < trusted, isTrained: true }));
  const unfamiliar = [
    ...trained(WEIGHT_OF_GUESS, 0),
    ...agreementRungs(setup, byAgreement({ parallel: setup.parallel }), start > 0),
    ...teamRungs(setup, economy),
  ];
  if (changesSinceTraining.length > 0) return { familiar: unfamiliar, unfamiliar };
  const known = new Set([...(pins?.models ?? []), ...Object.keys(pins?.modelIds ?? {})]);
  const added = economy.filter(({ name }) => !known.has(name));
  return { familiar: [...trained(WEIGHT_OF_TRAINING, start), ...teamRungs(setup, added, false)], unfamiliar };
}

function agreementRungs(setup: Setup, decide: Policy['decide'], isTrusted: boolean): Rung[] {
  const [first, second] = cheapestFirst(setup);
  if (second) return [{ ...guess(setup, 'the two cheapest agree', [first!, second], decide), isTrusted }];
  return [guess(setup, 'two samples agree', [first!, first!], byAgreement({ resamples: true }))];
}

/** Each of the models alone, and with each other model of the pool. Probes find which of these are worth using. */
function teamRungs(setup: Setup, models: readonly Model[], inPairs = true): Rung[] {
  if (setup.learn === false) return [];
  const formOf = formReader(setup);
  const pool = cheapestFirst(setup).slice(0, MAX_MODELS_TRIED);
  const teams = pool.flatMap((model, index) => [[model], ...pool.slice(index + 1).map((other) => [model, other])]);
  return teams
    .filter(
      (team) => team.some((model) => models.includes(model)) && (team.length === 1 || (inPairs && pool.length > 2)),
    )
    .map((team) => {
      const preferred = team.map(({ name }) => name);
      return team.length === 1
        ? guess(setup, `${preferred[0]} alone`, team, alone(preferred[0]!, formOf))
        : guess(setup, `${preferred.join(' and ')} agree`, team, byAgreement({ preferred }));
    })
    .filter(({ cost }) => cost < 1);
}

/** Believes one model, except that a tool call that writes, or a reply that gives no answer, needs a second vote. */
function alone(model: string, formOf: FormOf): Policy['decide'] {
  const corroborate = byAgreement({ preferred: [model] });
  return (state) => {
    const [first, second] = state.candidates as StepCandidate[];
    if (!first && state.offers.has(model)) return { action: { strategy: 'single', model }, reason: 'probe' };
    const accept = { strategy: 'accept', candidate: 0 } as const;
    const stands = first?.model === model && !second && !first.isNonAnswer && state.allows(accept);
    return stands && formOf(first, state.request) !== 'write'
      ? { action: accept, reason: 'track-record' }
      : corroborate(state);
  };
}

function guess(setup: Setup, name: string, team: readonly Model[], decide: Policy['decide']): Rung {
  const isPair = team.length > 1;
  const cost = team.reduce((sum, model) => sum + costShareOf(model, setup.premium), isPair ? GUESS.disagreement : 0);
  const loss = isPair ? GUESS.lossOfTwo : GUESS.lossOfOne;
  return { name, cost, loss, decide, weight: WEIGHT_OF_GUESS, isTrusted: false, isTrained: false };
}

function cheapestFirst({ economy, premium }: Setup): Model[] {
  return economy.toSorted((first, second) => costShareOf(first, premium) - costShareOf(second, premium));
}

function costShareOf(model: Model, premium: Model): number {
  const rate = ({ price }: Model): number => (price ? INPUT_TOKENS_PER_OUTPUT_TOKEN * price.input + price.output : NaN);
  const share = rate(model) / rate(premium);
  return Number.isFinite(share) ? share : ASSUMED_COST_SHARE;
}
