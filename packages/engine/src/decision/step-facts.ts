import type {
  Action,
  Answer,
  DaaError,
  DecisionRecord,
  Diversity,
  Encoding,
  Model,
  Policy,
  RunProgress,
} from '@daa/spec';
import type { Prompt } from '../cost/prompt.ts';
import { doubtBeforeStep } from './doubt.ts';
import { readErrorSignals, type ErrorSignals } from './error-signals.ts';
import { candidateOf, NO_READING, votersOf, type Answered, type Inspection, type StepCandidate } from './examine.ts';
import type { Course, Move, Work } from './move.ts';
import { confirmedDraft } from './prompts.ts';
import type { Rules } from './rules.ts';

/** Stands in `chosen` for an answer that came from `onEscalate`. */
const PERSON = 'person';

/** What only a driver knows. Each is read from memory, never fetched. */
export interface Conditions {
  /** What the budgets have left once other steps' holds clear, or Infinity when there is none. */
  readonly availableUsd: number;
  /** Whether the caller is waiting for a stream, and whether it has begun. */
  readonly stream: 'none' | 'waiting' | 'begun';
  /** Why this call cannot be made, such as that it was never recorded. */
  obstacleTo(model: Model, prompt: Prompt, sample: number): string | undefined;
  expectedOutputTokens(model: Model): number;
  /** How much of the prompt the model's vendor still has cached. */
  warmTokens(model: Model): number;
}

/** All that is known of one step. `decide` only reads it, and the drivers add to it through its methods. */
export class StepFacts {
  readonly rules: Rules;
  readonly policy: Policy;
  readonly diversity: Diversity;
  readonly prompt: Prompt;
  readonly conditions: Conditions;
  readonly candidates: StepCandidate[] = [];
  /** All the work that has been started, in order. */
  readonly moves: Work[] = [];
  readonly decisions: DecisionRecord['decisions'] = [];
  readonly failures = new Map<Model, DaaError>();
  /** Models that were asked ahead of the policy, whose answers cost nothing more. */
  readonly prepaid = new Set<Model>();
  /** Null when the encoder failed. */
  encoding: Encoding | undefined | null;
  course: Course | undefined;
  readonly #runSoFar: RunProgress;
  #run?: RunProgress;
  #signals?: ErrorSignals;

  constructor(rules: Rules, policy: Policy, prompt: Prompt, run: RunProgress, conditions: Conditions) {
    this.rules = rules;
    this.policy = policy;
    const format = policy.pins?.answerFormat;
    this.diversity = (format && rules.diversity.withFormat?.(format)) ?? rules.diversity;
    this.prompt = prompt;
    this.conditions = conditions;
    this.#runSoFar = run;
  }

  get signals(): ErrorSignals {
    return (this.#signals ??= readErrorSignals(this.prompt.request.messages, this.diversity));
  }

  get run(): RunProgress {
    return (this.#run ??= { ...this.#runSoFar, doubt: doubtBeforeStep(this.#runSoFar.doubt, this.signals) });
  }

  get divergence(): number {
    // Each voter stands for its group, which a judge may have put it in.
    const readings = votersOf(this.candidates).map(({ group }) => this.candidates[group]!.reading);
    return readings.length < 2 ? 0 : this.diversity.divergence(readings);
  }

  /** One candidate for each different answer. */
  get drafts(): Answered[] {
    return this.candidates.filter(({ group }, index) => group === index) as Answered[];
  }

  samplesOf({ name }: Model): number {
    let samples = 0;
    for (const { model } of this.candidates) if (model === name) samples++;
    return samples;
  }

  /** Which of its model's answers a call gets, among calls that go out together. */
  sampleAt(models: readonly Model[], index: number): number {
    const model = models[index]!;
    return this.samplesOf(model) + models.slice(0, index).filter((other) => other === model).length;
  }

  /** Notes a move before it is carried out, so that work which comes to nothing is not tried again. */
  begin(move: Move): void {
    if (move.kind === 'accept') this.#note('accept', move.reason, [move.candidate.model]);
    if (move.kind === 'accept' || move.kind === 'fail') return;
    this.moves.push(move);
    if (move.kind === 'judge') {
      move.candidate.isJudged = true;
      return;
    }
    this.course = move.then;
    if (move.kind === 'premium') this.#note('single', move.reason, [this.rules.premium.name]);
    if (move.kind !== 'strategy') return;
    this.#note(move.action.strategy, move.reason, this.modelsOf(move.action));
    if (move.action.strategy === 'verify') this.candidates[move.action.candidate]!.isChecked = true;
  }

  modelsOf(action: Action): readonly string[] {
    if (action.strategy === 'single') return [action.model];
    if (action.strategy === 'team') return action.models;
    return [action.strategy === 'hybrid' ? this.rules.premium.name : this.candidates[action.candidate]!.model];
  }

  add(model: Model, purpose: StepCandidate['purpose'], inspection: Inspection): StepCandidate {
    const candidate = candidateOf(model.name, purpose, inspection, this.candidates, this.diversity);
    this.prepaid.delete(model);
    this.candidates.push(candidate);
    return candidate;
  }

  /** Takes in the premium model's reply to the drafts. True when that is an answer of its own, still to be added. */
  confirm(reply: Answer): boolean {
    const confirmed = confirmedDraft(reply);
    const draft = this.drafts[confirmed ?? -1];
    if (draft) draft.isConfirmed = true;
    return confirmed === undefined;
  }

  /** Takes the judge's word that two answers agree. */
  merge({ group: joining }: Answered, { group }: Answered): void {
    for (const candidate of this.candidates) if (candidate.group === joining) candidate.group = group;
  }

  addPersonsAnswer(answer: Answer): void {
    this.candidates.push({ model: PERSON, purpose: 'person', answer, reading: NO_READING, group: -1 });
  }

  #note(strategy: Action['strategy'], reason: string, models: readonly string[]): void {
    this.decisions.push({ strategy, reason, models: [...models] });
  }
}
