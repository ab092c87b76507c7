// LiteLLM's standard logging payload, and the rows of its spend logs.
import { InputError } from '@daa/spec';
import { Fields, unpacked } from '../../rows/fields.ts';
import { elapsedMs, FAILED, NOT_A_MODEL_CALL, skip, tagsIn, PARTIAL, type LogFormat } from '../log-format.ts';
import { answerFrom } from '../shapes/answer.ts';
import { requestFrom } from '../shapes/request.ts';
import { usageFrom } from '../shapes/usage.ts';

export const liteLlm: LogFormat = {
  name: 'LiteLLM',
  matches: (row) =>
    row.has('response_cost', 'proxy_server_request') ||
    (row.has('call_type') && row.has('model') && row.has('messages', 'spend')),
  open: () => ({
    *read(row, { defaultId }) {
      if (/^fail/i.test(row.text('status') ?? '') || row.get('error_str')) return yield skip(FAILED);
      if (!/completion|responses|messages|generate_content/i.test(row.text('call_type') ?? 'completion'))
        return yield skip(NOT_A_MODEL_CALL);
      if (row.flag('cache_hit')) return yield skip("was answered from LiteLLM's cache");
      const time = row.time('startTime');
      yield {
        kind: 'call',
        id: row.text('request_id', 'id') ?? defaultId,
        conversation: row.text('session_id', 'trace_id'),
        time,
        read() {
          // Spend logs leave `messages` empty, and keep the request as the proxy got it.
          const sent = row.object('proxy_server_request');
          const body = sent.has('body') ? sent.object('body') : sent;
          const parameters = row.object('model_parameters');
          if (body.get('previous_response_id') ?? parameters.get('previous_response_id')) throw new InputError(PARTIAL);
          const input = body.has('messages', 'input', 'contents') ? body.source : unpacked(row.get('messages'));
          const answer = answerFrom(row.get('response'), {
            model: row.text('model'),
            usage: usageFrom(new Fields(row.object('metadata').get('usage_object'))) ?? usageFrom(row),
            costUsd: row.number('response_cost', 'spend'),
            latencyMs: elapsedMs(time, row.time('endTime')),
          });
          // LiteLLM adds the client's user agent to the tags.
          const tags = tagsIn(row, 'request_tags')?.filter((tag) => !tag.startsWith('User-Agent'));
          const alias = row.text('model_group');
          return { request: requestFrom(input, parameters), answer: answer && { ...answer, alias }, tags };
        },
      };
    },
  }),
};
