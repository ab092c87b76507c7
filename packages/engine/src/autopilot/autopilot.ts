import { setTimeout as sleep } from 'node:timers/promises';
import {
  errorMessage,
  type AutopilotControls,
  type DecisionRecord,
  type ModelRequest,
  type RunProgress,
} from '@daa/spec';
import { estimateCost } from '../cost/estimate.ts';
import { isFromPremium, type Answered } from '../decision/examine.ts';
import { isBeyond, obstacleTo } from '../decision/mask.ts';
import { LiveStep } from '../live/live-step.ts';
import { recordOf } from '../live/record.ts';
import type { Setup } from '../setup.ts';
import { Auditor, type Audit } from './auditor.ts';
import { billOf, type Bill } from './bill.ts';
import { Desk } from './desk.ts';
import { digestOf, Kinds } from './kinds.ts';
import type { Logbook } from './logbook.ts';
import { Pilot, type Landing } from './pilot.ts';
import { formReader, laddersOf, type FormOf } from './rungs.ts';
import { statusOf } from './status.ts';
import { policyOf, SteeredStep } from './steered-step.ts';

export const DEFAULTS = { maxLoss: 0.02, falseAlarmRate: 0.01 };
/** Past this many at once, so that a slow model cannot fill the memory with prompts, a cheap answer counts as a loss. */
const MAX_AUDITS_AT_ONCE = 256;
/** An audit that hangs must not keep a finished script alive, yet a slow model must have time to answer. */
const AUDIT_DEADLINE = { leastMs: 30_000, timesSlowestCall: 5 };
const SAVE_AFTER_MS = 250;
/** How long a first step waits for the store, and `flush` for a grade. */
const PATIENCE_MS = { store: 2000, grade: 10_000 };

type Report = (step: LiveStep, record: DecisionRecord) => void;

/** Steers an arbitrator's steps along its ladder, and audits them. */
export class Autopilot {
  readonly controls: AutopilotControls;
  /** Defined until the stored state has been read. */
  loading: Promise<void> | undefined;
  readonly #setup: Setup;
  readonly #desk: Desk;
  readonly #pilot: Pilot;
  readonly #auditor: Auditor;
  readonly #formOf: FormOf;
  /** Undefined when the autopilot is off. */
  readonly #kinds: Kinds | undefined;
  readonly #auditing = new Set<Promise<void>>();
  /** Written at the first step, so that an arbitrator that serves nothing leaves a shared logbook alone. */
  readonly #identity: Pick<Logbook, 'policy' | 'fit' | 'maxLoss' | 'settings'>;
  #hasServed = false;
  #slowestCallMs = 0;
  #saveTimer: NodeJS.Timeout | undefined;

  constructor(setup: Setup) {
    const { policy, pool, audit = {}, maxLoss = DEFAULTS.maxLoss, random = Math.random, learn = true } = setup;
    const { sampleRate, falseAlarmRate = DEFAULTS.falseAlarmRate } = audit;
    const ladders = setup.economy.length > 0 && sampleRate !== 0 ? laddersOf(setup) : undefined;
    const desk = (this.#desk = new Desk(ladders && setup.store));
    const models = [...pool.values()].map(({ name, modelId }) => [name, modelId]);
    const fit = digestOf(
      JSON.stringify([policy.ladder?.id ?? [policy.name, policy.certificate], models, setup.changesSinceTraining]),
    );
    this.#setup = setup;
    this.#formOf = formReader(setup);
    this.#kinds = ladders && new Kinds(fit, ladders, (request) => policy.ladder?.isFamiliar?.(request) ?? true);
    this.#pilot = new Pilot(desk.book, { sampleRate, falseAlarmRate, learn, random });
    this.#auditor = new Auditor(setup, this.#pilot, desk, random);
    const settings = ladders ? ladders.familiar.length + 1 : 0;
    this.#identity = { policy: policy.name, fit, maxLoss, settings };
    if (ladders && setup.store)
      this.loading = within(PATIENCE_MS.store, this.#save()).then(() => (this.loading = undefined));
    this.controls = {
      status: () => this.#save().then(() => statusOf({ ...desk.book.state, ...this.#identity })),
      reviews: () => desk.reviews(),
      review: (id, verdict) => desk.review(id, verdict),
      report: (run, outcome) => desk.report(run, outcome),
      flush: () => this.#flush(),
    };
  }

  steer(request: ModelRequest): SteeredStep | undefined {
    if (!this.#kinds) return undefined;
    const { book } = this.#desk;
    // A store that has lost its data has lost this too.
    if (!this.#hasServed || book.state.settings === 0) book.change((state) => Object.assign(state, this.#identity));
    this.#hasServed = true;
    const kind = this.#kinds.kindOf(request, book.state);
    return new SteeredStep(this.#setup.policy, this.#pilot.depart(kind), this.#pilot, this.#formOf);
  }

  abandon({ flight }: SteeredStep, record: DecisionRecord): void {
    this.#pilot.abandon(flight, record.costUsd ?? 0);
  }

  /** Enters a step that was served. Any audit goes on off its path, and is reported as a record of its own. */
  land(
    steered: SteeredStep,
    served: { step: LiveStep; candidate: Answered; record: DecisionRecord; run: RunProgress },
    report: Report,
  ): Promise<void> | undefined {
    const { step, candidate, record, run } = served;
    const bill = billOf(record, this.#setup.premium);
    const accepted =
      steered.accepted?.isWithheld && isFromPremium(this.#setup, candidate) ? steered.accepted.candidate : candidate;
    const errands = this.#pilot.land(steered.flight, {
      form: this.#formOf(candidate, step.facts.prompt.request),
      costUsd: bill.costOf(record.calls),
      premiumUsd: bill.premiumUsd,
      isUnpriced: bill.isUnpriced,
      canAudit:
        this.#auditing.size < MAX_AUDITS_AT_ONCE &&
        (candidate.model === this.#setup.premium.name || !obstacleTo(step.facts, this.#setup.premium)),
      accepted: this.#acceptance(steered, step, accepted, accepted === candidate, bill),
      run: step.options.run === undefined ? undefined : digestOf(step.options.run),
    });
    for (const { latencyMs = 0 } of record.calls) this.#slowestCallMs = Math.max(this.#slowestCallMs, latencyMs);
    this.#saveSoon();
    if (!errands.comparison && errands.rehearsals.length === 0) return undefined;

    const audit = {
      ...errands,
      kind: steered.flight.kind,
      served: step,
      buyer: this.#buyerFor(step, run),
      bill,
      accepted,
    };
    const done = this.#audit({ ...audit, policyOf: (rung) => policyOf(this.#setup.policy, rung) }, report);
    this.#auditing.add(done);
    return done.then(() => void this.#auditing.delete(done));
  }

  #acceptance(
    steered: SteeredStep,
    step: LiveStep,
    accepted: Answered,
    isServed: boolean,
    bill: Bill,
  ): Landing['accepted'] {
    const { premium } = this.#setup;
    const { facts, caller } = step;
    // Nothing is lost against a premium model that failed, or could not take the request.
    const isPremiumOut = (): boolean => obstacleTo(facts, premium) === 'failed' || isBeyond(facts, premium);
    if (accepted.purpose === 'person' || isFromPremium(this.#setup, accepted) || (isServed && isPremiumOut()))
      return undefined;
    const tokens = {
      prompt: facts.prompt.tokens,
      warm: step.warmTokens(premium),
      output: step.expectedOutputTokens(premium),
    };
    return {
      isServed,
      form: this.#formOf(accepted, facts.prompt.request),
      risk: steered.accepted?.risk,
      auditUsd: estimateCost(premium, tokens) || bill.premiumUsd,
      settingUsd: bill.costOf(isServed ? caller.calls : caller.calls.filter(({ model }) => model !== premium.name)),
    };
  }

  #buyerFor({ setup, facts, options, wallet }: LiveStep, run: RunProgress): LiveStep {
    const { stepUsd } = setup.budget ?? {};
    const patienceMs = Math.max(AUDIT_DEADLINE.leastMs, AUDIT_DEADLINE.timesSlowestCall * this.#slowestCallMs);
    const limits = {
      deadlineMs: Math.min(setup.deadlineMs, patienceMs),
      budget: stepUsd === undefined ? undefined : { stepUsd: Math.max(0, stepUsd - wallet.spentUsd) },
    };
    return new LiveStep({ ...setup, ...limits }, facts.prompt.request, { budget: options.budget }, { ...run });
  }

  async #audit(audit: Audit, report: Report): Promise<void> {
    const { buyer } = audit;
    const startedAt = this.#setup.clock();
    await this.#auditor.carryOut(audit);
    buyer.lifetime.close();
    if (buyer.lifetime.isOver) this.#slowestCallMs = Math.max(this.#slowestCallMs, this.#setup.clock() - startedAt);
    this.#saveSoon();
    // Without DAA these calls would not have been made, so all of their cost comes off the saving.
    const { costUsd, ...rest } = recordOf(buyer, startedAt, undefined);
    const record = { ...rest, policy: 'audit', costUsd, premiumCostUsd: 0, savedUsd: costUsd && -costUsd };
    if (record.calls.length > 0) report(buyer, record);
  }

  async #flush(): Promise<void> {
    while (this.#auditing.size > 0) await Promise.all(this.#auditing);
    if (this.#auditor.grading.size > 0) await within(PATIENCE_MS.grade, Promise.all(this.#auditor.grading));
    await this.#save();
  }

  #saveSoon(): void {
    if (this.#setup.store) this.#saveTimer ??= setTimeout(() => void this.#save(), SAVE_AFTER_MS);
  }

  #save(): Promise<void> {
    clearTimeout(this.#saveTimer);
    this.#saveTimer = undefined;
    return this.#desk
      .save()
      .catch((error) => this.#setup.warn(`The autopilot's state was not saved: ${errorMessage(error)}`));
  }
}

/** Waits for the work, but no longer than this. */
async function within(ms: number, work: Promise<unknown>): Promise<void> {
  const over = new AbortController();
  await Promise.race([work, sleep(ms, undefined, over)]);
  over.abort();
}
