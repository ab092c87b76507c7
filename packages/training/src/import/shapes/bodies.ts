import { chatRequestOf, messagesRequestOf, portable, responsesRequestOf } from '@daa/providers/requests';
import { InputError, type ModelRequest } from '@daa/spec';
import type { Json } from '../../rows/fields.ts';
import { PARTIAL } from '../log-format.ts';

const READERS = { chat: chatRequestOf, messages: messagesRequestOf, responses: responsesRequestOf };

/** Reads the body of a request to a vendor, as the gateway does. Every model of the pool must be able to answer it. */
export function readBody(api: keyof typeof READERS, body: Json): ModelRequest {
  if (body.previous_response_id ?? body.conversation) throw new InputError(PARTIAL);
  // Further choices and log-probabilities add to a reply, and do not change it.
  const { n, logprobs, top_logprobs, ...asked } = body;
  const { source, ...request } = portable(READERS[api]({ model: '', ...asked }));
  if (source?.requires) throw new InputError(`uses what only one vendor offers (${source.requires.join(', ')})`);
  return request;
}
