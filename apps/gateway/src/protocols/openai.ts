// What Chat Completions and Responses have in common.
import type { Usage } from '@daa/spec';
import type { Fault } from '../http/fault.ts';

export const OPENAI_HEADERS = /^(x-)?(openai|codex)-/;

const ERROR_TYPES: Record<number, string> = {
  401: 'authentication_error',
  402: 'insufficient_quota',
  403: 'permission_error',
  429: 'rate_limit_error',
};

export function openAiError({ status, code, message, param }: Fault): { error: object } {
  const type = ERROR_TYPES[status] ?? (status < 500 ? 'invalid_request_error' : 'server_error');
  return { error: { message, type, param: param ?? null, code } };
}

export function promptDetails(usage: Usage): object {
  return { cached_tokens: usage.cachedInput, cache_write_tokens: usage.cacheWrite + usage.longCacheWrite };
}
