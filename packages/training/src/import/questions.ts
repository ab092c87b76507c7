import { hash } from 'node:crypto';
import { InputError, requestOf, type RecordedAnswer, type RecordedQuestion } from '@daa/spec';
import type { Collected, Step } from './collect.ts';
import { inferTools } from './inferred-tools.ts';
import type { LoggedAnswer } from './log-format.ts';
import { modelMatcher, recordedAnswerOf, type Pool } from './pool.ts';
import { Tally } from './tally.ts';

/** Turns the kept calls into the rows of a recording, and says what had to be assumed or left out. */
export function questionsOf(
  collected: Collected,
  pool: Pool | undefined,
  isTaskFile: boolean,
): { questions: RecordedQuestion[]; notes: string[] } {
  const steps = inTimeOrder(merged(collected, isTaskFile));
  const inferred = inferTools(steps.filter((step) => !step.isTask));
  const match = pool && modelMatcher(pool);
  const strangers = new Tally();
  const counts = { unnamed: 0, estimated: 0 };

  const questions = steps.map(({ id, conversation, time, request, expected, tags, gradedBy, ...step }) => {
    const answers = Object.assign(Object.create(null) as Record<string, RecordedAnswer>, step.answers);
    for (const logged of new Map(step.logged.map((answer) => [gistOf(answer), answer])).values()) {
      const model = match?.(logged);
      if (!model) {
        strangers.add(logged.model ?? 'an unnamed model', step.place);
        continue;
      }
      if (logged.model === undefined) counts.unnamed++;
      if (!logged.usage) counts.estimated++;
      const { modelId, ...sample } = recordedAnswerOf(logged, request, model, pool!.score);
      const first = answers[model.name];
      answers[model.name] = first ? { ...first, samples: [...(first.samples ?? []), sample] } : { ...sample, modelId };
    }
    const about = {
      conversation,
      time: time ? new Date(time).toISOString() : undefined,
      expected,
      tags: tags?.length ? tags : undefined,
      gradedBy,
    };
    const isAnswered = !isTaskFile || step.answers !== undefined || Object.keys(answers).length > 0;
    const known = Object.entries(about).filter(([, value]) => value !== undefined);
    return {
      id,
      ...requestOf({ id, ...request } as RecordedQuestion),
      ...Object.fromEntries(known),
      ...(isAnswered && { answers }),
    } as RecordedQuestion;
  });

  const untimed = steps.filter(({ time }) => Number.isNaN(time)).length;
  const unused = collected.unused.list().map(({ reason }) => reason);
  const notes = [
    ...strangers
      .list()
      .map(
        ({ reason: id, count }) =>
          `${count} answers of ${id} are left out, since it is not in the pool.` +
          (pool ? ` If it is ${pool.premium.name}, add --model ${id}=${pool.premium.name}.` : ''),
      ),
    counts.unnamed > 0 && `${counts.unnamed} logged answers name no model, and are taken for ${pool!.premium.name}'s.`,
    counts.estimated > 0 &&
      `${counts.estimated} logged answers have no token counts, which are estimated from their text.`,
    inferred > 0 &&
      `${inferred} questions were logged without their tools' definitions. These are rebuilt from the calls, so the other models know less than the logged one did.`,
    untimed > 0 &&
      `${untimed} times could not be read, so those rows keep the file's order. Write the year first, as in 2026-03-02 10:00.`,
    unused.length > 0 &&
      `Not used: ${unused.join(', ')}. A template such as --prompt '{{Column}}' shows a column to the models.`,
  ];
  return { questions, notes: notes.filter((note) => note !== false) };
}

/** A call can be logged twice, or once for each model that answered it. */
function merged({ steps, skipped }: Collected, isTaskFile: boolean): Step[] {
  const copies = new Set<Step>();
  for (const namesakes of Map.groupBy(steps, (step) => step.id).values()) {
    const [first, second] = namesakes as [Step, Step?];
    if (!second) continue;
    const calls = [...Map.groupBy(namesakes, ({ request }) => hash('sha256', JSON.stringify(request))).values()];
    const clash = `${second.place}: id: ${JSON.stringify(first.id)} is already used at ${first.place}`;
    if (isTaskFile && first.isTask) throw new InputError(clash);
    if (first.needsUniqueId && calls.length > 1)
      throw new InputError(
        `${clash}, so results cannot be matched. Import each batch by itself, and then import the recordings together.`,
      );
    for (const [index, [step, ...others]] of (calls as [Step, ...Step[]][]).entries()) {
      if (index > 0) step.id += `~${index + 1}`;
      const gists = new Set(step.logged.map(gistOf));
      for (const other of others) {
        const known = gists.size;
        for (const answer of other.logged) gists.add(gistOf(answer));
        if (gists.size === known && !other.answers && !other.needsUniqueId)
          skipped.add('is a copy of an earlier row', other.place);
        step.logged.push(...other.logged);
        step.answers = Object.assign(
          Object.create(null) as Record<string, RecordedAnswer>,
          other.answers,
          step.answers,
        );
        copies.add(other);
      }
    }
  }
  return steps.filter((step) => !copies.has(step));
}

function gistOf({ model, text, toolCalls, usage }: LoggedAnswer): string {
  return JSON.stringify([model, text, toolCalls, usage]);
}

/** Many exports put the newest call first. A conversation's steps must be in their order. */
function inTimeOrder(steps: Step[]): Step[] {
  if (steps.every((step) => step.isTask && step.conversation === undefined)) return steps;
  const timed = steps
    .filter((step) => step.time)
    .sort((first, second) => first.time! - second.time!)
    .values();
  return steps.map((step) => (step.time ? timed.next().value! : step));
}
