import { validate } from '@daa/io';
import { readResponsesRequest } from '@daa/providers/requests';
import { withFeatureHeaders } from '../envelope.ts';
import { OPENAI_HEADERS, openAiError } from '../openai.ts';
import type { Fields, Protocol } from '../protocol.ts';
import { recallItems, responsesEnvelope, storeResponse } from './history.ts';
import { ResponseWriter } from './reply.ts';

/** OpenAI's Responses. */
export const responses: Protocol = {
  name: 'responses',
  errorBody: openAiError,
  async read(json, headers, memory) {
    const body = validate(responsesEnvelope, json, 'request');
    const items = await recallItems(body, memory);
    const { request, toolbox } = readResponsesRequest({ ...body, input: items });
    const store = (id: string, output: Fields[]): Promise<void> | undefined =>
      body.store === false ? undefined : storeResponse(id, items, output, memory);
    return {
      model: body.model,
      streamed: body.stream === true,
      request: withFeatureHeaders(request, headers, OPENAI_HEADERS),
      reply: (answer, model) => new ResponseWriter(body, toolbox, store).whole(answer, model),
      stream: ({ send }) => new ResponseWriter(body, toolbox, store, send),
    };
  },
};
