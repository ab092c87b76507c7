import type { ModelRequest } from '@daa/spec';
import type { Failure } from './failures.ts';
import type { Feature } from './features.ts';
import type { LearnedLimits } from './learned-limits.ts';
import { namesOutputLimit, remediesFor } from './refusals.ts';
import type { Translation } from './translator.ts';

const MOST_REMEDIES = 12;

/** Finds a form of one request that a vendor takes, by leaving out what it refuses. Refusals are not billed. */
export class Negotiation {
  /** The form to send next. */
  translation: Translation;
  readonly #request: ModelRequest;
  readonly #limits: LearnedLimits;
  readonly #translate: (lacked: Feature[]) => Translation;
  /** The remedies in force, each with the refusal that it answers. */
  readonly #remedies: { features: Feature[]; message: string }[] = [];
  readonly #tried = new Set<string>();

  constructor(request: ModelRequest, limits: LearnedLimits, translate: (lacked: Feature[]) => Translation) {
    const known = limits.lackedFeatures(request);
    this.#request = request;
    this.#limits = limits;
    this.#translate = (lacked) => translate([...known, ...lacked]);
    this.translation = this.#translate([]);
  }

  get #features(): Feature[] {
    return this.#remedies.flatMap(({ features }) => features);
  }

  /** Returns the failure that stands, or undefined when there is another form to send. */
  answer(failure: Failure): Failure | undefined {
    const { fault, status, message, isBilled } = failure;
    // Local servers answer 500 to what their chat templates refuse.
    const mayBeRefusal =
      fault === 'bad-request' || fault === 'context-overflow' || (fault === 'server' && status === 500);
    if (isBilled || !mayBeRefusal) return failure;
    // A remedy that met the same words again was a wrong guess.
    if (this.#remedies.at(-1)?.message === message) {
      this.#remedies.pop();
      this.translation = this.#translate(this.#features);
    }
    const { request, api, without, body } = this.translation;
    const refusal = { message, request, api, without };
    const sent = JSON.stringify(body);
    for (const features of this.#tried.size < MOST_REMEDIES ? remediesFor(refusal) : []) {
      if (features.length === 0 || this.#tried.has(features.join())) continue;
      const translation = this.#translate([...this.#features, ...features]);
      if (JSON.stringify(translation.body) === sent) continue;
      this.#tried.add(features.join());
      this.#remedies.push({ features, message });
      this.translation = translation;
      return undefined;
    }
    const isBeyondModel =
      this.#limits.learnFrom(refusal) || (fault === 'context-overflow' && namesOutputLimit(message));
    return isBeyondModel ? { ...failure, fault: 'bad-request', isTransient: false } : failure;
  }

  /** Remembers the form that went through, for the model's later requests. */
  conclude(): void {
    if (this.#remedies.length > 0) this.#limits.learnFeatures(this.#request, this.#features);
  }
}
