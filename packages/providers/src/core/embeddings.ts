import type { Embeddings } from '@daa/spec';
import { lookUpInputRate } from '../prices.ts';

interface Counted {
  usage?: { prompt_tokens?: number; total_tokens?: number };
  usageMetadata?: { promptTokenCount?: number };
}

type Post = (path: string, body: object, signal?: AbortSignal) => Promise<Counted>;

export function embeddingsOf(api: Embeddings['api'], listedUnder: string, post: Post): Embeddings {
  return {
    api,
    priceOf: (modelId) => lookUpInputRate(listedUnder, modelId),
    async embed(modelId, body, signal) {
      const action = 'requests' in body ? 'batchEmbedContents' : 'embedContent';
      const path = api === 'openai' ? '/embeddings' : `/v1beta/models/${encodeURIComponent(modelId)}:${action}`;
      const reply = await post(path, body, signal);
      const tokens = reply.usage?.prompt_tokens ?? reply.usage?.total_tokens ?? reply.usageMetadata?.promptTokenCount;
      return { reply, tokens: typeof tokens === 'number' && tokens > 0 ? tokens : undefined };
    },
  };
}
