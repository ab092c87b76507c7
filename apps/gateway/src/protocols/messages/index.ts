import type { IncomingHttpHeaders } from 'node:http';
import { validate } from '@daa/io';
import { messagesRequestOf } from '@daa/providers/requests';
import { z } from 'zod';
import { envelope, withFeatureHeaders } from '../envelope.ts';
import type { Call, Protocol } from '../protocol.ts';
import { anthropicError, MessageWriter } from './reply.ts';

const messagesEnvelope = envelope.extend({ max_tokens: z.number() });

/** Anthropic's Messages. */
export const messages: Protocol = {
  name: 'messages',
  errorBody: anthropicError,
  read: (json, headers) => callOf(validate(messagesEnvelope, json, 'request'), json, headers),
};

/** A request to count tokens is the same, with no limit on output. */
export const messagesCount: Protocol = {
  ...messages,
  read: (json, headers) => callOf(validate(envelope, json, 'request'), json, headers),
};

function callOf({ model, stream }: z.output<typeof envelope>, json: unknown, headers: IncomingHttpHeaders): Call {
  const betas = betasOf(headers['anthropic-beta']?.toString());
  const request = withFeatureHeaders(messagesRequestOf(json, betas), headers, /^anthropic-/);
  return {
    model,
    streamed: stream === true,
    request,
    reply: (answer, chosen) => new MessageWriter(request).whole(answer, chosen),
    stream: ({ send }) => new MessageWriter(request, send),
  };
}

// The OAuth flag describes the client's own credentials, which never go upstream.
function betasOf(header = ''): string[] {
  return (header.match(/[^\s,]+/g) ?? []).filter((beta) => !beta.startsWith('oauth-'));
}
