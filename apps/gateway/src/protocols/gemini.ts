import { geminiRequestOf } from '@daa/providers/requests';
import { completionTokens, promptTokens, type Answer, type FinishReason, type Usage } from '@daa/spec';
import type { EventStream } from '../http/event-stream.ts';
import { Fault } from '../http/fault.ts';
import { withFeatureHeaders } from './envelope.ts';
import { nativeBlocks, newId, relayed, type Fields, type Protocol, type ReplyStream } from './protocol.ts';

/** A stream is of events only where the client asks for them. Otherwise it is one list. */
export type GeminiForm = 'whole' | 'events' | 'list';

const FINISH_REASONS: Record<FinishReason, string> = {
  stop: 'STOP',
  'tool-calls': 'STOP',
  length: 'MAX_TOKENS',
  refusal: 'SAFETY',
  other: 'OTHER',
};

const STATUSES: Record<number, string> = {
  401: 'UNAUTHENTICATED',
  402: 'FAILED_PRECONDITION',
  403: 'PERMISSION_DENIED',
  404: 'NOT_FOUND',
  429: 'RESOURCE_EXHAUSTED',
  503: 'UNAVAILABLE',
  504: 'DEADLINE_EXCEEDED',
};

function googleError({ status, code, message: cause, retryAfterSeconds }: Fault): { error: object } {
  const message = code === 'context_length_exceeded' ? `The input token count exceeds the maximum: ${cause}` : cause;
  const name = STATUSES[status] ?? (status < 500 ? 'INVALID_ARGUMENT' : 'INTERNAL');
  const retry = { '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay: `${retryAfterSeconds}s` };
  return { error: { code: status, message, status: name, details: retryAfterSeconds ? [retry] : undefined } };
}

/** Google's `generateContent`, whose path names the model and the form of the reply. */
export function gemini(model: string, form: GeminiForm): Protocol {
  return {
    name: 'gemini',
    errorBody: googleError,
    read: (json, headers) => ({
      model,
      streamed: form === 'events',
      request: withFeatureHeaders(geminiRequestOf(json), headers, /^x-goog-/),
      reply: (answer, chosen) => (form === 'list' ? [whole(answer, chosen)] : whole(answer, chosen)),
      stream: chunks,
    }),
  };
}

function whole(answer: Answer, modelVersion: string): object {
  const text = answer.text === '' ? [] : [{ text: answer.text }];
  const said = relayed(answer, 'chunk')[0] ?? ending(answer, [...relayed(answer, 'block'), ...text]);
  return { ...said, usageMetadata: wireUsage(answer.usage), modelVersion, responseId: newId('') };
}

function chunks(events: EventStream): ReplyStream {
  // Google's Python client takes a comment for the start of an error.
  events.keepAliveText = '\n';
  const head = { modelVersion: '', responseId: newId('') };
  const send = (part: object): void =>
    events.send({ candidates: [{ content: { role: 'model', parts: [part] }, index: 0 }], ...head });
  /** The vendor's latest chunk, which waits in case it is the last, and must carry the counts. */
  let latest: Fields | undefined;
  return {
    start: (model) => void (head.modelVersion = model),
    write(delta) {
      if (delta.type === 'vendor' && delta.kind === 'chunk') {
        if (latest) events.send({ ...latest, ...head });
        latest = delta.fields;
      } else if (latest) return;
      else if (delta.type === 'text') send({ text: delta.text });
      else if (delta.type === 'vendor' && delta.kind === 'block') send(delta.fields);
    },
    end: (answer, daa) =>
      events.send({ ...(latest ?? ending(answer, [])), usageMetadata: wireUsage(answer.usage), ...head, daa }),
    // Google sends it unframed, and its JavaScript client would take an event for an empty chunk.
    fail: (fault) => events.write(JSON.stringify(googleError(fault))),
  };
}

/** Calls come whole, at the end. Gemini's signature is on the first of them. */
function ending(answer: Answer, before: object[]): Fields {
  const { toolCalls, finishReason } = answer;
  const thoughtSignature = nativeBlocks(answer, 'google').find((part) => part.functionCall)?.thoughtSignature;
  const calls = toolCalls.flatMap(({ id, name, arguments: args }, index) => {
    if (args instanceof Object && !Array.isArray(args))
      return { functionCall: { id, name, args }, ...(index === 0 && { thoughtSignature }) };
    if (finishReason === 'length') return [];
    throw new Fault(502, 'upstream_error', 'The model called a tool with arguments that are not a JSON object.');
  });
  const parts = before.length + calls.length > 0 ? [...before, ...calls] : [{ text: '' }];
  return { candidates: [{ content: { role: 'model', parts }, finishReason: FINISH_REASONS[finishReason], index: 0 }] };
}

function wireUsage(usage: Usage): object {
  return {
    promptTokenCount: promptTokens(usage),
    cachedContentTokenCount: usage.cachedInput,
    candidatesTokenCount: usage.output,
    thoughtsTokenCount: usage.reasoning,
    totalTokenCount: promptTokens(usage) + completionTokens(usage),
  };
}
