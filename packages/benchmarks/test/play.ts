import { readLines } from '@daa/io';
import { messageOf } from '@daa/spec';
import { dataPath } from '@daa/test-support';

const noJudge = { judge: () => Promise.reject(new Error('no judge was expected')), brokeOff: false };

export const say = (text) => ({ text, toolCalls: [] });
export const call = (name, input) => ({ text: '', toolCalls: [{ id: 'call_1', name, arguments: input }] });

/** Plays one case with an agent that maps a request to a reply, and scores it. */
export async function play(task, id, agent, context = noJudge) {
  const episode = await task.start(id);
  const messages = [...episode.request.messages];
  for (let step = 0; step < task.maxSteps; step++) {
    const reply = await agent({ ...episode.request, messages }, step);
    const next = await episode.step(reply);
    if (!next) break;
    messages.push(messageOf(reply), ...next);
  }
  return { ...(await task.score(id, episode.outcome(), context)), messages, episode };
}

export async function countCorrect(task, agent, ids = task.ids) {
  let correct = 0;
  for (const id of ids) correct += Number((await play(task, id, agent)).correct);
  return correct;
}

export async function readVectors(name) {
  const rows = [];
  for await (const { value } of readLines(dataPath('vectors', `${name}.jsonl.gz`))) rows.push(JSON.parse(value));
  return rows;
}
