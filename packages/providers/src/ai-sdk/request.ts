import type {
  LanguageModelV4CallOptions,
  LanguageModelV4FilePart,
  LanguageModelV4Message,
  LanguageModelV4TextPart,
  LanguageModelV4ToolChoice,
  SharedV4ProviderOptions,
} from '@ai-sdk/provider';
import {
  textOf,
  type AssistantMessage,
  type CacheControl,
  type ContentPart,
  type Message,
  type ModelRequest,
} from '@daa/spec';
import { moveToolImages, partsOf } from '../core/history.ts';
import { imageSourceOf } from '../core/images.ts';
import { weave, type BlockReader } from '../core/native-turns.ts';
import { argumentsObject } from '../core/turns.ts';

export type AssistantPart = Extract<LanguageModelV4Message, { role: 'assistant' }>['content'][number];

export function encodeRequest(request: ModelRequest): LanguageModelV4CallOptions {
  const { responseFormat: format, stop } = request;
  return {
    prompt: encodePrompt(moveToolImages(request.messages)),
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

function encodePrompt(messages: readonly Message[]): LanguageModelV4Message[] {
  const toolNames = new Map<string, string>();
  const prompt: LanguageModelV4Message[] = [];
  for (const message of messages) {
    if (message.role === 'user') {
      prompt.push({ role: 'user', content: partsOf(message).map(encodePart) });
    } else if (message.role === 'assistant') {
      for (const call of message.tool_calls ?? []) toolNames.set(call.id, call.function.name);
      const content = encodeTurn(message);
      if (content.length > 0) prompt.push({ role: 'assistant', content });
    } else if (message.role === 'tool') {
      const { tool_call_id: toolCallId, is_error: isError, cache_control } = message;
      const output = { type: isError ? ('error-text' as const) : ('text' as const), value: textOf(message) };
      const toolName = toolNames.get(toolCallId) ?? '';
      const result = { type: 'tool-result' as const, toolCallId, toolName, output, ...cacheOptions(cache_control) };
      // Gemini wants the results of one turn in one message.
      const last = prompt.at(-1);
      if (last?.role === 'tool') last.content.push(result);
      else prompt.push({ role: 'tool', content: [result] });
    } else {
      prompt.push({
        role: 'system',
        content: textOf(message),
        ...cacheOptions(partsOf(message).at(-1)?.cache_control),
      });
    }
  }
  return prompt;
}

function encodePart(part: ContentPart): LanguageModelV4TextPart | LanguageModelV4FilePart {
  const options = cacheOptions(part.cache_control);
  if (part.type === 'text') return { type: 'text', text: part.text, ...options };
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
  return weave(message.native, partsOf(message).map(encodePart), calls, PARTS);
}
