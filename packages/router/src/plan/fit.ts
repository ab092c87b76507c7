import { argmax, mean } from '@daa/stats';
import { scoreCascades } from '../cascade/fit.ts';
import type { CascadePlan } from '../cascade/predict.ts';
import { follow, leadOf, type TrainingCase } from '../fit/cases.ts';
import { INNER_FOLDS } from '../fit/cross-fitted.ts';
import { MAX_ASKED, type Team } from '../fit/team.ts';
import { ESCALATE } from './situation.ts';
import type { Plan, PromptRouterPlan } from './predict.ts';

/** Labels are noisy, so a rival must lead by this many standard errors. */
const REQUIRED_LEAD = 0.5;

/** A plan, and the plans that stand for it on each inner fold, chosen without that fold. */
export interface Contender {
  plan: Plan;
  without?: Plan[];
}

/** For each cost weight, the simple rules that may take the place of the fitted plan. */
export function simpleRivals(
  cases: readonly TrainingCase[],
  team: Team,
  costUnit: number,
): (costWeight: number) => Contender[] {
  const firstSamples = [...team.members.keys()].filter((member) => team.members[member]!.sample === 0);
  const byFold = Array.from({ length: INNER_FOLDS }, (_, fold) =>
    scoreCascades(
      cases.filter((entry) => entry.fold === fold).map(({ attempts }) => attempts),
      firstSamples.slice(1),
      firstSamples,
    ).filter(({ voters, fallback }) => voters.length < MAX_ASKED || fallback === ESCALATE || voters.includes(fallback)),
  );
  const cascades = byFold[0]!;

  return (costWeight) => {
    const values = byFold.map((list) =>
      list.map(({ correct, costUsd }) => correct - (costWeight * costUsd) / costUnit),
    );
    const totals = cascades.map((_, place) => values.reduce((sum, list) => sum + list[place]!, 0));
    function bestOfFirst(count: number): Contender {
      const pick = (leftOut?: number[]): CascadePlan => {
        const { voters, quorum, fallback } =
          cascades[argmax(totals.slice(0, count).map((total, place) => total - (leftOut?.[place] ?? 0)))]!;
        return { kind: 'cascade', costWeight, voters, quorum, fallback };
      };
      return { plan: pick(), without: values.map(pick) };
    }
    const promptRouter: PromptRouterPlan = { kind: 'prompt-router', costWeight, choices: firstSamples };
    // The cascades with no voters come first, and are the single models.
    return [bestOfFirst(firstSamples.length), bestOfFirst(cascades.length), { plan: promptRouter }];
  };
}

/** The fitted plan, unless a rival does clearly better on questions that it was not chosen by. */
export function pickPlan(cases: readonly TrainingCase[], fitted: Plan, rivals: readonly Contender[]): Contender {
  const own = cases.map((entry) => follow(entry, fitted).reward);
  const leads = rivals.map(({ plan, without }) => {
    const rewards = cases.map((entry) => follow(entry, without?.[entry.fold] ?? plan).reward);
    return leadOf(cases, rewards, own) > REQUIRED_LEAD ? mean(rewards) : -Infinity;
  });
  const best = argmax(leads);
  return leads[best]! > -Infinity ? rivals[best]! : { plan: fitted };
}
