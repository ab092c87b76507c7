import { readFields } from '../fields.ts';
import { openAiError } from '../openai.ts';
import type { Protocol } from '../protocol.ts';
import { recallItems, storeResponse, type OutputItem } from './history.ts';
import { ResponseWriter } from './reply.ts';
import { modelRequestOf, responsesRequest } from './request.ts';
import { toolboxOf } from './tools.ts';

/** OpenAI's Responses. */
export const responses: Protocol = {
  name: 'responses',
  errorBody: openAiError,
  async read(json, _headers, memory) {
    const body = readFields(responsesRequest, json);
    const items = await recallItems(body, memory);
    const toolbox = toolboxOf(body.tools ?? []);
    const store = (id: string, output: OutputItem[]): Promise<void> | undefined =>
      body.store === false ? undefined : storeResponse(id, items, output, memory);
    return {
      model: body.model,
      streamed: body.stream === true,
      request: modelRequestOf(body, items, toolbox),
      reply: (answer, model) => new ResponseWriter(body, toolbox, store).whole(answer, model),
      stream: (send) => new ResponseWriter(body, toolbox, store, send),
    };
  },
};
