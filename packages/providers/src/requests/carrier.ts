import { crc32 } from 'node:zlib';
import type { Api, CacheControl, ModelRequest, TextPart, UserMessage, VendorFields } from '@daa/spec';
import { DOCUMENT, documentOf } from '../core/documents.ts';
import { isRecord, type Json } from '../core/json.ts';
import { present, unlessEmpty } from './fields.ts';

/** Fields that label a call, or tune its speed, cache or sampling. The answer is as good without them. */
const DISPENSABLE = new Set(
  `user metadata client_metadata labels store safety_identifier service_tier serviceTier speed stream_options
  prompt_cache_key prompt_cache_retention prompt_cache_options prompt_cache_breakpoint cache_control cache_prompt
  keep_alive context_management truncation prediction include max_tool_calls usage provider transforms session_id
  seed random_seed frequency_penalty presence_penalty repetition_penalty repeat_penalty top_k min_p topK frequencyPenalty
  presencePenalty verbosity thinking think enable_thinking thinking_budget thinkingConfig chat_template_kwargs reasoning
  include_reasoning reasoning_format summary generate_summary context output_config task_budget clear_at safetySettings
  mediaResolution defer_loading eager_input_streaming output_schema caller citations`.split(/\s+/),
);
/** Some proxies take credentials, or another server's address, in the body. Neither is the client's to send on. */
const CREDENTIALS = /^(api_?key|authorization|(extra_)?headers|api_base|base_url|workspace_id|user_profile_id)$/i;
/** Values that ask for what would happen anyway. */
const DEFAULTS: Json = {
  n: 1,
  best_of: 1,
  candidateCount: 1,
  logprobs: false,
  responseLogprobs: false,
  top_logprobs: 0,
  mode: 'standard',
  modalities: ['text'],
  responseModalities: ['TEXT'],
  logit_bias: {},
  functions: [],
  mcp_servers: [],
};
const ACTS_AT_VENDOR = /^(mcp|mcp_servers|mcpServers|mcp_toolset|conversation|container|thread)$/;
const LONGEST_NAME = 100;

/** Carries what DAA does not translate to the models of the client's own API, and notes what they alone can serve. */
export class Carrier {
  readonly #api: Api;
  readonly #requires = new Set<string>();
  readonly #tools: Json[] = [];

  constructor(api: Api) {
    this.#api = api;
  }

  require(feature: string): void {
    this.#requires.add(feature.slice(0, LONGEST_NAME));
  }

  /** The fields that a schema does not name. Those that annotate an earlier reply never keep other models out. */
  rest(given: Json | null | undefined, { shape }: { shape: object }, areAnnotations = false): Json | undefined {
    let rest: Json | undefined;
    for (const name in given) {
      const value = given[name];
      if (Object.hasOwn(shape, name) || value == null || CREDENTIALS.test(name)) continue;
      if (Object.hasOwn(DEFAULTS, name) && JSON.stringify(value) === JSON.stringify(DEFAULTS[name])) continue;
      (rest ??= {})[name] = value;
      if (!areAnnotations && !DISPENSABLE.has(name)) this.require(name);
    }
    return rest;
  }

  /** Fields that DAA knows, with values that it cannot translate. */
  untranslated(fields: Json): Json | undefined {
    return this.rest(fields, { shape: {} });
  }

  vendorFields(...groups: (Json | undefined)[]): VendorFields | undefined {
    if (!groups.some(Boolean)) return undefined;
    const fields = present(Object.assign({}, ...groups) as Json);
    return Object.keys(fields).length > 0 ? { [this.#api]: fields } : undefined;
  }

  /** The same as `rest`, ready to put on a message, part or tool. */
  restOf(given: Json, schema: { shape: object }, areAnnotations = false): VendorFields | undefined {
    return this.vendorFields(this.rest(given, schema, areAnnotations));
  }

  /** Keeps a tool that is not a plain function. It adds nothing to the request's own list. */
  tool(kind: string, { annotations, ...tool }: Json): [] {
    this.require(kind);
    this.#tools.push(tool);
    return [];
  }

  /** A block of a kind that has no translation. Its text differs as blocks do, so that prompts can be told apart. */
  part(kind: string, { cache_control: mark, ...block }: Json): TextPart {
    const native = { api: this.#api, block };
    this.require(documentOf(native) ? DOCUMENT : kind);
    const text = `[${kind.slice(0, LONGEST_NAME)} ${crc32(JSON.stringify(block)).toString(16)}]`;
    return present({ type: 'text', text, native, cache_control: markOf(mark) });
  }

  /** A block for which other APIs can be sent `text`. */
  optionalPart(text: string, { cache_control: mark, ...block }: Json): TextPart {
    const native = { api: this.#api, block, isOptional: true };
    return present({ type: 'text', text, native, cache_control: markOf(mark) });
  }

  /** A whole message, or item, of a kind that has no translation. */
  item(kind: string, block: Json, isOptional = false): UserMessage {
    const { text } = isOptional ? { text: '' } : this.part(kind, block);
    return {
      role: 'user',
      content: [{ type: 'text', text, native: { api: this.#api, block, isItem: true, isOptional } }],
    };
  }

  /** Completes a request, once all of it has been read. */
  finish(request: ModelRequest, ...fields: (Json | undefined)[]): ModelRequest {
    const requires = unlessEmpty([...this.#requires]);
    const actsAtVendor = requires?.some((feature) => ACTS_AT_VENDOR.test(feature)) || undefined;
    const vendorFields = this.vendorFields(...fields, this.#tools.length > 0 ? { tools: this.#tools } : undefined);
    return present({ ...request, vendorFields, source: present({ api: this.#api, requires, actsAtVendor }) });
  }
}

export function withoutCredentials(body: Json): Json {
  return Object.fromEntries(Object.entries(body).filter(([name]) => !CREDENTIALS.test(name)));
}

function markOf(mark: unknown): CacheControl | undefined {
  return isRecord(mark) ? (mark as unknown as CacheControl) : undefined;
}
