import type {
  Action,
  Candidate,
  Diversity,
  Encoding,
  ModelRequest,
  Offer,
  RunProgress,
  StepState,
  Trace,
} from '@daa/spec';
import { expectedCostUsd } from './caching.ts';
import { allows, obstacleTo } from './mask.ts';
import type { StepFacts } from './step-facts.ts';

/** What the policy may know now. The dearer parts are worked out only if it reads them. */
export class Observation implements StepState {
  readonly request: ModelRequest;
  readonly encoding: Encoding | undefined;
  readonly premium: string;
  readonly candidates: readonly Candidate[];
  readonly run: RunProgress;
  readonly allows: (action: Action) => boolean;
  readonly #facts: StepFacts;
  #offers?: Map<string, Offer>;

  constructor(facts: StepFacts) {
    this.#facts = facts;
    this.request = facts.prompt.request;
    this.encoding = facts.encoding ?? undefined;
    this.premium = facts.rules.premium.name;
    this.candidates = [...facts.candidates];
    this.run = facts.run;
    this.allows = (action) => allows(facts, action);
  }

  get trace(): Trace {
    return this.#facts.prompt.trace;
  }

  get diversity(): Diversity {
    return this.#facts.diversity;
  }

  get divergence(): number {
    return this.#facts.divergence;
  }

  get offers(): ReadonlyMap<string, Offer> {
    return (this.#offers ??= offersOf(this.#facts));
  }
}

function offersOf(facts: StepFacts): Map<string, Offer> {
  const offers = new Map<string, Offer>();
  for (const [name, model] of facts.rules.pool) {
    if (obstacleTo(facts, model)) continue;
    const isWarm = facts.conditions.warmTokens(model) > 0;
    offers.set(name, { expectedCostUsd: expectedCostUsd(facts, model), price: model.price, isWarm });
  }
  return offers;
}
