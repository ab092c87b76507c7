// LangSmith's runs, one a row or as a tree.
import { Fields, isObject } from '../../rows/fields.ts';
import {
  elapsedMs,
  FAILED,
  NOT_A_MODEL_CALL,
  skip,
  tagsIn,
  type Entry,
  type Exchange,
  type LogFormat,
  type Scores,
} from '../log-format.ts';
import { answerFrom } from '../shapes/answer.ts';
import { requestFrom } from '../shapes/request.ts';
import { usageFrom } from '../shapes/usage.ts';

const MAX_DEPTH = 100;

export const langSmith: LogFormat = {
  name: 'LangSmith',
  matches: (row) => row.has('run_type') && row.has('inputs', 'child_runs'),
  open: () => ({ read: (run, { defaultId }) => entriesOf(run, defaultId, undefined, 0) }),
};

function* entriesOf(
  run: Fields,
  defaultId: string,
  outer: string | undefined,
  depth: number,
): Generator<Entry, void, undefined> {
  const id = run.text('id', 'run_id') ?? defaultId;
  const extra = run.object('extra');
  const metadata = extra.has('metadata') ? extra.object('metadata') : run.object('metadata');
  const trace = run.text('trace_id');
  // A run's own `session_id` is its project. A thread is named in the metadata.
  const conversation = metadata.text('thread_id', 'session_id', 'conversation_id') ?? outer ?? trace;
  const isModel = /^(llm|chat_model)$/i.test(run.text('run_type') ?? '');
  const isRoot = depth === 0 && run.get('parent_run_id') === undefined;
  const [time, scores] = [run.time('start_time'), feedbackOf(run)];

  if (!isModel && !isRoot) yield skip(NOT_A_MODEL_CALL);
  else if (run.get('error') || /^(error|pending)$/i.test(run.text('status') ?? '')) yield skip(FAILED);
  else {
    const read = (): Exchange => exchangeOf(run, metadata, scores);
    yield { kind: 'call', id, trace, conversation, time, isOuter: !isModel, read };
  }
  // Feedback is usually given to the whole trace.
  if (!isModel && isRoot && Object.keys(scores).length > 0)
    yield { kind: 'detail', of: trace ?? id, read: () => ({ scores }) };
  if (depth === MAX_DEPTH) return yield skip(`is nested more than ${MAX_DEPTH} runs deep`);
  for (const [index, child] of run.list('child_runs').entries())
    yield* entriesOf(new Fields(child), `${id}.${index + 1}`, conversation ?? id, depth + 1);
}

function exchangeOf(run: Fields, metadata: Fields, scores: Scores): Exchange {
  const parameters = run.object('extra').object('invocation_params');
  const inputs = run.object('inputs');
  const { source: outputs } = run.object('outputs');
  // A traced function's plain result is logged as `{ output }`.
  const isWrapped = Object.keys(outputs).length === 1 && 'output' in outputs && !isObject(outputs.output);
  const answer = answerFrom(isWrapped ? outputs.output : outputs, {
    model: metadata.text('ls_model_name') ?? parameters.text('model', 'model_name') ?? inputs.text('model'),
    usage: usageFrom(run),
    costUsd: run.number('total_cost'),
    latencyMs: elapsedMs(run.time('start_time'), run.time('end_time')),
    scores,
  });
  const standard = new Fields({
    temperature: metadata.get('ls_temperature'),
    max_tokens: metadata.get('ls_max_tokens'),
    stop: metadata.get('ls_stop'),
  });
  // LangChain tags each run with its place in the chain.
  const tags = tagsIn(run, 'tags')?.filter((tag) => !/^(seq|graph|map):/.test(tag));
  return { request: requestFrom(inputs.source, parameters, standard), answer, tags };
}

function feedbackOf(run: Fields): Scores {
  const stats = Object.entries(run.object('feedback_stats').source);
  return Object.fromEntries(
    stats.flatMap(([name, value]) => {
      const mean = new Fields(value).number('avg');
      return mean === undefined ? [] : [[name, mean]];
    }),
  );
}
