import { ERROR_THRESHOLD } from '@daa/retry';
import type { Action, Candidate, Offer, StepState } from '@daa/spec';
import type { Step } from './step.ts';

export function isApproved({ verdict }: Candidate): boolean {
  return verdict !== undefined && verdict.error < ERROR_THRESHOLD;
}

export function isRejected(candidate: Candidate): boolean {
  return candidate.verdict !== undefined && !isApproved(candidate);
}

/** What the policy may know now. The dearer parts are worked out only if it reads them. */
export function observe(step: Step): StepState {
  let offers: Map<string, Offer> | undefined;
  return {
    request: step.request,
    encoding: step.encoding,
    premium: step.setup.premium.name,
    candidates: [...step.candidates],
    run: step.run,
    get trace() {
      return step.trace;
    },
    get divergence() {
      return step.divergence;
    },
    get offers() {
      return (offers ??= offersOf(step));
    },
    allows: (action) => allows(step, action),
  };
}

function offersOf(step: Step): Map<string, Offer> {
  const offers = new Map<string, Offer>();
  for (const [name, model] of step.setup.pool) {
    if (!step.obstacle(model))
      offers.set(name, { expectedCostUsd: step.expectedCostUsd(model), isWarm: Boolean(step.warmTokens.get(model)) });
  }
  return offers;
}

function allows(step: Step, action: Action): boolean {
  const { premium, economy, verifier } = step.setup;
  switch (action.strategy) {
    case 'single':
      return canAsk(step, [action.model]);
    case 'team':
      return action.models.length > 0 && canAsk(step, action.models);
    case 'hybrid':
      return (
        !step.obstacle(premium) &&
        (step.candidates.some(({ fault }) => !fault) || economy.some((model) => !step.obstacle(model)))
      );
    case 'verify': {
      const candidate = step.candidates[action.candidate];
      return candidate !== undefined && !candidate.fault && (verifier !== undefined || !step.obstacle(premium));
    }
    case 'accept':
      return canAccept(step, step.candidates[action.candidate]);
  }
}

function canAsk(step: Step, names: readonly string[]): boolean {
  let leastUsd = 0;
  for (const name of names) {
    const model = step.setup.pool.get(name);
    if (!model || step.obstacle(model)) return false;
    if (!step.early.has(model)) leastUsd += step.wallet.leastUsd(model, step.prompt);
  }
  return leastUsd <= step.wallet.remainingUsd;
}

function canAccept(step: Step, candidate: Candidate | undefined): boolean {
  const { premium } = step.setup;
  if (!candidate?.answer || isRejected(candidate)) return false;
  if (candidate.model === premium.name) return true;
  if (candidate.fault) return false;
  // The premium model was wanted and is down. That is no reason to believe one cheap model.
  return (
    !step.hasFailed(premium) ||
    step.candidates.some(({ group, model }) => group === candidate.group && model !== candidate.model)
  );
}
