import type { Api, AssistantMessage, JsonSchema, Message, NativeTurn, Tool, VendorFields } from './conversation.ts';
import type { Price, Usage } from './cost.ts';

export interface ModelRequest {
  messages: readonly Message[];
  tools?: readonly Tool[];
  toolChoice?: 'auto' | 'none' | 'required' | { name: string };
  parallelToolCalls?: boolean;
  /** Asks for JSON, which must follow `schema` where one is given. */
  responseFormat?: { name?: string; description?: string; schema?: JsonSchema; strict?: boolean };
  maxOutputTokens?: number;
  temperature?: number;
  topP?: number;
  stop?: readonly string[];
  reasoningEffort?: string;
  vendorFields?: VendorFields;
  source?: RequestSource;
}

/** The API in which a client wrote a request, and will read the answer. */
export interface RequestSource {
  api: Api;
  /** The fields, tools and blocks that cannot be left out. Models of other APIs decline a request that has any. */
  requires?: readonly string[];
  /** Feature headers, for models of the same API. */
  headers?: Record<string, string>;
  /** The vendor would change something as it answers, as by calling an MCP server, so only one model may be asked. */
  actsAtVendor?: boolean;
}

export interface ToolCall {
  id: string;
  name: string;
  /**
   * Parsed JSON, or the raw string where the model wrote something that does not parse.
   * An integer too long for a number is a `JSON.rawJSON`, which keeps its digits.
   */
  arguments: unknown;
}

export type FinishReason = 'stop' | 'tool-calls' | 'length' | 'refusal' | 'other';

export interface Answer {
  text: string;
  toolCalls: ToolCall[];
  finishReason: FinishReason;
  rawFinishReason?: string;
  usage: Usage;
  /** Set when the server reported no usage. */
  usageIsEstimated?: boolean;
  /** Undefined when the model has no price: an unknown cost is never zero. */
  costUsd: number | undefined;
  latencyMs?: number;
  /** The log-probability of each output token, where the model gives them. */
  logprobs?: number[];
  native?: NativeTurn;
  responseId?: string;
  /** For a request with a `source`: the answer as a stream, which has what the text and the calls leave out. */
  deltas?: Delta[];
}

/** A piece of a streamed answer. Each tool call has its own index, counted from 0. */
export type Delta =
  | { type: 'text'; text: string }
  | { type: 'tool-call'; index: number; id: string; name: string; fields?: Record<string, unknown> }
  | { type: 'tool-arguments'; index: number; text: string }
  | VendorDelta;

/** Sent only for a request with a `source`. Its `fields` are in the wire shape of that API. */
export type VendorDelta =
  | { type: 'vendor'; kind: 'usage'; usage: Usage }
  | {
      type: 'vendor';
      /**
       * `block` is neither text nor a tool call. `text-start` begins another block of text, and `text-fields` annotates
       * it. `reply-fields` are of the whole reply. `chunk` is the vendor's own, to pass on in place of other deltas.
       */
      kind: 'block' | 'text-start' | 'text-fields' | 'reply-fields' | 'chunk';
      fields: Record<string, unknown>;
    };

export interface CallOptions {
  signal?: AbortSignal;
  /** When given, the answer is streamed through it, and is still returned whole. */
  onDelta?: (delta: Delta) => void;
  /** How many times the model has already answered this request. A replayed model picks its sample by it. */
  sample?: number;
}

export interface Capabilities {
  tools: boolean;
  images: boolean;
  structuredOutput: boolean;
  contextTokens?: number;
  maxOutputTokens?: number;
}

export interface Model {
  /** The name in the pool, in recordings and in policies. */
  readonly name: string;
  readonly provider: string;
  /** The vendor's id for the model. */
  readonly modelId: string;
  readonly price: Price | undefined;
  readonly capabilities: Capabilities;
  /** A reason, beyond its capabilities, why the model cannot take this request. The call is then masked. */
  declines?(request: ModelRequest, sample: number): string | undefined;
  /** Retries transport faults itself, and rejects with a `ModelError`. */
  generate(request: ModelRequest, options?: CallOptions): Promise<Answer>;
  /** The vendor's own count of a prompt's tokens, or undefined where it offers none. */
  countTokens?(request: ModelRequest, signal?: AbortSignal): Promise<number | undefined>;
  /** The vendor's embedding models, which the same key opens. */
  readonly embeddings?: Embeddings;
}

export interface Embeddings {
  /** Whose wire shapes `embed` takes and gives. */
  readonly api: 'openai' | 'google';
  /** USD per million tokens, or undefined where the model is not listed. */
  priceOf(modelId: string): number | undefined;
  embed(modelId: string, body: object, signal?: AbortSignal): Promise<{ reply: object; tokens: number | undefined }>;
}

/** The turn that an answer adds to the history. */
export function messageOf({
  text,
  toolCalls,
  native,
}: Pick<Answer, 'text' | 'toolCalls' | 'native'>): AssistantMessage {
  const message: AssistantMessage = { role: 'assistant', content: text === '' && toolCalls.length > 0 ? null : text };
  if (toolCalls.length > 0) {
    message.tool_calls = toolCalls.map((call) => ({
      id: call.id,
      type: 'function',
      function: { name: call.name, arguments: argumentsText(call) },
    }));
  }
  if (native) message.native = native;
  return message;
}

export function argumentsText(call: Pick<ToolCall, 'arguments'>): string {
  return typeof call.arguments === 'string' ? call.arguments : JSON.stringify(call.arguments ?? {});
}

/** The inverse of `argumentsText`. Text that does not parse stays text, so that a schema check can reject it. */
export function parseArguments(text: string): unknown {
  if (text.trim() === '') return {};
  try {
    return JSON.parse(text, /\d{16}/.test(text) ? keepLongInteger : undefined);
  } catch {
    return text;
  }
}

// A 64-bit id does not fit a number. Rounded, it would name another record, and could agree with another id.
function keepLongInteger(_key: string, value: unknown, { source = '' }: { source?: string } = {}): unknown {
  if (!/^-?\d+$/.test(source) || Number.isSafeInteger(value)) return value;
  return (JSON as JSON & { rawJSON(text: string): unknown }).rawJSON(source);
}

/** Sends a finished answer through a stream's callback. */
export function emitAnswer(
  answer: Pick<Answer, 'text' | 'toolCalls' | 'deltas'>,
  onDelta: (delta: Delta) => void,
): void {
  if (answer.deltas) return answer.deltas.forEach((delta) => onDelta(delta));
  if (answer.text !== '') onDelta({ type: 'text', text: answer.text });
  answer.toolCalls.forEach((call, index) => {
    onDelta({ type: 'tool-call', index, id: call.id, name: call.name });
    onDelta({ type: 'tool-arguments', index, text: argumentsText(call) });
  });
}
