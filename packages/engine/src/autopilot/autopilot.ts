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
import { pricesOf, type RequestPrices } from './prices.ts';
import { Records } from './records.ts';
import { digestOf, Kinds } from './kinds.ts';
import type { AutopilotState } from './state.ts';
import { Controller, type StepOutcome } from './controller.ts';
import { formReader, laddersOf, type FormOf } from './rungs.ts';
import { statusOf } from './status.ts';
import { policyOf, SteeredStep } from './steered-step.ts';

export const DEFAULTS = { maxLoss: 0.02, falseAlarmRate: 0.01 };
/** Past this many at once, so that a slow model cannot fill the memory with prompts, a cheap answer counts as a loss. */
const MAX_AT_ONCE = { audits: 256, promptTokens: 8e6 };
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
  readonly #records: Records;
  readonly #controller: Controller;
  readonly #auditor: Auditor;
  readonly #formOf: FormOf;
  /** Undefined when the autopilot is off. */
  readonly #kinds: Kinds | undefined;
  readonly #auditing = new Set<Promise<void>>();
  /** Written at the first step, so that an arbitrator that serves nothing leaves a shared state alone. */
  readonly #identity: Pick<AutopilotState, 'policy' | 'fit' | 'maxLoss' | 'settings'>;
  #auditedTokens = 0;
  #hasServed = false;
  #slowestCallMs = 0;
  #saveTimer: NodeJS.Timeout | undefined;

  constructor(setup: Setup) {
    const { policy, pool, audit = {}, maxLoss = DEFAULTS.maxLoss, random = Math.random, learn = true } = setup;
    const { sampleRate, falseAlarmRate = DEFAULTS.falseAlarmRate } = audit;
    const ladders = setup.economy.length > 0 && sampleRate !== 0 ? laddersOf(setup) : undefined;
    const records = (this.#records = new Records(ladders && setup.store));
    const models = [...pool.values()].map(({ name, modelId }) => [name, modelId]);
    const fit = digestOf(
      JSON.stringify([policy.ladder?.id ?? [policy.name, policy.certificate], models, setup.changesSinceTraining]),
    );
    this.#setup = setup;
    this.#formOf = formReader(setup);
    this.#kinds = ladders && new Kinds(fit, ladders, (request) => policy.ladder?.isFamiliar?.(request) ?? true);
    this.#controller = new Controller(records.shared, { sampleRate, falseAlarmRate, learn, random });
    this.#auditor = new Auditor(setup, this.#controller, records, random);
    const settings = ladders ? ladders.familiar.length + 1 : 0;
    this.#identity = { policy: policy.name, fit, maxLoss, settings };
    if (ladders && setup.store)
      this.loading = within(PATIENCE_MS.store, this.#save()).then(() => (this.loading = undefined));
    this.controls = {
      status: () => this.#save().then(() => statusOf({ ...records.shared.state, ...this.#identity })),
      reviews: () => records.reviews(),
      review: (id, verdict) => records.review(id, verdict),
      report: (run, outcome) => records.report(run, outcome),
      flush: () => this.#flush(),
    };
  }

  steer(request: ModelRequest): SteeredStep | undefined {
    if (!this.#kinds) return undefined;
    const { shared } = this.#records;
    // A store that has lost its data has lost this too.
    if (!this.#hasServed || shared.state.settings === 0) shared.change((state) => Object.assign(state, this.#identity));
    this.#hasServed = true;
    const kind = this.#kinds.kindOf(request, shared.state);
    return new SteeredStep(this.#setup.policy, this.#controller.assign(kind), this.#controller, this.#formOf);
  }

  abandon({ assignment }: SteeredStep, record: DecisionRecord): void {
    this.#controller.abandon(assignment, record.costUsd ?? 0);
  }

  /** Enters a step that was served. Any audit goes on off its path, and is reported as a record of its own. */
  finish(
    steered: SteeredStep,
    served: { step: LiveStep; candidate: Answered; record: DecisionRecord; run: RunProgress },
    report: Report,
  ): Promise<void> | undefined {
    const { step, candidate, record, run } = served;
    const prices = pricesOf(record, this.#setup.premium);
    const accepted =
      steered.accepted?.isWithheld && isFromPremium(this.#setup, candidate) ? steered.accepted.candidate : candidate;
    const followUp = this.#controller.finish(steered.assignment, {
      form: this.#formOf(candidate, step.facts.prompt.request),
      costUsd: prices.costOf(record.calls),
      premiumUsd: prices.premiumUsd,
      isUnpriced: prices.isUnpriced,
      canAudit:
        !step.facts.prompt.request.source?.actsAtVendor &&
        this.#auditing.size < MAX_AT_ONCE.audits &&
        this.#auditedTokens < MAX_AT_ONCE.promptTokens &&
        (candidate.model === this.#setup.premium.name || !obstacleTo(step.facts, this.#setup.premium)),
      accepted: this.#acceptance(steered, step, accepted, accepted === candidate, prices),
      run: step.options.run === undefined ? undefined : digestOf(step.options.run),
    });
    for (const { latencyMs = 0 } of record.calls) this.#slowestCallMs = Math.max(this.#slowestCallMs, latencyMs);
    this.#saveSoon();
    if (!followUp.comparison && followUp.probes.length === 0) return undefined;

    const audit = {
      ...followUp,
      kind: steered.assignment.kind,
      served: step,
      auditStep: this.#auditStepFor(step, run),
      prices,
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
    prices: RequestPrices,
  ): StepOutcome['accepted'] {
    const { premium, baseline } = this.#setup;
    const { facts, caller } = step;
    // Nothing is lost against a premium model that failed, or could not take the request.
    const isPremiumOut = (): boolean => obstacleTo(facts, premium) === 'failed' || isBeyond(facts, premium);
    if (accepted.purpose === 'person' || isFromPremium(this.#setup, accepted) || (isServed && isPremiumOut()))
      return undefined;
    // An audit costs more than the premium model usually would where its cache has gone cold.
    const promptUsd = (warm: number): number =>
      estimateCost(premium, { prompt: facts.prompt.tokens, warm, output: 0 }) ?? 0;
    const coldUsd = promptUsd(step.warmTokens(premium)) - promptUsd(step.warmTokens(baseline));
    return {
      isServed,
      form: this.#formOf(accepted, facts.prompt.request),
      risk: steered.accepted?.risk,
      auditUsd: prices.premiumUsd + Math.max(0, coldUsd),
      settingUsd: prices.costOf(isServed ? caller.calls : caller.calls.filter(({ model }) => model !== premium.name)),
    };
  }

  #auditStepFor({ setup, facts, options, wallet }: LiveStep, run: RunProgress): LiveStep {
    const { stepUsd } = setup.budget ?? {};
    const patienceMs = Math.max(AUDIT_DEADLINE.leastMs, AUDIT_DEADLINE.timesSlowestCall * this.#slowestCallMs);
    const limits = {
      deadlineMs: Math.min(setup.deadlineMs, patienceMs),
      budget: stepUsd === undefined ? undefined : { stepUsd: Math.max(0, stepUsd - wallet.spentUsd) },
    };
    // The caller may add to its list of messages as soon as it has its answer.
    const request = { ...facts.prompt.request, messages: [...facts.prompt.request.messages] };
    return new LiveStep({ ...setup, ...limits }, request, { budget: options.budget }, { ...run });
  }

  async #audit(audit: Audit, report: Report): Promise<void> {
    const { auditStep } = audit;
    const startedAt = this.#setup.clock();
    const { tokens } = audit.served.facts.prompt;
    this.#auditedTokens += tokens;
    await this.#auditor.carryOut(audit);
    this.#auditedTokens -= tokens;
    auditStep.lifetime.close();
    if (auditStep.lifetime.isOver) this.#slowestCallMs = Math.max(this.#slowestCallMs, this.#setup.clock() - startedAt);
    this.#saveSoon();
    // Without DAA these calls would not have been made, so all of their cost comes off the saving.
    const { costUsd, ...rest } = recordOf(auditStep, startedAt, undefined);
    const record = { ...rest, policy: 'audit', costUsd, premiumCostUsd: 0, savedUsd: costUsd && -costUsd };
    if (record.calls.length > 0) report(auditStep, record);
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
    return this.#records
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
