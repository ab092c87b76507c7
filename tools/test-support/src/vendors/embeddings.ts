import { openaiError } from './openai-rules.ts';
import { demand, type Protocol } from './protocol.ts';

export const embeddings: Protocol<{ input?: unknown }> = {
  namesEvents: false,
  error: openaiError,
  events: () => [],
  check: ({ body }) => demand(body.input, "'input' is a required property"),
  whole: ({ usage }, { model, body }) => ({
    object: 'list',
    model,
    data: [body.input].flat().map((_, index) => ({ object: 'embedding', index, embedding: [0.6, 0.8] })),
    usage: usage && { prompt_tokens: usage.input, total_tokens: usage.input },
  }),
};
