import { errorMessage, type Answer, type Policy } from '@daa/spec';
import { inspect, isFromPremium, type Answered, type Inspection } from '../decision/examine.ts';
import type { CallResult } from '../live/caller.ts';
import type { LiveStep } from '../live/live-step.ts';
import type { Setup } from '../setup.ts';
import type { Bill } from './bill.ts';
import type { Desk } from './desk.ts';
import type { Rung } from './estimate.ts';
import { gradeBoth, isJudgedHarmless, textForReview, type Disagreement } from './grading.ts';
import { enterSpend, kindIn, type Trial } from './logbook.ts';
import type { Kind } from './navigator.ts';
import type { Errands, Pilot } from './pilot.ts';
import { Rehearsals } from './rehearsal.ts';

/** A step that has been served, and what is still to be found out about it. */
export interface Audit extends Errands {
  kind: Kind;
  served: LiveStep;
  /** Makes the further calls, under the served step's budgets. */
  buyer: LiveStep;
  bill: Bill;
  accepted: Answered | undefined;
  policyOf(rung: Rung): Policy;
}

/** The judge is asked this many times on a kind of work, and this many more for each difference that it clears. */
const JUDGE_PATIENCE = 5;

/** Gets the premium model's answer to a served request, sets cheap answers against it, and has differences graded. */
export class Auditor {
  /** Calls of the user's `grade` that have not returned. */
  readonly grading = new Set<Promise<void>>();
  readonly #setup: Setup;
  readonly #pilot: Pilot;
  readonly #desk: Desk;
  readonly #random: () => number;

  constructor(setup: Setup, pilot: Pilot, desk: Desk, random: () => number) {
    [this.#setup, this.#pilot, this.#desk, this.#random] = [setup, pilot, desk, random];
  }

  /** It never rejects. An audit that cannot be finished stays a loss. */
  async carryOut(audit: Audit): Promise<void> {
    const { kind, buyer, bill, comparison, accepted } = audit;
    let [paid, isCompared] = [0, false];
    const pay = (purpose: 'auditUsd' | 'probeUsd'): void => {
      const usd = bill.costOf(buyer.caller.calls.slice(paid));
      paid = buyer.caller.calls.length;
      if (usd > 0) this.#desk.book.change((book) => enterSpend(book, kind.id, purpose, usd));
    };
    try {
      await buyer.open();
      const { result, reference } = await this.#askPremium(audit);
      const gradings = new Map<Answer, Grading>();
      if (comparison) await this.#compare(audit, comparison, accepted!, reference, gradings);
      isCompared = true;
      pay('auditUsd');
      if (audit.rehearsals.length > 0) await this.#rehearse(audit, result, reference, gradings);
    } catch (error) {
      if (comparison && !isCompared) this.#pilot.find(comparison, 'closed');
      this.#setup.warn(`An audit failed, so its step counts as a loss: ${errorMessage(error)}`);
    }
    pay(isCompared ? 'probeUsd' : 'auditUsd');
  }

  async #askPremium({ served, buyer }: Audit): Promise<{ result: CallResult; reference: Inspection }> {
    const { premium } = this.#setup;
    const own = served.facts.candidates.findLast(({ model, answer }) => model === premium.name && answer);
    const record = served.caller.calls.findLast(
      ({ model, purpose }) => model === (own?.fallback ?? premium.name) && purpose === own?.purpose,
    );
    if (own && record) return { result: { answer: own.answer!, record }, reference: own };
    const result = (await buyer.call([premium], 'answer'))[0]!;
    if (result.error) throw result.error;
    return { result, reference: await inspect(result.answer, served.facts.prompt.request, served.facts.diversity) };
  }

  async #rehearse(
    audit: Audit,
    premium: CallResult,
    reference: Inspection,
    gradings: Map<Answer, Grading>,
  ): Promise<void> {
    const { kind, served, buyer, bill } = audit;
    const rehearsals = new Rehearsals(this.#setup, served, buyer, premium);
    const outcomes = new Map<Answer | undefined, { accepted: Answered; trials: Trial[] }>();
    for (const rung of audit.rehearsals) {
      const { accepted, calls } = await rehearsals.of(audit.policyOf(rung));
      const isCheap = !isFromPremium(this.#setup, accepted);
      const key = isCheap ? accepted.answer : undefined;
      if (!outcomes.has(key)) outcomes.set(key, { accepted, trials: [] });
      const costs = { costUsd: bill.costOf(calls), premiumUsd: bill.premiumUsd };
      outcomes.get(key)!.trials.push({ setting: rung.name, weight: 1, isCheap, ...costs });
    }
    for (const { accepted, trials } of outcomes.values()) {
      const id = this.#pilot.rehearsed(kind, trials);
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
    const { diversity, prompt } = audit.served.facts;
    if (!reference.fault && diversity.compare(cheap.reading, reference.reading) === 'same')
      return this.#pilot.find(id, 'same');
    const pair = { request: prompt.request, cheap: cheap.answer, premium: reference.answer! };
    const { grade } = this.#setup;
    const graded =
      gradings.get(cheap.answer) ?? (grade ? gradeBoth(grade, pair, this.#setup.warn) : this.#judge(audit, pair));
    gradings.set(cheap.answer, graded);
    this.#pilot.find(id, 'ungraded', { isProvisional: true });
    const entered = graded.then((loss) => this.#enter(id, pair, loss));
    if (!grade) return entered;
    // The user's grade costs no call here, and may take any time.
    this.grading.add(entered);
    void entered.then(() => this.grading.delete(entered));
  }

  #enter(id: string, pair: Disagreement, loss: Awaited<Grading>): void {
    const run = this.#desk.book.state.open[id]?.run;
    const finding = loss ?? (this.#desk.hasSucceeded(run) ? 0 : 'ungraded');
    this.#pilot.find(id, finding);
    if (finding !== 'ungraded') return;
    if (this.#setup.audit?.keepText) {
      const isCheapFirst = this.#random() < 0.5;
      const cheap = isCheapFirst ? 'first' : 'second';
      this.#desk.enqueue({ id, at: this.#setup.clock(), cheap, ...textForReview(pair, isCheapFirst) });
    } else if (run === undefined) this.#pilot.find(id, 'closed');
  }

  async #judge({ kind, buyer }: Audit, pair: Disagreement): Grading {
    const { asked, cleared } = kindIn(this.#desk.book.state, kind).judge;
    if (asked >= JUDGE_PATIENCE * (1 + cleared)) return undefined;
    const note = (count: 'asked' | 'cleared'): void =>
      this.#desk.book.change((book) => kindIn(book, kind).judge[count]++);
    note('asked');
    if (!(await isJudgedHarmless(buyer, pair, this.#random() < 0.5))) return undefined;
    note('cleared');
    return 0;
  }
}

type Grading = ReturnType<typeof gradeBoth>;
