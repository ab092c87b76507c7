// The results of `promptfoo eval --output`. Its tests are task files.
import { hash } from 'node:crypto';
import { asText, Fields, unpacked } from '../../rows/fields.ts';
import { expectationOf } from '../../tasks/assertions.ts';
import { FAILED, skip, type LogFormat } from '../log-format.ts';
import { answerFrom } from '../shapes/answer.ts';
import { isConversation, requestFrom } from '../shapes/request.ts';
import { usageFrom } from '../shapes/usage.ts';

export const promptfoo: LogFormat = {
  name: 'promptfoo',
  matches: (row) => row.has('provider') && row.object('prompt').has('raw'),
  open: () => ({
    *read(row) {
      const response = row.object('response');
      // The row's own `error` is also set by an assertion that failed.
      if (response.get('error') || response.get('output') === undefined) return yield skip(FAILED);
      const prompt = row.object('prompt').get('raw');
      // Each provider has a row of its own for the same test, and the prompt is what they share.
      const id = `test-${hash('sha256', asText(prompt)).slice(0, 12)}`;
      yield {
        kind: 'call',
        id,
        read() {
          const [provider, grading] = [row.object('provider'), row.object('gradingResult')];
          const graded = grading.list('componentResults').map((result) => new Fields(result).get('assertion'));
          const assertions = graded.length > 0 ? graded : row.object('testCase').list('assert');
          const answer = answerFrom(response.get('output'), {
            model: provider.text('id') ?? row.text('provider'),
            alias: provider.text('label'),
            ending: response.text('finishReason'),
            usage: usageFrom(response.get('tokenUsage')),
            costUsd: row.number('cost') ?? response.number('cost'),
            latencyMs: response.flag('cached') ? undefined : row.number('latencyMs'),
            ...(assertions.length > 0 && {
              correct: row.flag('success'),
              scores: {
                score: row.number('score') ?? 0,
                ...(row.object('namedScores').source as Record<string, number>),
              },
            }),
          });
          const input = isConversation(unpacked(prompt)) ? prompt : { role: 'user', content: prompt };
          const { expected } = expectationOf(assertions, row.object('vars'));
          return { request: requestFrom(input, provider.object('config')), answer, expected };
        },
      };
    },
  }),
};
