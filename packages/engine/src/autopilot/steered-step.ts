import type { Decision, Policy, StepState } from '@daa/spec';
import type { Answered } from '../decision/examine.ts';
import { AGREEMENT } from '../policies/agreement.ts';
import { escalate } from '../policies/moves.ts';
import type { Rung } from './estimate.ts';
import type { Flight, Pilot } from './pilot.ts';
import type { FormOf } from './rungs.ts';

/** A setting as a policy. One that training did not fit needs none of what training pinned. */
export function policyOf({ name, pins, verifies }: Policy, rung: Rung | undefined, decide = rung!.decide): Policy {
  const { encoder, diversity, models, guards, ...reading } = pins ?? {};
  if (rung && !rung.isTrained) return { name, decide, pins: reading };
  return { name, pins, verifies, decide };
}

/** The policy of one step: the setting that was drawn for it, behind the gate. */
export class SteeredStep {
  readonly flight: Flight;
  readonly policy: Policy;
  /** The cheap answer that the setting last stood by. */
  accepted: { candidate: Answered; form: string; risk: number | undefined; isWithheld: boolean } | undefined;
  readonly #base: Policy;
  readonly #pilot: Pilot;
  readonly #formOf: FormOf;

  constructor(base: Policy, flight: Flight, pilot: Pilot, formOf: FormOf) {
    [this.#base, this.flight, this.#pilot, this.#formOf] = [base, flight, pilot, formOf];
    this.policy = policyOf(base, flight.rung, (state) => this.#decide(state));
  }

  #decide(state: StepState): Decision {
    const { rung } = this.flight;
    // Where the premium model cannot be asked, there is nothing to retreat to.
    const canRetreat = (): boolean => state.offers.has(state.premium);
    if (!rung) return canRetreat() ? escalate(state, this.#whyPremium()) : this.#base.decide(state);
    const decision = rung.decide(state);
    const { action, final, risk } = decision;
    if (action.strategy !== 'accept' && (action.strategy !== 'verify' || final === false)) return decision;
    const candidate = state.candidates[action.candidate] as Answered;
    if (candidate.model === state.premium) return decision;
    const form = this.#formOf(candidate, state.request);
    const isWithheld = !this.#pilot.clear(this.flight, form) && canRetreat();
    this.accepted = { candidate, form, risk, isWithheld };
    return isWithheld ? { ...escalate(state, 'audit'), likeliest: action.candidate } : decision;
  }

  #whyPremium(): string {
    const { isGrounded, plan } = this.flight;
    if (isGrounded) return 'loss-bound';
    if (this.#base.name !== AGREEMENT) return plan.cheaperShare > 0 ? 'premium-share' : 'premium-only';
    return plan.estimates[0]!.cost >= 1 ? 'probing-does-not-pay' : 'agreement-unreliable';
  }
}
