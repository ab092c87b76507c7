import { estimatePromptTokens } from '@daa/spec';
import { readFields } from '../fields.ts';
import type { Protocol } from '../protocol.ts';
import { anthropicError, messageEvents, wholeMessage } from './reply.ts';
import { countRequest, messagesRequest, modelRequestOf } from './request.ts';

/** Anthropic's Messages. */
export const messages: Protocol = {
  name: 'messages',
  errorBody: anthropicError,
  read(json, headers) {
    const body = readFields(messagesRequest, json);
    const request = modelRequestOf(body, betasOf(headers['anthropic-beta']?.toString()));
    return {
      model: body.model,
      streamed: body.stream === true,
      request,
      reply: (answer, model) => wholeMessage(answer, model, request),
      stream: (send) => messageEvents(send, request),
    };
  },
};

/** An estimate, since the model that will answer, and so its tokenizer, is not yet known. */
export function countTokens(json: unknown): object {
  return { input_tokens: estimatePromptTokens(modelRequestOf(readFields(countRequest, json))) };
}

// The OAuth flag describes the client's own credentials, which never go upstream.
function betasOf(header = ''): string[] {
  return (header.match(/[^\s,]+/g) ?? []).filter((beta) => !beta.startsWith('oauth-'));
}
