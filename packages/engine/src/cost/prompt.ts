import { crc32 } from 'node:zlib';
import {
  cacheMarksOf,
  countImages,
  estimatePromptTokens,
  isSystem,
  traceOf,
  worstExtrasOf,
  type Message,
  type ModelRequest,
  type Trace,
  type WorstExtras,
} from '@daa/spec';

/** A token is at least one byte, and the estimate takes four bytes for one. */
const MOST_TOKENS_PER_ESTIMATED = 4;
/** The dearest known image: eight high-detail tiles on gpt-4o-mini. */
const MOST_TOKENS_PER_IMAGE = 50_000;
/** What a chat template may add, and the instructions that a vendor adds for tools or a schema. */
const TEMPLATE_TOKENS = 64;
const TOOL_PREAMBLE_TOKENS = 1000;
/** How many earlier requests of a conversation are looked for in the vendors' caches. */
const RECENT_PREFIXES = 16;

export interface Prefixes {
  /** The tools and the system prompt, which other conversations share. */
  shared?: { hash: string; share: number };
  whole: string;
  /** The latest earlier requests of this conversation. */
  earlier: string[];
}

/** Facts about a request that take a pass over its text. Each is worked out on first use, and once. */
export class Prompt {
  readonly request: ModelRequest;
  #trace?: Trace;
  #tokens?: number;
  #mostTokens?: number;
  #extras?: WorstExtras;
  #hasImages?: boolean;
  #longCache?: boolean;
  #prefixes?: Prefixes;

  constructor(request: ModelRequest) {
    this.request = request;
  }

  get trace(): Trace {
    return (this.#trace ??= traceOf(this.request));
  }

  get tokens(): number {
    return (this.#tokens ??= estimatePromptTokens(this.request));
  }

  /** An upper bound under any vendor's tokenizer. */
  get mostTokens(): number {
    return (this.#mostTokens ??= this.tokens * MOST_TOKENS_PER_ESTIMATED + mostHiddenTokens(this.request));
  }

  get extras(): WorstExtras {
    return (this.#extras ??= worstExtrasOf(this.request));
  }

  get hasImages(): boolean {
    return (this.#hasImages ??= countImages(this.request.messages) > 0);
  }

  /** Whether the request asks for a one-hour cache. */
  get longCache(): boolean {
    return (this.#longCache ??= cacheMarksOf(this.request).some(({ ttl }) => ttl === '1h'));
  }

  get prefixes(): Prefixes {
    return (this.#prefixes ??= prefixesOf(this.request));
  }
}

function mostHiddenTokens({ messages, tools, responseFormat, vendorFields }: ModelRequest): number {
  let tokens = TEMPLATE_TOKENS + countImages(messages) * MOST_TOKENS_PER_IMAGE;
  if (tools?.length || responseFormat) tokens += TOOL_PREAMBLE_TOKENS;
  if (vendorFields) tokens += Buffer.byteLength(JSON.stringify(vendorFields));
  for (const message of messages) {
    if (message.role === 'tool') tokens += TEMPLATE_TOKENS;
    if (message.role === 'assistant' && message.native)
      tokens += Buffer.byteLength(JSON.stringify(message.native.blocks));
  }
  return tokens;
}

// A running checksum names every prefix in one pass. A collision can only misprice a call.
function prefixesOf({ messages, tools }: ModelRequest): Prefixes {
  // Cache breakpoints move from one request to the next, so they are left out.
  let text = tools?.length ? JSON.stringify(tools.map((tool) => tool.function)) : '';
  let checksum = 0;
  let length = 0;
  let next = 0;
  function hashUpTo(end: number): string {
    for (; next < end; next++) text += cachedText(messages[next]!);
    checksum = crc32(text, checksum);
    length += text.length;
    text = '';
    return `${length}-${checksum}`;
  }

  const sharedHash = hashUpTo(messages.findIndex((message) => !isSystem(message)));
  const sharedLength = length;
  const replies: number[] = [];
  for (let index = messages.length - 1; index >= 0 && replies.length < RECENT_PREFIXES; index--) {
    if (messages[index]!.role === 'assistant') replies.unshift(index);
  }
  const earlier = replies.map(hashUpTo);
  const whole = hashUpTo(messages.length);
  return { shared: sharedLength > 0 ? { hash: sharedHash, share: sharedLength / length } : undefined, earlier, whole };
}

function cachedText(message: Message): string {
  let text: string = message.role;
  if (typeof message.content === 'string') text += message.content;
  else for (const part of message.content ?? []) text += part.type === 'text' ? part.text : part.image_url.url;
  if (message.role === 'assistant') for (const call of message.tool_calls ?? []) text += call.function.arguments;
  return text;
}
