import { completionTokens, promptTokens } from '@daa/spec';
import { demand, demandKnownFields, pieces, randomId, type Exchange, type Protocol, type Turn } from './protocol.ts';

interface Part {
  text?: string;
  thought?: boolean;
  thoughtSignature?: string;
  functionCall?: { id?: string; name: string; args?: unknown };
  functionResponse?: { name: string; response?: unknown };
}

interface GeminiBody {
  contents: { role?: string; parts: Part[] }[];
  tools?: { functionDeclarations?: { name: string }[] }[];
  generationConfig?: { responseLogprobs?: boolean };
}

const FIELDS = `model contents systemInstruction tools toolConfig generationConfig safetySettings cachedContent serviceTier`;
const FINISH = { stop: 'STOP', 'tool-calls': 'STOP', length: 'MAX_TOKENS', refusal: 'SAFETY', other: 'OTHER' };
const STATUSES: Record<number, string> = { 400: 'INVALID_ARGUMENT', 401: 'UNAUTHENTICATED', 429: 'RESOURCE_EXHAUSTED' };
const PLACEHOLDER_SIGNATURE = 'skip_thought_signature_validator';

function signsThoughts(model: string): boolean {
  return !/gemini-[12]/.test(model);
}

function signatureOf({ functionCall }: Part, { sign }: Exchange<GeminiBody>): string {
  return sign(functionCall?.name, functionCall?.args);
}

function checkContents(exchange: Exchange<GeminiBody>): void {
  let asked: string[] = [];
  demand(exchange.body.contents?.length, 'contents is not specified');
  for (const [index, { role = 'user', parts }] of exchange.body.contents.entries()) {
    demand(role === 'user' || role === 'model', 'Please use a valid role: user, model.');
    demand(parts?.length, 'contents.parts must not be empty.');
    const answered = parts.flatMap(({ functionResponse }) => functionResponse?.name ?? []);
    demand(answered.join() === asked.join(), 'Function response parts must match the function call turn before them.');
    for (const part of parts) {
      demandKnownFields(part, 'text thought thoughtSignature functionCall functionResponse inlineData fileData');
      const accepted = [undefined, PLACEHOLDER_SIGNATURE, signatureOf(part, exchange)];
      demand(accepted.includes(part.thoughtSignature), 'Corrupted thought signature.');
      const payload = part.functionCall?.args ?? part.functionResponse?.response ?? {};
      demand(payload.constructor === Object, 'Invalid value: expected a Struct.');
    }
    const calls = parts.filter(({ functionCall }) => functionCall);
    demand(index > 0 || calls.length === 0, 'A function call turn must come after a user turn.');
    if (calls[0] && signsThoughts(exchange.model))
      demand(calls[0].thoughtSignature, 'Function call is missing a thought_signature in functionCall parts.');
    asked = calls.map(({ functionCall }) => functionCall?.name ?? '');
  }
  demand(asked.length === 0, 'Function response parts must match the function call turn before them.');
}

function partsOf(turn: Turn, texts: string[], exchange: Exchange<GeminiBody>): Part[] {
  const calls = turn.toolCalls.map(({ id, name, arguments: args }) => ({
    functionCall: { id, name, args: JSON.parse(args) },
  }));
  const parts: Part[] = [...texts.filter(Boolean).map((text) => ({ text })), ...calls];
  // The signature goes on the first call, or else on the last part.
  const signed: Part | undefined = calls[0] ?? (turn.thinking ? parts.at(-1) : undefined);
  if (signed && signsThoughts(exchange.model)) signed.thoughtSignature = signatureOf(signed, exchange);
  return [...(turn.thinking ? [{ text: turn.thinking, thought: true }] : []), ...parts];
}

function lastResponse(turn: Turn, parts: Part[], { model, body }: Exchange<GeminiBody>): object {
  const { usage } = turn;
  const usageMetadata = usage && {
    promptTokenCount: promptTokens(usage),
    cachedContentTokenCount: usage.cachedInput,
    candidatesTokenCount: usage.output,
    thoughtsTokenCount: usage.reasoning,
    totalTokenCount: promptTokens(usage) + completionTokens(usage),
  };
  const head = { responseId: randomId(''), modelVersion: model, usageMetadata };
  if (turn.refusal) return { ...head, promptFeedback: { blockReason: 'SAFETY', blockReasonMessage: turn.refusal } };
  const chosenCandidates = turn.logprobs?.map((logProbability) => ({ logProbability }));
  const logprobsResult = body.generationConfig?.responseLogprobs ? { chosenCandidates } : undefined;
  const content = { role: 'model', parts };
  return { ...head, candidates: [{ index: 0, content, finishReason: FINISH[turn.finishReason], logprobsResult }] };
}

export const gemini: Protocol<GeminiBody> = {
  namesEvents: false,
  error: (code, message) => ({ error: { code, message, status: STATUSES[code] ?? 'INTERNAL' } }),
  whole: (turn, exchange) => lastResponse(turn, partsOf(turn, [turn.text], exchange), exchange),

  check(exchange) {
    const { model, body } = exchange;
    demandKnownFields(body, FIELDS);
    checkContents(exchange);
    demand(!body.generationConfig?.responseLogprobs || !signsThoughts(model), 'Logprobs is not enabled for this model');
    for (const { name } of body.tools?.flatMap((tool) => tool.functionDeclarations ?? []) ?? [])
      demand(/^[a-zA-Z_][\w.:-]{0,127}$/.test(name), `Invalid function name '${name}'.`);
  },

  events(turn, exchange) {
    const parts = partsOf(turn, pieces(turn.text), exchange);
    const early = parts.slice(0, -1).map((part) => ({ candidates: [{ content: { role: 'model', parts: [part] } }] }));
    return [...early, lastResponse(turn, parts.slice(-1), exchange)];
  },
};
