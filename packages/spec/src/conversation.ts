// Conversations are plain data in OpenAI's Chat Completions shapes, plus the few fields that other vendors need.

export type JsonSchema = Record<string, unknown>;

export type Api = 'openai-chat' | 'openai-responses' | 'anthropic' | 'google' | 'ai-sdk';

/** Fields that only one API understands, in its wire shape. Other APIs never see them. */
export type VendorFields = Partial<Record<Api, Record<string, unknown>>>;

/** Anthropic's cache breakpoint. Other vendors never see it. */
export interface CacheControl {
  type: 'ephemeral';
  ttl?: '5m' | '1h';
}

/** A block in one API's wire shape, such as a document. That API is sent it in place of the part's text. */
export interface NativePart {
  api: Api;
  block: Record<string, unknown>;
  /** The text says all that matters, so other APIs may be sent that. Otherwise their models decline the request. */
  isOptional?: boolean;
  /** It stands for its whole message. */
  isItem?: boolean;
}

export interface TextPart {
  type: 'text';
  text: string;
  native?: NativePart;
  cache_control?: CacheControl;
  vendorFields?: VendorFields;
}

export interface ImagePart {
  type: 'image_url';
  image_url: { url: string; detail?: 'auto' | 'low' | 'high' };
  cache_control?: CacheControl;
  vendorFields?: VendorFields;
}

export type ContentPart = TextPart | ImagePart;

/** The parts of a turn that only their source can read back: thinking blocks, signatures, encrypted reasoning. */
export interface NativeTurn {
  api: Api;
  /** The server that made the turn. Left out when a client supplied the turn and its source is unknown. */
  endpoint?: string;
  /** The vendor's id of the model that made the turn, where known. */
  model?: string;
  /** In the API's own wire shape: content blocks, output items, parts, or `{ reasoning_content }`. */
  blocks: unknown[];
}

export interface SystemMessage {
  role: 'system' | 'developer';
  content: string | TextPart[];
  vendorFields?: VendorFields;
}

export interface UserMessage {
  role: 'user';
  content: string | ContentPart[];
  name?: string;
  /** Marks an environment's report that the last reply failed, for agents that act in text. Vendors never see it. */
  is_error?: boolean;
  vendorFields?: VendorFields;
}

export interface MessageToolCall {
  id: string;
  type: 'function';
  function: { name: string; arguments: string };
  cache_control?: CacheControl;
  vendorFields?: VendorFields;
}

export interface AssistantMessage {
  role: 'assistant';
  content?: string | TextPart[] | null;
  tool_calls?: MessageToolCall[];
  refusal?: string | null;
  name?: string;
  native?: NativeTurn;
  vendorFields?: VendorFields;
}

export interface ToolMessage {
  role: 'tool';
  tool_call_id: string;
  content: string | ContentPart[];
  is_error?: boolean;
  cache_control?: CacheControl;
  vendorFields?: VendorFields;
}

export type Message = SystemMessage | UserMessage | AssistantMessage | ToolMessage;

export interface Tool {
  type: 'function';
  function: { name: string; description?: string; parameters?: JsonSchema; strict?: boolean | null };
  /** What an MCP server says of its tool. Vendors never see it. */
  annotations?: { readOnlyHint?: boolean };
  cache_control?: CacheControl;
  vendorFields?: VendorFields;
}

export function isSystem(message: Message): message is SystemMessage {
  return message.role === 'system' || message.role === 'developer';
}

/** The text of a message, without its images and tool calls. */
export function textOf({ content }: Message): string {
  if (typeof content === 'string') return content;
  return (content ?? [])
    .flatMap((part) => (part.type === 'text' && (part.text || !part.native) ? [part.text] : []))
    .join('\n');
}

export function countImages(messages: readonly Message[]): number {
  let images = 0;
  for (const { content } of messages) {
    if (Array.isArray(content)) for (const part of content) if (part.type === 'image_url') images++;
  }
  return images;
}

export function nativePartsOf(messages: readonly Message[]): NativePart[] {
  const found: NativePart[] = [];
  for (const { content } of messages) {
    if (Array.isArray(content))
      for (const part of content) if (part.type === 'text' && part.native) found.push(part.native);
  }
  return found;
}
