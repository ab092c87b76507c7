// OpenAI's and Anthropic's batches: a file of requests and a file of results, joined by `custom_id`.
import type { ModelRequest } from '@daa/spec';
import type { Fields } from '../../rows/fields.ts';
import { FAILED, NOT_A_MODEL_CALL, skip, type Entry, type LogFormat } from '../log-format.ts';
import { answerFrom } from '../shapes/answer.ts';
import { readBody } from '../shapes/bodies.ts';

function request(row: Fields, read: () => ModelRequest): Entry {
  return { kind: 'call', id: row.text('custom_id')!, needsUniqueId: true, read: () => ({ request: read() }) };
}

function result(row: Fields, output: unknown): Entry {
  return { kind: 'detail', of: row.text('custom_id')!, read: () => ({ answer: answerFrom(output) }) };
}

export const openAiBatch: LogFormat = {
  name: 'OpenAI batch',
  matches: (row) =>
    row.text('custom_id') !== undefined &&
    (row.has('body') || (row.has('response', 'error') && !row.has('prompt', 'messages'))),
  open: () => ({
    *read(row) {
      if (!row.has('body')) {
        const response = row.object('response');
        const failed =
          row.get('error') || (response.number('status_code') ?? 200) >= 400 || response.object('body').get('error');
        return yield failed ? skip(FAILED) : result(row, response.get('body'));
      }
      const { source: body } = row.object('body');
      const url = row.text('url') ?? ('messages' in body ? 'chat/completions' : 'responses');
      if (!/(completions|responses)$/.test(url)) return yield skip(NOT_A_MODEL_CALL);
      yield request(row, () => {
        if (url.endsWith('responses')) return readBody('responses', body);
        const { prompt, ...rest } = body;
        return readBody('chat', { messages: [{ role: 'user', content: prompt }], ...rest });
      });
    },
  }),
};

export const anthropicBatch: LogFormat = {
  name: 'Anthropic batch',
  matches: (row) => row.text('custom_id') !== undefined && (row.has('params') || row.object('result').has('type')),
  open: () => ({
    *read(row) {
      if (row.has('params')) return yield request(row, () => readBody('messages', row.object('params').source));
      const outcome = row.object('result');
      yield outcome.text('type')?.toLowerCase() === 'succeeded' ? result(row, outcome.get('message')) : skip(FAILED);
    },
  }),
};
