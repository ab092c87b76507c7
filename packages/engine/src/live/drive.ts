import { encoderPinnedAs, errorMessage } from '@daa/spec';
import { mayBeCached, readWarmth } from '../cost/warmth.ts';
import { decide } from '../decision/decide.ts';
import { obstacleTo } from '../decision/mask.ts';
import type { Acceptance, PremiumMove, Work } from '../decision/move.ts';
import type { Executor } from './executor.ts';
import type { LiveStep } from './live-step.ts';
import { askPerson, judgeAgrees, survive } from './referees.ts';

/** Warmth only sharpens estimates, so a slow store is not waited for. */
const WARMTH_TIMEOUT_MS = 500;

/** The live driver: it carries out each move against real models, until one ends the step. */
export async function drive(step: LiveStep, executor: Executor): Promise<Acceptance> {
  const { facts, setup } = step;
  if (setup.economy.length > 0) await prepare(step);
  for (;;) {
    step.lifetime.check();
    const move = decide(facts);
    if (move.warning) setup.warn(move.warning);
    facts.begin(move);
    if (move.kind === 'accept') return move;
    if (move.kind === 'fail') throw move.error;
    await survive(step, () => carryOut(step, executor, move));
  }
}

/** Fetches what the policy will observe. */
async function prepare(step: LiveStep): Promise<void> {
  const { facts, lifetime } = step;
  const { warmth, pool, baseline, encoder, economyTimeoutMs } = step.setup;
  for (const [name, model] of pool) {
    const obstacle = obstacleTo(facts, model);
    if (obstacle) step.masked.set(name, obstacle);
  }
  const holders = [...pool.values(), baseline].filter((holder) => mayBeCached(holder, facts.prompt));
  if (holders.length > 0) {
    step.cachedTokens = await lifetime
      .wait(() => readWarmth(warmth, holders, facts.prompt), WARMTH_TIMEOUT_MS)
      .catch(() => step.cachedTokens);
  }
  if (!encoder || facts.policy.pins?.encoder === undefined) return;
  const pinned = encoderPinnedAs(facts.policy.pins.encoder, encoder);
  try {
    facts.encoding = await lifetime.guard((signal) => pinned.encode(facts.prompt.trace, { signal }), economyTimeoutMs);
  } catch (error) {
    lifetime.check();
    step.setup.warn(`The encoder failed, so the premium model answers: ${errorMessage(error)}`);
    facts.encoding = null;
  }
}

async function carryOut(step: LiveStep, executor: Executor, work: Work): Promise<unknown> {
  switch (work.kind) {
    case 'strategy':
      return executor.execute(work.action, step);
    case 'premium':
      return askPremium(step, work);
    case 'judge':
      return (await judgeAgrees(step, work.prompt)) && step.facts.merge(work.candidate, work.rival);
    case 'person': {
      const answer = await askPerson(step, work.reason);
      return answer && step.facts.addPersonsAnswer(answer);
    }
  }
}

async function askPremium(step: LiveStep, { purpose, prompt }: PremiumMove): Promise<void> {
  const { premium, verifier } = step.setup;
  // An answer that a verifier may yet turn down cannot be streamed.
  const stream = purpose !== 'retry' && (!verifier || step.facts.policy.verifies === true);
  const result =
    purpose === 'answer'
      ? (await step.call([premium], purpose, { stream }))[0]!
      : await step.consult(premium, purpose, prompt, stream);
  await step.add(premium, result);
  if (result.error && step.stream === 'begun') throw result.error;
}
