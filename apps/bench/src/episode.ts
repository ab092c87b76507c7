import { DaaError, errorMessage, ModelError, recordedSampleOf } from '@daa/spec';
import type {
  Answer,
  Arbitrator,
  ArbitratorOptions,
  Ask,
  DecisionRecord,
  Diversity,
  Episode,
  Message,
  ModelRequest,
  RecordedQuestion,
  StepOptions,
  Task,
} from '@daa/spec';
import { addCosts, type EpisodeLine } from './log.ts';
import type { Arm } from './options.ts';
import type { Spending } from './spending.ts';

/** What all of a run's episodes share. */
export interface Stage {
  task: Task;
  arbitrator: Arbitrator;
  options: ArbitratorOptions & { diversity: Diversity };
  spending: Spending;
  judge: Ask;
  maxSteps: number;
  maxOutputTokens: number | undefined;
}

/** A fault of a server or of the network, which says nothing of how able a model is. */
export function isOutage(error: unknown): boolean {
  if (error instanceof ModelError) return error.fault !== 'context-overflow';
  return error instanceof DaaError && (error.code === 'deadline' || isOutage(error.cause));
}

/** Plays one case on one arm. It rejects after an outage, so that the case is played again and not counted wrong. */
export async function playEpisode(stage: Stage, arm: Arm, id: string): Promise<EpisodeLine> {
  const { task, arbitrator, spending, maxOutputTokens } = stage;
  const line: EpisodeLine = { type: 'episode', arm: arm.name, id, steps: 0, costUsd: 0, calls: {}, reasons: {} };
  const stepOptions = { ...spending.stepOptions('agent', (record) => tally(line, record)), model: arm.model };
  const episode = await task.start(id);
  const request = { ...episode.request, ...(maxOutputTokens && { maxOutputTokens }) };
  const run = arbitrator.run(request);
  try {
    let input: readonly Message[] | undefined = [];
    while (input && line.steps < stage.maxSteps) {
      const { answer } = await run.step(input, stepOptions);
      if (arm.kind === 'recording') {
        const question = { ...request, id: `${id}#${line.steps}`, messages: run.messages.slice(0, -1), tags: [id] };
        (line.recording ??= []).push({
          ...question,
          answers: await answersTo(stage, episode, question, answer, stepOptions),
        } as RecordedQuestion);
      }
      line.steps++;
      input = await episode.step(answer);
    }
    if (input) line.error = 'the steps ran out';
    else if (arm.kind === 'daa') await crossCheck(stage, episode, line, stepOptions);
  } catch (error) {
    if (!isInability(error)) throw error;
    // A vendor's message may quote the prompt.
    line.error = task.confidential ? error.code : errorMessage(error);
  }
  return { ...line, outcome: episode.outcome() };
}

/** The model could not take the step, as when the conversation outgrew its context. That counts against it. */
function isInability(error: unknown): error is DaaError {
  return (
    error instanceof DaaError && !isOutage(error) && error.code !== 'bad-input' && error.code !== 'missing-dependency'
  );
}

function count(counts: Record<string, number>, key: string): void {
  counts[key] = (Object.hasOwn(counts, key) ? counts[key]! : 0) + 1;
}

function tally(line: EpisodeLine, { costUsd, calls, decisions }: DecisionRecord): void {
  line.costUsd = addCosts(line.costUsd, costUsd);
  for (const { model } of calls) count(line.calls, model);
  for (const reason of new Set(decisions.map((decision) => decision.reason))) count(line.reasons, reason);
}

async function crossCheck(stage: Stage, episode: Episode, line: EpisodeLine, stepOptions: StepOptions): Promise<void> {
  const { arbitrator, options, maxOutputTokens } = stage;
  await episode.crossCheck?.({
    ask: (request) => arbitrator.step({ maxOutputTokens, ...request }, stepOptions),
    diversity: options.diversity,
    async escalate(escalation) {
      count(line.reasons, escalation.reason);
      return options.onEscalate?.(escalation);
    },
  });
}

/** Every model's answer to a step that the premium model has just answered, labelled where the task can. */
async function answersTo(
  stage: Stage,
  episode: Episode,
  request: ModelRequest,
  premiumAnswer: Answer,
  stepOptions: StepOptions,
): Promise<RecordedQuestion['answers']> {
  const { premium, economy = [] } = stage.options;
  const answers: RecordedQuestion['answers'] = {};
  for (const model of [premium, ...economy]) {
    try {
      const answer =
        model === premium
          ? premiumAnswer
          : (await stage.arbitrator.step(request, { ...stepOptions, model: model.name })).answer;
      const correct = await episode.grade?.(answer, stage.judge);
      answers[model.name] = { ...recordedSampleOf({ ...answer, costUsd: answer.costUsd! }), correct };
    } catch (error) {
      if (!isInability(error)) throw error;
    }
  }
  return answers;
}
