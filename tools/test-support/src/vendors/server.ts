import { createHmac, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readText } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { argumentsText, errorMessage, estimateTextTokens, usageOf } from '@daa/spec';
import { PromptCache, type PromptUsage } from './cache.ts';
import { chat } from './chat.ts';
import { embeddings } from './embeddings.ts';
import { gemini } from './gemini.ts';
import { messages } from './messages.ts';
import { Rejection, type Exchange, type Protocol, type Turn } from './protocol.ts';
import { responses } from './responses.ts';
import type { ReplyFields, VendorApi, VendorCall, VendorScript } from './script.ts';

export interface VendorServer {
  /** The origin. Routes are told by their ending, so it works as a base URL with or without `/v1`. */
  url: string;
  /** Every call in order of arrival, also those that were rejected before the script saw them. */
  calls: VendorCall[];
  close(): Promise<void>;
}

interface VendorOptions {
  /** Counts each prompt, and bills its caching as the vendors do. A script's `usage` then gives only the output. */
  caching?: boolean;
  /** The time by which cache entries expire. */
  clock?: () => number;
}

const ROUTES: { path: RegExp; api: VendorApi; protocol: Protocol }[] = [
  { path: /\/chat\/completions$/, api: 'openai-chat', protocol: chat },
  { path: /\/responses$/, api: 'openai-responses', protocol: responses },
  { path: /\/embeddings$/, api: 'embeddings', protocol: embeddings },
  { path: /\/v1\/messages$/, api: 'anthropic', protocol: messages },
  { path: /\/models\/(?<model>[^:]+):(generate|(?<stream>streamGenerate))Content$/, api: 'google', protocol: gemini },
];

/** How much of a reply is sent before a fault. */
const SHARE_BEFORE_FAULT = 2 / 3;

/** A loopback server that speaks four vendor APIs, and answers 400 to the requests that the vendors reject. */
export async function startVendorServer(
  script: VendorScript,
  { caching, clock = Date.now }: VendorOptions = {},
): Promise<VendorServer> {
  const cache = caching ? new PromptCache(clock) : undefined;
  const calls: VendorCall[] = [];
  const secret = randomBytes(16);

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const path = request.url?.split('?')[0] ?? '';
    const route = ROUTES.find((candidate) => candidate.path.test(path));
    if (!route) return void response.writeHead(404).end('Not found');
    const named = route.path.exec(path)?.groups;
    const left = new AbortController();
    const closed = once(response, 'close');
    const body = JSON.parse(await readText(request));
    const call: VendorCall = {
      api: route.api,
      model: named?.model ?? body.model,
      body,
      headers: request.headers,
      stream: Boolean(named?.stream ?? body.stream),
      signal: left.signal,
      outcome: 'pending',
      settled: closed.then(() => {
        if (call.outcome !== 'pending') return;
        call.outcome = 'aborted';
        left.abort();
      }),
    };
    calls.push(call);
    const exchange: Exchange<never> = {
      model: call.model,
      body: body as never,
      sign: (...contents) =>
        createHmac('sha256', secret)
          .update(JSON.stringify([call.model, contents]))
          .digest('base64'),
    };
    const reply = await replyTo(call, script, () => {
      route.protocol.check(exchange);
      return cache?.bill(call);
    });
    if (!call.signal.aborted && reply.fault !== 'hang') send(reply, call, route.protocol, exchange, response);
  }

  const server = createServer((request, response) => {
    serve(request, response).catch((error) => response.destroy(error));
  });
  server.keepAliveTimeout = 0;
  await once(server.listen({ port: 0, host: '127.0.0.1', backlog: 4096 }), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    calls,
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}

async function replyTo(
  call: VendorCall,
  script: VendorScript,
  admit: () => PromptUsage | undefined,
): Promise<ReplyFields> {
  try {
    const prompt = admit();
    const scripted = await script(call);
    const reply = typeof scripted === 'string' ? { text: scripted } : scripted;
    if (reply.delayMs) await sleep(reply.delayMs, undefined, { signal: call.signal });
    if (!prompt || reply.usage === null) return reply;
    return { ...reply, usage: { ...turnOf(reply, call).usage, ...prompt } };
  } catch (error) {
    return { status: error instanceof Rejection ? 400 : 500, error: errorMessage(error) };
  }
}

function turnOf(reply: ReplyFields, call: VendorCall): Turn {
  const { text = '', refusal, thinking, logprobs } = reply;
  const toolCalls = (reply.toolCalls ?? []).map(({ id, name, arguments: input }) => ({
    id,
    name,
    arguments: argumentsText({ arguments: input }),
  }));
  const counts = reply.usage ?? {
    input: estimateTextTokens(JSON.stringify(call.body)),
    output: 1 + estimateTextTokens(text + toolCalls.map((toolCall) => toolCall.arguments).join('')),
  };
  const finishReason = reply.finishReason ?? (refusal ? 'refusal' : toolCalls.length > 0 ? 'tool-calls' : 'stop');
  const usage = reply.usage === null ? undefined : usageOf(counts);
  return { text, toolCalls, refusal, thinking, logprobs, finishReason, usage };
}

function send(
  reply: ReplyFields,
  call: VendorCall,
  protocol: Protocol,
  exchange: Exchange<never>,
  response: ServerResponse,
): void {
  const { fault, raw, error = 'Scripted failure' } = reply;
  call.status = reply.status ?? (fault === 'error' && !call.stream ? 500 : 200);
  const isStream = call.stream && call.status < 400;
  response.writeHead(call.status, {
    'content-type': isStream ? 'text/event-stream' : 'application/json',
    ...reply.headers,
  });
  if (call.status >= 400) {
    call.outcome = 'rejected';
    return void response.end(JSON.stringify(raw ?? protocol.error(call.status, error)));
  }

  const turn = turnOf(reply, call);
  const frame = (event: { type?: string }): string =>
    `${protocol.namesEvents ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`;
  const chunks = isStream
    ? ((raw as object[] | undefined) ?? protocol.events(turn, exchange)).map(frame)
    : [JSON.stringify(raw ?? protocol.whole(turn, exchange))];
  if (!fault) {
    call.outcome = 'completed';
    call.usage = turn.usage;
    return void response.end(chunks.join('') + (isStream ? (protocol.lastLine ?? '') : ''));
  }

  // A stream's last two events may hold its finish and its usage.
  const kept = Math.max(0, Math.min(chunks.length - 2, Math.floor(chunks.length * SHARE_BEFORE_FAULT)));
  const whole = chunks.join('');
  const start = isStream ? chunks.slice(0, kept).join('') : whole.slice(0, whole.length * SHARE_BEFORE_FAULT);
  response.flushHeaders();
  if (fault === 'stall') return void response.write(start);
  call.outcome = 'cut';
  if (fault === 'cut') response.write(start, () => response.socket?.end());
  else response.end(fault === 'error' ? start + frame(protocol.error(500, error)) : start);
}
