import { errorMessage, type Action, type Decision, type StepState } from '@daa/spec';
import { sumCosts } from '../cost/estimate.ts';
import { mayBeCached, readWarmth } from '../cost/warmth.ts';
import { isSetback } from './escalate.ts';
import { observe } from './observe.ts';
import { accept, askPremium, review, settleByPremium } from './settle.ts';
import { isAnswered, type Answered, type Step } from './step.ts';

/** The most decisions that a policy may make in one step. */
const MAX_DEPTH = 12;
/** Warmth only sharpens estimates, so a slow store is not waited for. */
const WARMTH_TIMEOUT_MS = 500;

/** Observes, asks the policy and carries out its strategy, until a candidate is accepted. */
export async function arbitrate(step: Step): Promise<Answered> {
  const { economy, doubtThreshold } = step.setup;
  if (economy.length === 0) return settleByPremium(step, 'premium-only');
  const reviewed = step.run.doubt >= doubtThreshold && (await review(step));
  if (reviewed) return reviewed;
  if (step.signals?.stuck) return settleByPremium(step, 'repeated-failure');
  if (!(await prepare(step))) return settleByPremium(step, 'encoder-failed');

  for (let depth = 0; depth < MAX_DEPTH; depth++) {
    step.lifetime.check();
    const state = observe(step);
    const decision = decide(step, state);
    if (typeof decision === 'string') return settleByPremium(step, decision);
    const settled = await act(step, decision);
    if (settled) return settled;
  }
  return settleByPremium(step, 'depth-limit');
}

/** Fetches what the policy will observe. False when the encoder failed. */
async function prepare(step: Step): Promise<boolean> {
  const { warmth, pool, baseline, encoder, economyTimeoutMs } = step.setup;
  const holders = [...pool.values(), baseline].filter((holder) => mayBeCached(holder, step.prompt));
  if (holders.length > 0) {
    step.warmTokens = await step.lifetime
      .guard(() => readWarmth(warmth, holders, step.prompt), WARMTH_TIMEOUT_MS)
      .catch(() => step.warmTokens);
  }
  if (!encoder || step.policy.pins?.encoder === undefined) return true;
  try {
    step.encoding = await step.lifetime.guard((signal) => encoder.encode(step.trace, { signal }), economyTimeoutMs);
    return true;
  } catch (error) {
    step.lifetime.check();
    step.setup.warn(`The encoder failed, so the premium model answers: ${errorMessage(error)}`);
    return false;
  }
}

/** The policy's decision, or the reason for passing it over in favour of the premium model. */
function decide(step: Step, state: StepState): Decision | string {
  step.consulted = true;
  try {
    const decision = step.policy.decide(state);
    const { action } = decision;
    if (!state.allows(action)) return asksPremium(step, action) ? decision.reason : 'action-masked';
    return costsMoreThanWarmPremium(step, action) ? 'probing-costs-more' : decision;
  } catch (error) {
    // With nothing on offer, no policy could have chosen.
    if (state.offers.size > 0)
      step.setup.warn(`The policy ${step.policy.name} failed, so the premium model answers: ${errorMessage(error)}`);
    return 'policy-failed';
  }
}

async function act(step: Step, { action, reason, final }: Decision): Promise<Answered | undefined> {
  if (action.strategy === 'accept') return accept(step, step.candidates[action.candidate] as Answered, reason);
  if (asksPremium(step, action) && (final ?? step.options.onDelta !== undefined)) return askPremium(step, reason);

  step.note(action.strategy, reason, modelsOf(step, action));
  let settled: Answered | undefined;
  try {
    settled = await step.setup.executor.execute(action, step);
  } catch (error) {
    step.lifetime.check();
    if (!isSetback(error)) throw error;
  }
  if (action.strategy === 'hybrid' || action.strategy === 'verify')
    return settled ? accept(step, settled, action.strategy) : settleByPremium(step, `${action.strategy}-failed`);

  // A cheaper model's answer is no substitute for one that the premium model refused or could not finish.
  const latest = step.candidates.at(-1);
  const isUnusablePremium = isAnswered(latest) && latest.model === step.setup.premium.name && latest.fault;
  return isUnusablePremium ? accept(step, latest, 'premium') : undefined;
}

function asksPremium(step: Step, action: Action): boolean {
  return action.strategy === 'single' && action.model === step.setup.premium.name;
}

function modelsOf(step: Step, action: Action): readonly string[] {
  if (action.strategy === 'single') return [action.model];
  if (action.strategy === 'team') return action.models;
  return [action.strategy === 'hybrid' ? step.setup.premium.name : step.candidates[action.candidate]!.model];
}

// A trained policy knows list prices, but not what is cached now.
function costsMoreThanWarmPremium(step: Step, action: Action): boolean {
  const { premium, pool } = step.setup;
  if (action.strategy !== 'single' && action.strategy !== 'team') return false;
  if (!step.warmTokens.get(premium) || step.samplesOf(premium) > 0 || step.obstacle(premium)) return false;
  const unpaid = modelsOf(step, action)
    .map((name) => pool.get(name)!)
    .filter((model) => !step.early.has(model));
  return (
    (sumCosts(unpaid.map((model) => step.expectedCostUsd(model))) ?? 0) > (step.expectedCostUsd(premium) ?? Infinity)
  );
}
