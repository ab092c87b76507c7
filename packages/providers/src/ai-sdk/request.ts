import type {
  LanguageModelV4CallOptions,
  LanguageModelV4FilePart,
  LanguageModelV4Message,
  LanguageModelV4TextPart,
  LanguageModelV4ToolChoice,
  LanguageModelV4ToolResultPart,
  SharedV4ProviderOptions,
} from '@ai-sdk/provider';
import {
  textOf,
  type AssistantMessage,
  type CacheControl,
  type ContentPart,
  type Message,
  type ModelRequest,
  type ToolMessage,
} from '@daa/spec';
import { filledPartsOf, partsOf } from '../core/history.ts';
import { imageSourceOf } from '../core/images.ts';
import { weave, type BlockReader } from '../core/native-turns.ts';
import { alternate, argumentsObject } from '../core/turns.ts';

export type AssistantPart = Extract<LanguageModelV4Message, { role: 'assistant' }>['content'][number];

export function encodeRequest(request: ModelRequest): LanguageModelV4CallOptions {
  const { responseFormat: format, stop } = request;
  return {
    prompt: encodePrompt(request.messages),
    tools: request.tools?.map(({ function: { name, description, parameters, strict }, cache_control }) => ({
      type: 'function',
      name,
      description,
      inputSchema: parameters ?? { type: 'object', properties: {} },
      strict: strict ?? undefined,
      ...cacheOptions(cache_control),
    })),
    toolChoice: encodeToolChoice(request.toolChoice),
    responseFormat: format && {
      type: 'json',
      schema: format.schema,
      name: format.name,
      description: format.description,
    },
    maxOutputTokens: request.maxOutputTokens,
    temperature: request.temperature,
    topP: request.topP,
    stopSequences: stop?.length ? [...stop] : undefined,
    reasoning: request.reasoningEffort as LanguageModelV4CallOptions['reasoning'],
  };
}

function encodeToolChoice(choice: ModelRequest['toolChoice']): LanguageModelV4ToolChoice | undefined {
  return typeof choice === 'object' ? { type: 'tool', toolName: choice.name } : choice && { type: choice };
}

function cacheOptions(control: CacheControl | undefined): { providerOptions: SharedV4ProviderOptions } | undefined {
  return control && { providerOptions: { anthropic: { cacheControl: { ...control } } } };
}

/** Some providers take system messages only at the start, and need the results of one turn in one message. */
function encodePrompt(messages: readonly Message[]): LanguageModelV4Message[] {
  const toolNames = new Map<string, string>();
  const { system, turns } = alternate(messages, (message) => (isBlank(message) ? [] : [message]));
  const prompt = system.map((message): LanguageModelV4Message => ({
    role: 'system',
    content: textOf(message),
    ...cacheOptions(partsOf(message).at(-1)?.cache_control),
  }));
  for (const message of turns.flatMap(({ blocks }) => blocks)) {
    if (message.role === 'assistant') {
      for (const call of message.tool_calls ?? []) toolNames.set(call.id, call.function.name);
      prompt.push({ role: 'assistant', content: encodeTurn(message) });
    } else if (message.role === 'tool') {
      const result = encodeResult(message, toolNames.get(message.tool_call_id) ?? '');
      const last = prompt.at(-1);
      if (last?.role === 'tool') last.content.push(result);
      else prompt.push({ role: 'tool', content: [result] });
    } else prompt.push({ role: 'user', content: filledPartsOf(message).map(encodePart) });
  }
  return prompt;
}

function isBlank(message: Message): boolean {
  const hasTools = message.role === 'tool' || (message.role === 'assistant' && message.tool_calls);
  return !hasTools && filledPartsOf(message).length === 0;
}

function encodeResult(message: ToolMessage, toolName: string): LanguageModelV4ToolResultPart {
  return {
    type: 'tool-result',
    toolCallId: message.tool_call_id,
    toolName,
    output: { type: message.is_error ? 'error-text' : 'text', value: textOf(message) },
    ...cacheOptions(message.cache_control ?? partsOf(message).at(-1)?.cache_control),
  };
}

function encodePart(part: ContentPart): LanguageModelV4TextPart | LanguageModelV4FilePart {
  const options = cacheOptions(part.cache_control);
  if (part.type === 'text')
    return {
      ...((part.native?.block as LanguageModelV4FilePart | undefined) ?? { type: 'text', text: part.text }),
      ...options,
    };
  const image = imageSourceOf(part);
  const data: LanguageModelV4FilePart['data'] =
    'url' in image ? { type: 'url', url: new URL(image.url) } : { type: 'data', data: image.base64 };
  return { type: 'file', mediaType: image.mediaType, data, ...options };
}

const PARTS: BlockReader<AssistantPart> = {
  textIn: (part) => (part.type === 'text' ? part.text : undefined),
  isCall: (part) => part.type === 'tool-call',
  update: (native, current) => ({
    ...current,
    providerOptions: { ...native.providerOptions, ...current.providerOptions },
  }),
};

function encodeTurn(message: AssistantMessage): AssistantPart[] {
  const calls = (message.tool_calls ?? []).map((call): AssistantPart => ({
    type: 'tool-call',
    toolCallId: call.id,
    toolName: call.function.name,
    input: argumentsObject(call),
    ...cacheOptions(call.cache_control),
  }));
  return weave(message.native, filledPartsOf(message).map(encodePart), calls, PARTS);
}
