import { createNetwork } from '@daa/policy-ppo';
import { argmax } from '@daa/stats/maths';
import { beliefs, forecastOf } from './belief.ts';
import { featuresOf, OPTION_COUNT, type RunOption } from './features.ts';
import { planOf, prospectOf } from './plan.ts';
import type { Rung, RunPolicy } from './policy-file.ts';
import { spentUsd, triesOf, type GiveUpReason, type RunDecision, type RunState } from './state.ts';

/** The open decisions, by the network's actions. `features` is left out when a guard leaves only one. */
export interface RunChoice {
  options: (RunOption | undefined)[];
  features?(): Float32Array;
}

export function maskOf({ options }: RunChoice): Uint8Array {
  return Uint8Array.from(options, (option) => Number(option !== undefined));
}

function only(decision: RunDecision): RunChoice {
  return { options: [{ decision, value: 0, costShare: 0 }] };
}

/** The places of the rungs that are untried, recorded and affordable, and why the run would end without them. */
function openRungs(ladder: readonly Rung[], state: RunState): { open: number[]; reason: GiveUpReason } {
  const { attempts, budgetUsd } = state;
  const untried = [...ladder.keys()].filter((place) => {
    const { model } = ladder[place]!;
    const earlier = triesOf(model, ladder.slice(0, place));
    return earlier >= triesOf(model, attempts) && (state.canTry?.(model, earlier) ?? true);
  });
  const leftUsd = budgetUsd === undefined ? Infinity : budgetUsd - spentUsd(attempts);
  const open = untried.filter((place) => leftUsd > 0 && (ladder[place]!.costUsd ?? 0) <= leftUsd);
  return { open, reason: open.length < untried.length ? 'budget' : open.length > 0 ? 'not-worth-it' : 'ladder-ended' };
}

function climb(ladder: readonly Rung[], state: RunState): RunChoice {
  const attempt = state.attempts.findIndex(({ passed }) => passed);
  if (attempt >= 0) return only({ action: 'accept', attempt });
  const { open, reason } = openRungs(ladder, state);
  return only(open.length > 0 ? { action: 'attempt', model: ladder[open[0]!]!.model } : { action: 'give-up', reason });
}

/** Applies the guards, and values what they leave open. */
export function runChoices({ ladder, planner, premium, premiumShare = 0 }: RunPolicy): (state: RunState) => RunChoice {
  const prospects =
    planner &&
    ladder.map(({ model }) => prospectOf(planner.forecast, forecastOf(planner.forecast, model), planner.costWeight));
  const beliefAt = planner && beliefs(planner.forecast);
  return (state) => {
    if (state.lot < premiumShare) return climb([{ model: premium }], state);
    if (!prospects) return climb(ladder, state);

    const { forecast, costWeight } = planner;
    // A check that never passed a bad run leaves nothing to weigh.
    if (forecast.check.misses === 0 && state.attempts.at(-1)?.passed) return climb(ladder, state);
    const { open, reason } = openRungs(ladder, state);
    if (open[0]! < (planner.probes ?? 0)) return only({ action: 'attempt', model: ladder[open[0]!]!.model });
    const { weights, held } = beliefAt!(state);
    const end: RunDecision = held ? { action: 'accept', attempt: held.attempt } : { action: 'give-up', reason };
    if (open.length === 0) return only(end);

    const start = open.map((place) => !ladder[place]!.spare);
    const { values } = planOf(
      open.map((place) => prospects[place]!),
      start,
      weights,
      held?.chances,
    );
    const { premiumCostUsd } = forecast;
    const attempts = open
      .map((place, index) => ({ ...ladder[place]!, value: values[index]! }))
      .sort((first, second) => second.value - first.value)
      .filter(({ model }, index, all) => all.findIndex((other) => other.model === model) === index)
      .map(({ model, value, costUsd = 0 }): RunOption => {
        return { decision: { action: 'attempt', model }, value, costShare: costUsd / premiumCostUsd };
      });
    const heldChance = held?.chance ?? 0;
    // Every task gets one attempt at least.
    const ending = state.attempts.length > 0 ? { decision: end, value: heldChance, costShare: 0 } : undefined;
    const options = Array.from({ length: OPTION_COUNT }, (_, action) => (action === 0 ? ending : attempts[action - 1]));
    return { options, features: () => featuresOf(options, state, { costWeight, premiumCostUsd, heldChance }) };
  };
}

/** The one decision of a run: which model tries next, whether a pass is trusted, or whether to give up. It is pure. */
export function runDecider(policy: RunPolicy): (state: RunState) => RunDecision {
  const choiceAt = runChoices(policy);
  const network = policy.planner?.network && createNetwork(policy.planner.network);
  return (state) => {
    const choice = choiceAt(state);
    const action =
      network && choice.features
        ? network.act(choice.features(), maskOf(choice))
        : argmax(choice.options.map((option) => option?.value ?? -Infinity));
    return choice.options[action]!.decision;
  };
}
