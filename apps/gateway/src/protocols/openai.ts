// What Chat Completions and Responses have in common.
import type { Usage } from '@daa/spec';
import { z } from 'zod';
import type { Fault } from '../http/fault.ts';
import { flag, jsonObject, only, opaque, optionalText } from './fields.ts';

export const openAiVendorFields = {
  metadata: opaque,
  user: opaque,
  safety_identifier: opaque,
  prompt_cache_key: opaque,
  prompt_cache_retention: opaque,
  // The other tiers have other prices, which would make the bill wrong.
  service_tier: only('auto', 'default'),
};

export const functionFields = {
  name: z.string().min(1),
  description: optionalText,
  parameters: jsonObject.nullish(),
  strict: flag,
};

export const jsonSchemaFields = {
  name: optionalText,
  description: optionalText,
  schema: jsonObject.nullish(),
  strict: flag,
};

export const toolMode = z.enum(['auto', 'none', 'required']);
export const imageDetail = z.enum(['auto', 'low', 'high']).nullish();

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
