import { examine } from '@daa/engine';
import { policyFrom, type PolicyFile } from '@daa/router';
import {
  DaaError,
  type Action,
  type Candidate,
  type Diversity,
  type Offer,
  type Policy,
  type RunProgress,
  type StepState,
} from '@daa/spec';
import { premiumAttempt, type Attempt, type Dataset, type Outcome, type Row } from './dataset.ts';

const SINGLE_STEP: RunProgress = { step: 0, spentUsd: 0, doubt: 0 };
/** What an answer cost is not known until its model has been asked. */
const UNPRICED: Offer = { expectedCostUsd: undefined };

function replayRow({ premium, models, diversity }: Dataset, policy: Policy, row: Row): Outcome {
  const { request, trace } = row;
  const asked: Attempt[] = [];
  const candidates: Candidate[] = [];
  const nextOf = (model: string): Attempt | undefined =>
    row.attempts[models.indexOf(model)]?.[candidates.filter((candidate) => candidate.model === model).length];
  function allows(action: Action): boolean {
    if (action.strategy === 'single') return nextOf(action.model) !== undefined;
    const candidate = action.strategy === 'accept' ? candidates[action.candidate] : undefined;
    return candidate !== undefined && (!candidate.fault || candidate.model === premium);
  }
  const state: StepState = {
    request,
    trace,
    premium,
    candidates,
    allows,
    diversity,
    encoding: policy.pins?.encoder === undefined ? undefined : row.encoding,
    run: SINGLE_STEP,
    get offers() {
      return new Map(models.filter(nextOf).map((model) => [model, UNPRICED]));
    },
    get divergence() {
      return diversity.divergence(candidates.filter(({ fault }) => !fault).map(({ reading }) => reading));
    },
  };

  for (;;) {
    const { action, final } = policy.decide(state);
    if (action.strategy === 'accept' && allows(action)) return outcomeOf(asked, asked[action.candidate]!);
    const attempt = action.strategy === 'single' && nextOf(action.model);
    if (!attempt)
      throw new DaaError('no-answer', `Question ${row.question.id}: the policy chose an action that was not recorded.`);
    asked.push(attempt);
    const { model, answer, reading, fault } = attempt.candidate;
    if (attempt === premiumAttempt(row) && (final || fault)) return outcomeOf(asked, attempt);
    // The answer has been read already, and only its agreement with the others is new.
    const reader = Object.create(diversity, { read: { value: () => reading } }) as Diversity;
    candidates.push(examine({ model, answer, request, earlier: candidates, diversity: reader }));
  }
}

export function outcomeOf(asked: readonly Attempt[], chosen: Attempt): Outcome {
  const isTimed = asked.every(({ latencyMs }) => latencyMs !== undefined);
  return {
    correct: chosen.correct,
    costUsd: asked.reduce((sum, { costUsd }) => sum + costUsd, 0),
    latencyMs: isTimed ? asked.reduce((sum, { latencyMs }) => sum + latencyMs!, 0) : undefined,
    called: asked.map(({ candidate }) => candidate.model),
    chosen: chosen.candidate.model,
    agreesWithPremium: chosen.agreesWithPremium,
  };
}

/** What the policy would have done on the given rows. It makes the decisions of the live loop, without its overheads. */
export function replayPolicy(dataset: Dataset, file: PolicyFile, rows: readonly number[]): Outcome[] {
  const policy = policyFrom(file);
  return rows.map((row) => replayRow(dataset, policy, dataset.rows[row]!));
}
