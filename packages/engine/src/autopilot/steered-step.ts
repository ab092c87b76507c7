import type { Decision, Policy, StepState } from '@daa/spec';
import type { Answered } from '../decision/examine.ts';
import { AGREEMENT } from '../policies/agreement.ts';
import { escalate } from '../policies/moves.ts';
import type { Rung } from './estimate.ts';
import type { Assignment, Controller } from './controller.ts';
import type { FormOf } from './rungs.ts';

/** A setting as a policy. One that training did not fit needs none of what training pinned. */
export function policyOf({ name, pins, verifies }: Policy, rung: Rung | undefined, decide = rung!.decide): Policy {
  const { encoder, diversity, models, guards, ...reading } = pins ?? {};
  if (rung && !rung.isTrained) return { name, decide, pins: reading };
  return { name, pins, verifies, decide };
}

/** The policy of one step: the setting that was drawn for it, behind the gate. */
export class SteeredStep {
  readonly assignment: Assignment;
  readonly policy: Policy;
  /** The cheap answer that the setting last stood by. */
  accepted: { candidate: Answered; form: string; risk: number | undefined; isWithheld: boolean } | undefined;
  readonly #base: Policy;
  readonly #controller: Controller;
  readonly #formOf: FormOf;

  constructor(base: Policy, assignment: Assignment, controller: Controller, formOf: FormOf) {
    [this.#base, this.assignment, this.#controller, this.#formOf] = [base, assignment, controller, formOf];
    this.policy = policyOf(base, assignment.rung, (state) => this.#decide(state));
  }

  #decide(state: StepState): Decision {
    const { rung } = this.assignment;
    // Where the premium model cannot be asked, there is nothing to retreat to.
    const canRetreat = (): boolean => state.offers.has(state.premium);
    if (!rung) return canRetreat() ? escalate(state, this.#whyPremium()) : this.#base.decide(state);
    const decision = rung.decide(state);
    const { action, final, risk } = decision;
    if (action.strategy !== 'accept' && (action.strategy !== 'verify' || final === false)) return decision;
    const candidate = state.candidates[action.candidate] as Answered;
    if (candidate.model === state.premium) return decision;
    const form = this.#formOf(candidate, state.request);
    const isWithheld = !this.#controller.permit(this.assignment, form) && canRetreat();
    this.accepted = { candidate, form, risk, isWithheld };
    return isWithheld ? { ...escalate(state, 'audit'), likeliest: action.candidate } : decision;
  }

  #whyPremium(): string {
    const { isAtBound, plan } = this.assignment;
    if (isAtBound) return 'loss-bound';
    if (this.#base.name !== AGREEMENT) return plan.cheaperShare > 0 ? 'premium-share' : 'premium-only';
    return plan.estimates[0]!.cost >= 1 ? 'probing-does-not-pay' : 'agreement-unreliable';
  }
}
