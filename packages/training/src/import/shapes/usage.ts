import { usageOf, type Usage } from '@daa/spec';
import { Fields } from '../../rows/fields.ts';

const CACHE_READS = ['cached_tokens', 'cache_read', 'cached_input_tokens', 'cachedContentTokenCount'];
const CACHE_WRITES = ['cache_write_tokens', 'cache_creation', 'cache_write_input_tokens'];

/** Reads any vendor's or tracer's token counts. Undefined where there are none. */
export function usageFrom(value: unknown): Usage | undefined {
  const given = value instanceof Fields ? value : new Fields(value);
  const details = given.object(
    'prompt_tokens_details',
    'input_tokens_details',
    'input_token_details',
    'prompt_token_details',
  );
  const count = (names: string[]): number => details.number(...names) ?? given.number(...names) ?? 0;
  const prompt = given.number('prompt_tokens', 'promptTokenCount', 'input_tokens', 'prompt', 'input');
  if (!prompt && !given.number('cache_read_input_tokens', 'cache_creation_input_tokens')) return undefined;

  const cachedInput = count([...CACHE_READS, 'cache_read_input_tokens']);
  const written = count(['cache_creation_input_tokens', ...CACHE_WRITES]);
  const longCacheWrite = Math.min(written, given.object('cache_creation').number('ephemeral_1h_input_tokens') ?? 0);
  // Anthropic alone leaves the cache's tokens out of its input count.
  const isApart = !given.has('prompt_tokens') && given.has('cache_read_input_tokens', 'cache_creation_input_tokens');
  return usageOf({
    input: Math.max(0, (prompt ?? 0) - (isApart ? 0 : cachedInput + written)),
    cachedInput,
    cacheWrite: written - longCacheWrite,
    longCacheWrite,
    output: given.number('completion_tokens', 'candidatesTokenCount', 'output_tokens', 'completion', 'output'),
    // Gemini alone leaves reasoning out of its output count.
    reasoning: given.number('thoughtsTokenCount'),
  });
}
