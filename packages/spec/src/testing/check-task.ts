import { deepStrictEqual, ok } from 'node:assert/strict';
import type { Episode, Task, TaskReply } from '../task.ts';

const CASES_CHECKED = 3;
const IDLE_REPLY: TaskReply = { text: 'I do not know.', toolCalls: [] };

/** Plays the first few cases with an agent that does nothing, and throws where the task breaks its contract. */
export async function checkTask(task: Task): Promise<void> {
  ok(task.name, 'the task needs a name');
  ok(task.ids.length > 0, 'the task has no cases');
  ok(new Set(task.ids).size === task.ids.length, 'two cases share an id');
  for (const id of task.ids.slice(0, CASES_CHECKED)) {
    const first = await task.start(id);
    ok(first.request.messages.length > 0, `${id}: the episode opens with no message`);
    const played = await playIdleStep(first);
    const second = await task.start(id);
    deepStrictEqual(await playIdleStep(second), played, `${id}: a second episode differs from the first`);

    const outcome = first.outcome();
    const logged: unknown = JSON.parse(JSON.stringify(outcome ?? null));
    const context = { judge: () => Promise.resolve(IDLE_REPLY), brokeOff: false };
    const score = await task.score(id, outcome, context);
    ok(typeof score.correct === 'boolean', `${id}: "correct" must be true or false`);
    ok(Object.values(score.metrics ?? {}).every(Number.isFinite), `${id}: a metric is not a finite number`);
    deepStrictEqual(await task.score(id, logged, context), score, `${id}: the outcome scores differently as JSON`);
  }
}

async function playIdleStep(episode: Episode): Promise<unknown> {
  const next = await episode.step(IDLE_REPLY);
  return structuredClone([episode.request, next, episode.outcome()]);
}
