import { usageOf, type ModelRequest, type Usage } from '@daa/spec';
import type { APIPromise, OpenAI } from 'openai';
import type { Feature } from '../core/features.ts';
import { LONGEST_TIMEOUT_MS } from '../core/settings.ts';

/** What the adapters for Chat Completions and Responses share. */
export interface Server {
  client: OpenAI;
  modelId: string;
  endpoint: string;
  lacks: (request: ModelRequest) => Feature[];
}

/** `create` would pass every value of the body through a callback as it is serialised, which long histories feel. */
function post<Reply>(
  client: OpenAI,
  path: string,
  body: object,
  stream: boolean,
  signal: AbortSignal,
): APIPromise<Reply> {
  // Naming the scheme keeps an admin key in the environment from being sent in place of the API key.
  const security = { bearerAuth: true };
  return client.post(path, { body, stream, signal, maxRetries: 0, timeout: LONGEST_TIMEOUT_MS, __security: security });
}

export async function fetchWhole<Reply>(
  client: OpenAI,
  path: string,
  body: object,
  signal: AbortSignal,
): Promise<Reply> {
  const response = await post(client, path, body, false, signal).asResponse();
  return (await response.json().catch((error: unknown) => {
    const isJson = response.headers.get('content-type')?.includes('json');
    throw isJson ? error : new SyntaxError('it is not JSON. Check baseUrl');
  })) as Reply;
}

export function fetchEvents<Event>(
  client: OpenAI,
  path: string,
  body: object,
  signal: AbortSignal,
): Promise<AsyncIterable<Event>> {
  return post(client, path, body, true, signal);
}

/** Throws the error that some servers send in a reply whose status is 200. */
export function throwIfError(error: { message?: string; code?: unknown } | string | null | undefined): void {
  if (!error) return;
  const { message = 'the server sent an error', code } = typeof error === 'string' ? { message: error } : error;
  throw Object.assign(new Error(message), typeof code === 'number' && { status: code });
}

type Counts = Record<'prompt' | 'cached' | 'cacheWrite' | 'completion' | 'reasoning' | 'total', unknown>;

function count(value: unknown): number {
  return typeof value === 'number' && value > 0 && Number.isFinite(value) ? value : 0;
}

/** OpenAI counts reasoning within the completion. Other servers count it apart, which the total or its size shows. */
export function disjointUsage(counts: Counts): Usage {
  const prompt = count(counts.prompt);
  const cachedInput = count(counts.cached);
  const cacheWrite = count(counts.cacheWrite);
  const completion = count(counts.completion);
  const beyondTotal = prompt > 0 ? count(count(counts.total) - prompt - completion) : 0;
  const reasoning = Math.max(count(counts.reasoning), beyondTotal);
  const isApart = beyondTotal > 0 || reasoning > completion;
  const output = isApart ? completion : completion - reasoning;
  return usageOf({ input: count(prompt - cachedInput - cacheWrite), cachedInput, cacheWrite, output, reasoning });
}
