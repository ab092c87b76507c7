import type { Message, ModelRequest, TextPart } from '@daa/spec';
import { partsOf } from './history.ts';

/** The parts of a call that a model may reject, and that it can do without. */
export type Feature =
  | 'temperature'
  | 'topP'
  | 'reasoningEffort'
  | 'parallelToolCalls'
  | 'stop'
  | 'forcedTool'
  | 'responseFormat'
  | 'logprobs'
  | 'streamUsage'
  | 'legacyMaxTokens'
  | 'nativeTurns';

interface Complaint {
  /** How a 400 names the feature. */
  names: RegExp;
  isUsed(request: ModelRequest): unknown;
  /** The caller asked for it, so it goes only when it is unsupported, and not when its value is wrong. */
  isCallers?: boolean;
  /** The objection may be to this request's content alone, so the next request tries again. */
  isPassing?: boolean;
}

const UNSUPPORTED =
  /unsupported|not (be )?(support|allow|permit|enabled|compatible)|unavailable|deprecated|unknown|unrecognized|cannot both|must contain the word|may (only|not) be/i;

const COMPLAINTS: Record<Feature, Complaint> = {
  logprobs: { names: /log_?probs/i, isUsed: () => true },
  streamUsage: { names: /stream_options|include_usage/, isUsed: () => true },
  legacyMaxTokens: { names: /use .?max_completion_tokens/i, isUsed: (request) => request.maxOutputTokens },
  topP: { names: /top_?p\b/i, isUsed: (request) => request.topP !== undefined, isCallers: true },
  temperature: { names: /temperature/i, isUsed: (request) => request.temperature !== undefined, isCallers: true },
  stop: { names: /\bstop(_?sequences)?\b/i, isUsed: (request) => request.stop?.length, isCallers: true },
  parallelToolCalls: {
    names: /parallel_tool_calls/,
    isUsed: (request) => request.parallelToolCalls !== undefined,
    isCallers: true,
  },
  forcedTool: { names: /tool_choice/, isUsed: (request) => forcedToolInstruction(request), isCallers: true },
  responseFormat: {
    names: /response.?format|json.?schema|output_config\.format|text\.format|response mime/i,
    isUsed: (request) => request.responseFormat,
    isCallers: true,
    isPassing: true,
  },
  reasoningEffort: {
    names: /effort|think(ing)?.?(level|budget|config)|support thinking/i,
    isUsed: (request) => request.reasoningEffort,
    isCallers: true,
  },
  nativeTurns: {
    names: /signature|thinking|encrypted|reasoning/i,
    isUsed: ({ messages }) => messages.some((message) => message.role === 'assistant' && message.native),
    isPassing: true,
  },
};

/** The feature of this request that a 400's message objects to, if it is one that can be left out. */
export function rejectedFeature(
  message: string,
  request: ModelRequest,
  without: ReadonlySet<Feature>,
): Feature | undefined {
  return (Object.keys(COMPLAINTS) as Feature[]).find((feature) => {
    const complaint = COMPLAINTS[feature];
    if (without.has(feature) || !complaint.names.test(message) || !complaint.isUsed(request)) return false;
    return !complaint.isCallers || UNSUPPORTED.test(message);
  });
}

export function isLasting(feature: Feature): boolean {
  return !COMPLAINTS[feature].isPassing;
}

const PLAIN_FIELDS = ['temperature', 'topP', 'reasoningEffort', 'parallelToolCalls', 'stop', 'responseFormat'] as const;

/** Takes the features out of a request. A format, or a forced tool call, is then asked for in words. */
export function leaveOut(request: ModelRequest, without: ReadonlySet<Feature>): ModelRequest {
  const reduced = { ...request };
  for (const field of PLAIN_FIELDS) if (without.has(field)) reduced[field] = undefined;
  if (request.responseFormat && without.has('responseFormat')) {
    const { schema } = request.responseFormat;
    const shape = schema ? `JSON that follows this schema: ${JSON.stringify(schema)}` : 'a JSON object';
    reduced.messages = withSystemText(reduced.messages, `Answer with no code fence and nothing else but ${shape}`);
  }
  const instruction = without.has('forcedTool') && forcedToolInstruction(request);
  if (!instruction) return reduced;
  return { ...reduced, toolChoice: 'auto', messages: [...reduced.messages, { role: 'user', content: instruction }] };
}

/** Adds to the first system message, since some chat templates allow only one. */
function withSystemText(messages: readonly Message[], text: string): Message[] {
  const [first, ...rest] = messages;
  if (first?.role !== 'system' && first?.role !== 'developer') return [{ role: 'system', content: text }, ...messages];
  return [{ ...first, content: [...(partsOf(first) as TextPart[]), { type: 'text', text }] }, ...rest];
}

function forcedToolInstruction({ toolChoice }: ModelRequest): string | undefined {
  if (toolChoice === 'required') return 'Reply by calling one of the tools.';
  return typeof toolChoice === 'object' ? `Reply by calling the tool ${toolChoice.name}.` : undefined;
}
