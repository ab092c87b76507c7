import { crc32 } from 'node:zlib';
import type {
  LanguageModelV4CallOptions,
  LanguageModelV4FilePart,
  LanguageModelV4FunctionTool,
  LanguageModelV4Message,
  LanguageModelV4ToolResultOutput,
  SharedV4ProviderOptions,
  SharedV4Warning,
} from '@ai-sdk/provider';
import {
  argumentsText,
  InputError,
  type AssistantMessage,
  type CacheControl,
  type ContentPart,
  type JsonSchema,
  type Message,
  type ModelRequest,
  type NativePart,
  type NativeTurn,
  type Tool,
  type ToolMessage,
} from '@daa/spec';

type Optioned = { providerOptions?: SharedV4ProviderOptions };
type AssistantParts = Extract<LanguageModelV4Message, { role: 'assistant' }>['content'];

/** Only the pool's own AI SDK models are sent these. */
const OWN_SETTINGS = ['topK', 'presencePenalty', 'frequencyPenalty', 'seed'] as const;

export function requestFrom(options: LanguageModelV4CallOptions): ModelRequest {
  const { prompt, tools, toolChoice, responseFormat: format, reasoning } = options;
  const hasTools = tools !== undefined && tools.length > 0;
  const functions = tools?.filter((tool) => tool.type === 'function');
  const hosted = tools?.filter((tool) => tool.type !== 'function') ?? [];
  const given = [...OWN_SETTINGS, 'providerOptions' as const].filter((setting) => options[setting] !== undefined);
  const fields = {
    ...Object.fromEntries(given.map((name) => [name, options[name]])),
    ...(hosted.length > 0 && { tools: hosted }),
  };
  return {
    vendorFields: Object.keys(fields).length > 0 ? { 'ai-sdk': fields } : undefined,
    source:
      hosted.length > 0
        ? {
            api: 'ai-sdk',
            requires: hosted.map(({ id }) => id),
            actsAtVendor: hosted.some(({ id }) => id.includes('mcp')),
          }
        : undefined,
    messages: prompt.flatMap(messagesFrom),
    tools: functions?.length ? functions.map(toolFrom) : undefined,
    toolChoice: !hasTools ? undefined : toolChoice?.type === 'tool' ? { name: toolChoice.toolName } : toolChoice?.type,
    responseFormat:
      format?.type === 'json'
        ? { name: format.name, description: format.description, schema: format.schema as JsonSchema | undefined }
        : undefined,
    maxOutputTokens: options.maxOutputTokens,
    temperature: options.temperature,
    topP: options.topP,
    stop: options.stopSequences,
    reasoningEffort: reasoning === 'provider-default' ? undefined : reasoning,
  };
}

export function warningsFor(options: LanguageModelV4CallOptions): SharedV4Warning[] {
  const settings = OWN_SETTINGS.filter((setting) => options[setting] !== undefined);
  const vendors = Object.keys(options.providerOptions ?? {}).map((vendor) => `providerOptions.${vendor}`);
  return [...settings, ...vendors].map((feature) => ({ type: 'unsupported', feature }));
}

function unsupported(what: string): never {
  throw new InputError(`DAA cannot pass ${what} to every model in its pool`);
}

function cacheControlOf({ providerOptions }: Optioned): { cache_control?: CacheControl } {
  const control = providerOptions?.anthropic?.cacheControl as CacheControl | undefined;
  return control ? { cache_control: control } : {};
}

function toolFrom(tool: LanguageModelV4FunctionTool): Tool {
  const { name, description, inputSchema, strict } = tool;
  const parameters = inputSchema as JsonSchema;
  return { type: 'function', function: { name, description, parameters, strict }, ...cacheControlOf(tool) };
}

function messagesFrom(message: LanguageModelV4Message): Message[] {
  const cached = cacheControlOf(message);
  switch (message.role) {
    case 'system': {
      const text = message.content;
      return [{ role: 'system', content: cached.cache_control ? [{ type: 'text', text, ...cached }] : text }];
    }
    case 'user': {
      const parts = message.content.map((part): ContentPart => ({
        ...(part.type === 'text' ? { type: 'text', text: part.text } : partFromFile(part)),
        ...cacheControlOf(part),
      }));
      return [{ role: 'user', content: simplified(markLast(parts, cached)) }];
    }
    case 'assistant':
      return [assistantFrom(message.content, cached)];
    case 'tool': {
      const results = message.content
        .filter((part) => part.type === 'tool-result')
        .map((part): ToolMessage => ({
          role: 'tool',
          tool_call_id: part.toolCallId,
          ...resultFrom(part.output),
          ...cacheControlOf(part),
        }));
      return markLast(results, cached);
    }
  }
}

/** A breakpoint on a message belongs to its last part. */
function markLast<Part>(parts: Part[], cached: { cache_control?: CacheControl }): Part[] {
  return parts.length > 0 ? parts.with(-1, { ...parts.at(-1)!, ...cached }) : parts;
}

/** Some servers take only a string where there is only text. */
function simplified<Part extends ContentPart>(parts: Part[]): string | Part[] {
  const [first] = parts;
  return parts.length === 1 && first?.type === 'text' && !first.cache_control && !first.native ? first.text : parts;
}

function assistantFrom(parts: AssistantParts, cached: { cache_control?: CacheControl }): AssistantMessage {
  // Reasoning parts are another model's thinking. This model's own comes back as `native`.
  const foreign = parts.find(({ type }) => type === 'file' || type === 'tool-result');
  if (foreign) unsupported(`an assistant's ${foreign.type} part`);
  const texts = parts
    .filter((part) => part.type === 'text')
    .map((part) => ({ type: 'text' as const, text: part.text, ...cacheControlOf(part) }));
  const calls = parts
    .filter((part) => part.type === 'tool-call')
    .map((part) => ({
      id: part.toolCallId,
      type: 'function' as const,
      function: { name: part.toolName, arguments: argumentsText({ arguments: part.input }) },
      ...cacheControlOf(part),
    }));
  const native = parts.map((part) => part.providerOptions?.daa?.native).find(Boolean) as NativeTurn | undefined;
  const message: AssistantMessage = { role: 'assistant', ...(native && { native }) };
  if (calls.length === 0) return { ...message, content: texts.length > 0 ? simplified(markLast(texts, cached)) : '' };
  return { ...message, content: texts.length > 0 ? simplified(texts) : null, tool_calls: markLast(calls, cached) };
}

function resultFrom(output: LanguageModelV4ToolResultOutput): Pick<ToolMessage, 'content' | 'is_error'> {
  switch (output.type) {
    case 'text':
      return { content: output.value };
    case 'json':
      return { content: JSON.stringify(output.value) };
    case 'error-text':
      return { content: output.value, is_error: true };
    case 'error-json':
      return { content: JSON.stringify(output.value), is_error: true };
    case 'execution-denied':
      return { content: output.reason ?? 'The call was denied.', is_error: true };
    case 'content':
      return {
        content: output.value.map((part) => {
          if (part.type === 'custom') return unsupported("a tool result's custom part");
          return part.type === 'text' ? { type: 'text', text: part.text } : partFromFile(part);
        }),
      };
  }
}

function partFromFile({ data, mediaType }: Pick<LanguageModelV4FilePart, 'data' | 'mediaType'>): ContentPart {
  if (data.type === 'text') return { type: 'text', text: data.text };
  const isImage = mediaType.startsWith('image');
  if (data.type === 'url' && isImage) return { type: 'image_url', image_url: { url: data.url.href } };
  const bytes =
    data.type === 'data' && (typeof data.data === 'string' ? data.data : Buffer.from(data.data).toString('base64'));
  if (bytes && isImage) return { type: 'image_url', image_url: { url: `data:${mediaType};base64,${bytes}` } };
  // The providers translate a PDF. Any other file is for the pool's own AI SDK models.
  const native: NativePart =
    bytes && mediaType === 'application/pdf'
      ? {
          api: 'openai-chat',
          block: { type: 'file', file: { filename: 'document.pdf', file_data: `data:${mediaType};base64,${bytes}` } },
        }
      : { api: 'ai-sdk', block: { type: 'file', mediaType, data: bytes ? { type: 'data', data: bytes } : data } };
  return { type: 'text', text: `[${mediaType} ${crc32(JSON.stringify(native)).toString(16)}]`, native };
}
