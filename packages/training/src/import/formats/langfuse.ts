// Exports from Langfuse's tables, its API and its blob storage: observations, traces and scores.
import { usageOf, type Usage } from '@daa/spec';
import { asText, Fields, listOf, unpacked } from '../../rows/fields.ts';
import {
  elapsedMs,
  FAILED,
  NOT_A_MODEL_CALL,
  skip,
  tagsIn,
  type Entry,
  type LogFormat,
  type Scores,
} from '../log-format.ts';
import { answerFrom } from '../shapes/answer.ts';
import { requestFrom } from '../shapes/request.ts';
import { usageFrom } from '../shapes/usage.ts';

const isScore = (row: Fields): boolean =>
  row.has('traceId') && row.has('value') && row.has('name') && !row.has('input');
const isObservation = (row: Fields): boolean =>
  row.has('input') &&
  ((row.has('traceId') && row.has('type', 'startTime', 'output')) ||
    row.has('modelParameters', 'usageDetails') ||
    /^generation$/i.test(row.text('type') ?? ''));
const isTrace = (row: Fields): boolean =>
  row.list('observations').some((given) => isObservation(new Fields(given))) ||
  (row.has('input') && row.has('timestamp') && row.has('projectId', 'bookmarked', 'release'));

export const langfuse: LogFormat = {
  name: 'Langfuse',
  matches: (row) => isScore(row) || isObservation(row) || isTrace(row),
  open: () => ({
    *read(given, { defaultId }) {
      const row = unquoted(given);
      if (isScore(row)) {
        const of = row.text('observationId', 'traceId');
        return yield of
          ? { kind: 'detail', of, read: () => ({ scores: scoresOf([row.source]) }) }
          : skip('is the score of a whole session');
      }
      if (isObservation(row)) return yield callOf(row, new Fields({}), defaultId);
      const observations = row
        .list('observations')
        .map((observation) => new Fields(observation))
        .filter(isObservation);
      const trace = row.has('trace') ? row.object('trace') : row;
      for (const observation of observations) yield callOf(observation, trace, defaultId);
      if (observations.length > 0) return;
      const of = row.text('id') ?? defaultId;
      const [conversation, tags] = [row.text('sessionId'), tagsIn(row, 'tags')];
      yield { kind: 'detail', of, read: () => ({ conversation, tags, scores: scoreColumns(row) }) };
      const call = callOf(row, row, defaultId);
      if (call.kind === 'call') yield { ...call, isOuter: true };
    },
  }),
};

/** Earlier releases wrote every cell of a table as JSON, plain text too. */
function unquoted(row: Fields): Fields {
  if (!row.text('id')?.startsWith('"')) return row;
  const cells = Object.entries(row.source).map(([name, cell]) => [name, listOf(`[${asText(cell)}]`)[0]]);
  return new Fields(Object.fromEntries(cells));
}

function callOf(row: Fields, trace: Fields, defaultId: string): Entry {
  if (!/^generation$/i.test(row.text('type') ?? 'generation')) return skip(NOT_A_MODEL_CALL);
  if (/^error$/i.test(row.text('level') ?? '')) return skip(FAILED);
  const [id = defaultId, traceId, time] = [row.text('id'), row.text('traceId'), row.time('startTime', 'timestamp')];
  return {
    kind: 'call',
    id,
    trace: traceId,
    conversation: row.text('sessionId') ?? trace.text('sessionId') ?? traceId,
    time,
    read() {
      const metadata = row.object('metadata');
      // `system` among the parameters is OpenTelemetry's name for the vendor.
      const { system, ...parameters } = row.object('modelParameters').source;
      const settings = new Fields({ tools: metadata.get('tools'), response_format: metadata.get('response_format') });
      const own = trace.list('scores').filter((score) => (new Fields(score).text('observationId') ?? id) === id);
      const answer = answerFrom(row.get('output'), {
        model: row.text('model', 'providedModelName'),
        usage: usageIn(row),
        costUsd: row.number('totalCost', 'calculatedTotalCost') ?? row.object('costDetails').number('total'),
        latencyMs: elapsedMs(time, row.time('endTime')),
        scores: { ...scoreColumns(row), ...scoresOf(own) },
      });
      const tags = tagsIn(row, 'tags', 'traceTags') ?? tagsIn(trace, 'tags');
      return {
        request: requestFrom(row.get('input'), new Fields(parameters), settings),
        answer,
        tags,
        expected: row.get('expected', 'expectedOutput'),
      };
    },
  };
}

/** Langfuse's counts do not overlap, and each one's name says which side it is on. */
function usageIn(row: Fields): Usage | undefined {
  const details = row.object('usageDetails');
  if (!details.has('input')) {
    const columns = {
      input: row.get('inputUsage', 'promptTokens'),
      output: row.get('outputUsage', 'completionTokens'),
    };
    return usageFrom(details) ?? usageFrom(row.get('usage')) ?? usageFrom(columns);
  }
  const usage = usageOf();
  for (const name of Object.keys(details.source)) {
    const count = details.number(name) ?? 0;
    if (name.includes('output')) usage.output += count;
    else if (!name.includes('input')) continue;
    else if (/cache_(creation|write)/.test(name)) usage[name.includes('1h') ? 'longCacheWrite' : 'cacheWrite'] += count;
    else usage[name.includes('cache') ? 'cachedInput' : 'input'] += count;
  }
  return usage;
}

function scoresOf(list: readonly unknown[]): Scores {
  const scores = list.map((given) => new Fields(given));
  return Object.fromEntries(
    scores.flatMap((score) => {
      const isWord = /^(categorical|text)$/i.test(score.text('dataType') ?? '');
      const [name, value] = [score.text('name'), isWord ? score.text('stringValue') : score.number('value')];
      return name === undefined || value === undefined ? [] : [[name, value]];
    }),
  );
}

/** A table's export has a column for each score, which holds a list of its values. */
function scoreColumns({ source }: Fields): Scores {
  const scores: Scores = {};
  for (const [name, given] of Object.entries(source)) {
    if (/^(input|output|metadata|tags|trace.?tags|tool.?call.*|observations|scores)$/i.test(name)) continue;
    const values = unpacked(given);
    const [value] = Array.isArray(values) ? (values as unknown[]) : [];
    if (typeof value === 'number' || typeof value === 'string') scores[name] = value;
  }
  return scores;
}
