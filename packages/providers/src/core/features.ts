import type { ModelRequest } from '@daa/spec';

/** The parts of a call that a model may reject, and that it can do without. */
export type Feature =
  | 'temperature'
  | 'topP'
  | 'reasoningEffort'
  | 'parallelToolCalls'
  | 'stop'
  | 'forcedTool'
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
}

const UNSUPPORTED =
  /unsupported|not (be )?(support|allow|permit|enabled|compatible)|deprecated|unknown|unrecognized|cannot both|may (only|not) be/i;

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
  reasoningEffort: {
    names: /effort|think(ing)?.?(level|budget|config)|support thinking/i,
    isUsed: (request) => request.reasoningEffort,
    isCallers: true,
  },
  nativeTurns: {
    names: /signature|thinking|encrypted|reasoning/i,
    isUsed: ({ messages }) => messages.some((message) => message.role === 'assistant' && message.native),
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

const PLAIN_FIELDS = ['temperature', 'topP', 'reasoningEffort', 'parallelToolCalls', 'stop'] as const;

/** Takes the features out of a request. A forced tool call is then asked for in words. */
export function leaveOut(request: ModelRequest, without: ReadonlySet<Feature>): ModelRequest {
  const reduced = { ...request };
  for (const field of PLAIN_FIELDS) if (without.has(field)) reduced[field] = undefined;
  const instruction = without.has('forcedTool') && forcedToolInstruction(request);
  if (!instruction) return reduced;
  return { ...reduced, toolChoice: 'auto', messages: [...request.messages, { role: 'user', content: instruction }] };
}

function forcedToolInstruction({ toolChoice }: ModelRequest): string | undefined {
  if (toolChoice === 'required') return 'Reply by calling one of the tools.';
  return typeof toolChoice === 'object' ? `Reply by calling the tool ${toolChoice.name}.` : undefined;
}
