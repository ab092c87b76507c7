import { errorMessage, type Answer, type Policy } from '@daa/spec';
import { inspect, isFromPremium, type Answered, type Inspection } from '../decision/examine.ts';
import type { CallResult } from '../live/caller.ts';
import type { LiveStep } from '../live/live-step.ts';
import type { Setup } from '../setup.ts';
import type { RequestPrices } from './prices.ts';
import type { Records } from './records.ts';
import type { Rung } from './estimate.ts';
import { gradeBoth, isJudgedHarmless, textForReview, type Disagreement } from './grading.ts';
import { enterSpend, kindIn, type SettingSample } from './state.ts';
import type { Kind } from './planner.ts';
import type { FollowUp, Controller } from './controller.ts';
import { Probes } from './probes.ts';

/** A step that has been served, and what is still to be found out about it. */
export interface Audit extends FollowUp {
  kind: Kind;
  served: LiveStep;
  /** Makes the further calls, under the served step's budgets. */
  auditStep: LiveStep;
  prices: RequestPrices;
  accepted: Answered | undefined;
  policyOf(rung: Rung): Policy;
}

/** The judge is asked this many times on a kind of work, and this many more for each difference that it clears. */
const JUDGE_PATIENCE = 5;
const MAX_GRADES_AWAITED = 1000;

/** Gets the premium model's answer to a served request, sets cheap answers against it, and has differences graded. */
export class Auditor {
  /** Calls of the user's `grade` that have not returned. */
  readonly grading = new Set<Promise<void>>();
  readonly #setup: Setup;
  readonly #controller: Controller;
  readonly #records: Records;
  readonly #random: () => number;

  constructor(setup: Setup, controller: Controller, records: Records, random: () => number) {
    [this.#setup, this.#controller, this.#records, this.#random] = [setup, controller, records, random];
  }

  /** It never rejects. An audit that cannot be finished stays a loss. */
  async carryOut(audit: Audit): Promise<void> {
    const { kind, auditStep, prices, comparison, accepted } = audit;
    let [paid, isCompared] = [0, false];
    const pay = (purpose: 'auditUsd' | 'probeUsd'): void => {
      const usd = prices.costOf(auditStep.caller.calls.slice(paid));
      paid = auditStep.caller.calls.length;
      if (usd > 0) this.#records.shared.change((state) => enterSpend(state, kind.id, purpose, usd));
    };
    try {
      await auditStep.open();
      const { result, reference } = await this.#askPremium(audit);
      const gradings = new Map<Answer, Grading>();
      if (comparison) await this.#compare(audit, comparison, accepted!, reference, gradings);
      isCompared = true;
      pay('auditUsd');
      if (audit.probes.length > 0) await this.#probe(audit, result, reference, gradings);
    } catch (error) {
      const isLost = comparison !== undefined && !isCompared;
      if (isLost) this.#controller.find(comparison, 'closed');
      this.#setup.warn(
        `${isLost ? 'An audit failed, so its step counts as a loss' : 'A probe failed'}: ${errorMessage(error)}`,
      );
    }
    pay(isCompared ? 'probeUsd' : 'auditUsd');
  }

  async #askPremium({ served, auditStep }: Audit): Promise<{ result: CallResult; reference: Inspection }> {
    const { premium } = this.#setup;
    const own = served.facts.candidates.findLast(({ model, answer }) => model === premium.name && answer);
    const record = served.caller.calls.findLast(
      ({ model, purpose }) => model === (own?.fallback ?? premium.name) && purpose === own?.purpose,
    );
    if (own && record) return { result: { answer: own.answer!, record }, reference: own };
    const result = (await auditStep.call([premium], 'answer'))[0]!;
    if (result.error) throw result.error;
    return { result, reference: await inspect(result.answer, auditStep.facts.prompt.request, served.facts.diversity) };
  }

  async #probe(
    audit: Audit,
    premium: CallResult,
    reference: Inspection,
    gradings: Map<Answer, Grading>,
  ): Promise<void> {
    const { kind, served, auditStep, prices } = audit;
    const probes = new Probes(this.#setup, served, auditStep, premium);
    const outcomes = new Map<Answer | undefined, { accepted: Answered; samples: SettingSample[] }>();
    for (const rung of audit.probes) {
      const { accepted, calls } = await probes.of(audit.policyOf(rung));
      const isCheap = !isFromPremium(this.#setup, accepted);
      const key = isCheap ? accepted.answer : undefined;
      if (!outcomes.has(key)) outcomes.set(key, { accepted, samples: [] });
      const costs = { costUsd: prices.costOf(calls), premiumUsd: prices.premiumUsd };
      outcomes.get(key)!.samples.push({ setting: rung.name, weight: 1, isCheap, ...costs });
    }
    for (const { accepted, samples } of outcomes.values()) {
      const id = this.#controller.probed(kind, samples);
      if (id) await this.#compare(audit, id, accepted, reference, gradings);
    }
  }

  async #compare(
    audit: Audit,
    id: string,
    cheap: Answered,
    reference: Inspection,
    gradings: Map<Answer, Grading>,
  ): Promise<void> {
    const { diversity } = audit.served.facts;
    if (!reference.fault && diversity.compare(cheap.reading, reference.reading) === 'same')
      return this.#controller.find(id, 'same');
    const pair = { request: audit.auditStep.facts.prompt.request, cheap: cheap.answer, premium: reference.answer! };
    const { grade } = this.#setup;
    const graded =
      gradings.get(cheap.answer) ?? (grade ? gradeBoth(grade, pair, this.#setup.warn) : this.#judge(audit, pair));
    gradings.set(cheap.answer, graded);
    this.#controller.find(id, 'ungraded', { isProvisional: true });
    const entered = graded.then((loss) => this.#enter(id, pair, loss));
    if (!grade) return entered;
    // The user's grade costs no call here, and may take any time.
    if (this.grading.size < MAX_GRADES_AWAITED) this.grading.add(entered);
    void entered.then(() => this.grading.delete(entered));
  }

  #enter(id: string, pair: Disagreement, loss: Awaited<Grading>): void {
    const run = this.#records.shared.state.open[id]?.run;
    const finding = loss ?? (this.#records.hasSucceeded(run) ? 0 : 'ungraded');
    this.#controller.find(id, finding);
    if (finding !== 'ungraded') return;
    if (this.#setup.audit?.keepText) {
      const isCheapFirst = this.#random() < 0.5;
      const cheap = isCheapFirst ? 'first' : 'second';
      this.#records.enqueue({ id, at: this.#setup.clock(), cheap, ...textForReview(pair, isCheapFirst) });
    } else if (run === undefined) this.#controller.find(id, 'closed');
  }

  async #judge({ kind, auditStep }: Audit, pair: Disagreement): Grading {
    const { asked, cleared } = kindIn(this.#records.shared.state, kind).judge;
    if (asked >= JUDGE_PATIENCE * (1 + cleared)) return undefined;
    const note = (count: 'asked' | 'cleared'): void =>
      this.#records.shared.change((state) => kindIn(state, kind).judge[count]++);
    note('asked');
    if (!(await isJudgedHarmless(auditStep, pair, this.#random() < 0.5))) return undefined;
    note('cleared');
    return 0;
  }
}

type Grading = ReturnType<typeof gradeBoth>;
