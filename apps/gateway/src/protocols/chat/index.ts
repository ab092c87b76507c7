import { validate } from '@daa/io';
import { chatRequestOf } from '@daa/providers/requests';
import { z } from 'zod';
import { envelope, withFeatureHeaders } from '../envelope.ts';
import { OPENAI_HEADERS, openAiError } from '../openai.ts';
import type { Protocol } from '../protocol.ts';
import { chunks, completion } from './reply.ts';

const chatEnvelope = envelope.extend({ stream_options: z.object({ include_usage: z.boolean().nullish() }).nullish() });

/** OpenAI's Chat Completions. */
export const chat: Protocol = {
  name: 'chat',
  errorBody: openAiError,
  read(json, headers) {
    const body = validate(chatEnvelope, json, 'request');
    return {
      model: body.model,
      streamed: body.stream === true,
      request: withFeatureHeaders(chatRequestOf(json), headers, OPENAI_HEADERS),
      reply: completion,
      stream: ({ send }) => chunks(send, body.stream_options?.include_usage === true),
    };
  },
};
