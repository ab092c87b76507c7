import type { Action, Candidate, Model } from '@daa/spec';
import { Prompt } from '../cost/prompt.ts';
import { isNonAnswer } from '../examine.ts';
import { isSetback } from './escalate.ts';
import { confirmedDraft, hybridRequest, judgeRequest } from './prompts.ts';
import type { Answered, Step } from './step.ts';
import { verify } from './verify.ts';

const JUDGED_TASK_CHARACTERS = 4000;
const AGREEMENT_INSTRUCTION =
  'Two answers to a task follow. Reply with only SAME if they make the same claims and reach the same conclusion. ' +
  'Reply with only DIFFERENT if they differ in any fact, number, name or recommendation, or if you are unsure.';

/** Carries out strategies. */
export interface Executor {
  /** Adds candidates and charges to the step. Hybrid and Verify return the candidate that settles it. */
  execute(action: Exclude<Action, { strategy: 'accept' }>, step: Step): Promise<Answered | undefined>;
}

/** Carries out strategies by calling the pool's models, whether those are live or replayed. */
export const modelExecutor: Executor = {
  async execute(action, step) {
    const named = (name: string): Model => step.setup.pool.get(name)!;
    switch (action.strategy) {
      case 'single':
        return ask(step, [named(action.model)]);
      case 'team':
        return ask(step, action.models.map(named));
      case 'hybrid':
        return hybrid(step);
      case 'verify':
        return verify(step, step.candidates[action.candidate] as Answered);
    }
  },
};

async function ask(step: Step, models: readonly Model[]): Promise<undefined> {
  const due = models.filter((model, index) => !step.early.has(model) || models.indexOf(model) < index);
  const ahead = teamAhead(step, models);
  const results = due.length > 0 ? await step.call([...due, ...ahead], 'answer') : [];
  for (const model of models) {
    const result = step.early.get(model) ?? results.shift()!;
    step.early.delete(model);
    await judgeProse(step, step.add(result));
  }
  ahead.forEach((model, index) => step.early.set(model, results[index]!));
}

/** With `parallel`, a policy's other economy models are asked along with its first. Its decisions stay the same. */
function teamAhead(step: Step, asked: readonly Model[]): Model[] {
  const { parallel, economy, premium } = step.setup;
  const pinned = step.policy.pins?.models;
  if (!parallel || step.ledger.calls.length > 0 || asked.includes(premium)) return [];
  const others = economy.filter(
    (model) => (pinned?.includes(model.name) ?? true) && !asked.includes(model) && !step.obstacle(model),
  );
  const leastUsd = [...asked, ...others].reduce((sum, model) => sum + step.wallet.leastUsd(model, step.prompt), 0);
  return leastUsd <= step.wallet.remainingUsd ? others : [];
}

/** Has the judge compare a new economy answer with the first one that the rules can neither match nor tell apart. */
async function judgeProse(step: Step, candidate: Candidate): Promise<void> {
  const { judge, diversity, premium } = step.setup;
  if (!judge || candidate.model === premium.name || candidate.group !== step.candidates.length - 1) return;
  const rival = step.candidates
    .slice(0, -1)
    .find((other, index) => other.group === index && diversity.compare(other.reading, candidate.reading) === 'unknown');
  if (!rival || isNonAnswer(candidate.reading)) return;
  const request = judgeRequest(AGREEMENT_INSTRUCTION, {
    task: step.trace.task.slice(-JUDGED_TASK_CHARACTERS),
    answers: [rival.answer?.text, candidate.answer?.text],
  });
  try {
    const { answer } = await step.consult(judge, 'judge', new Prompt(request));
    if (/^\W{0,3}same\W{0,3}$/i.test(answer.text.trim())) candidate.group = rival.group;
  } catch (error) {
    // Without the judge's word, the answers do not agree.
    step.lifetime.check();
    if (!isSetback(error)) throw error;
  }
}

async function hybrid(step: Step): Promise<Answered | undefined> {
  const { premium, economy } = step.setup;
  if (step.candidates.every((candidate) => candidate.fault)) {
    await ask(
      step,
      economy.filter((model) => !step.obstacle(model)),
    );
  }
  const drafts = step.candidates.filter((candidate, index) => candidate.group === index) as Answered[];
  if (drafts.length === 0) return undefined;
  const request = hybridRequest(
    step.request,
    drafts.map((draft) => draft.answer),
  );
  const result = await step.consult(premium, 'hybrid', new Prompt(request));
  const confirmed = confirmedDraft(result.answer);
  if (confirmed === undefined) return step.add(result) as Answered;
  const draft = drafts[confirmed];
  if (draft) step.confirmed.add(draft);
  return draft;
}
