import { textOf, type AssistantMessage, type ContentPart, type Message, type ModelRequest } from '@daa/spec';
import type {
  Content,
  FunctionCall,
  FunctionCallingConfigMode,
  GenerateContentConfig,
  Part,
  ThinkingConfig,
  ThinkingLevel,
  Tool,
  ToolConfig,
} from '@google/genai';
import type { Plan } from '../core/adapter.ts';
import { partsOf } from '../core/history.ts';
import { withVendorFields } from '../core/json.ts';
import { imageSourceOf } from '../core/images.ts';
import { PLACEHOLDER_SIGNATURE, weave, type BlockReader } from '../core/native-turns.ts';
import { alternate, argumentsObject } from '../core/turns.ts';
import { isGemini3OrLater } from './models.ts';

export interface GeminiBody {
  contents: Content[];
  systemInstruction?: Content;
  tools?: Tool[];
  toolConfig?: ToolConfig;
  generationConfig: GenerateContentConfig;
}

const CALLING_MODES = { auto: 'AUTO', none: 'NONE', required: 'ANY' };

/** A model that cannot think so little refuses, and is then asked for the next effort up. */
const EFFORTS = new Map([
  ['none', { level: 'MINIMAL', budget: 0 }],
  ['minimal', { level: 'MINIMAL', budget: 512 }],
  ['low', { level: 'LOW', budget: 1024 }],
  ['medium', { level: 'MEDIUM', budget: 8192 }],
]);
const HIGHEST_EFFORT = { level: 'HIGH', budget: 24_576 };

export function encodeRequest(model: string, request: ModelRequest, { stream, without }: Plan): GeminiBody {
  const { system, turns } = alternate(request.messages, partsEncoder(model));
  const given = request.vendorFields?.google;
  const setsThinking = (given?.generationConfig as GenerateContentConfig | undefined)?.thinkingConfig;
  const { tools, responseFormat, reasoningEffort, stop } = request;
  const functionDeclarations = tools?.map(({ function: { name, description, parameters }, vendorFields }) => ({
    name,
    description,
    parametersJsonSchema: parameters,
    ...vendorFields?.google,
  }));
  const body: GeminiBody = {
    contents: turns.map(({ role, blocks }) => ({ role: role === 'assistant' ? 'model' : 'user', parts: blocks })),
    systemInstruction: system.length > 0 ? { parts: system } : undefined,
    tools: functionDeclarations && [{ functionDeclarations }],
    toolConfig: encodeToolChoice(request.toolChoice),
    generationConfig: {
      maxOutputTokens: request.maxOutputTokens,
      temperature: request.temperature,
      topP: request.topP,
      stopSequences: stop?.length ? [...stop] : undefined,
      responseMimeType: responseFormat && 'application/json',
      responseJsonSchema: responseFormat?.schema,
      thinkingConfig: reasoningEffort && !setsThinking ? encodeEffort(model, reasoningEffort) : undefined,
      responseLogprobs: stream || without.has('logprobs') ? undefined : true,
    },
  };
  return withVendorFields(body, given);
}

/** Another model's turn, without its thoughts and signatures. */
export function salvage(blocks: unknown[]): Part[] {
  const parts = (blocks as Part[]).filter(({ thought, text }) => !thought && text !== '');
  return parts.map(({ thoughtSignature, ...part }) => (part.functionCall ? { functionCall: {} } : part));
}

function encodeToolChoice(choice: ModelRequest['toolChoice']): ToolConfig | undefined {
  if (!choice) return undefined;
  const isNamed = typeof choice === 'object';
  const mode = CALLING_MODES[isNamed ? 'required' : choice] as FunctionCallingConfigMode;
  return { functionCallingConfig: { mode, allowedFunctionNames: isNamed ? [choice.name] : undefined } };
}

function encodeEffort(model: string, effort: string): ThinkingConfig {
  const { level, budget } = EFFORTS.get(effort) ?? HIGHEST_EFFORT;
  return isGemini3OrLater(model) ? { thinkingLevel: level as ThinkingLevel } : { thinkingBudget: budget };
}

/** Encodes messages in order. A result must repeat its call's name, and its id where Gemini gave it one. */
function partsEncoder(model: string): (message: Message) => Part[] {
  let unanswered: FunctionCall[] = [];
  return (message) => {
    if (message.role === 'tool') {
      const { id, name } = unanswered.shift() ?? {};
      const response = { [message.is_error ? 'error' : 'output']: textOf(message) };
      return [{ functionResponse: { id, name, response, ...message.vendorFields?.google } }];
    }
    if (message.role !== 'assistant') return partsOf(message).flatMap(encodePart);
    const parts = encodeTurn(message);
    unanswered = parts.flatMap(({ functionCall }) => functionCall ?? []);
    const firstCall = parts.find(({ functionCall }) => functionCall);
    if (firstCall && isGemini3OrLater(model)) firstCall.thoughtSignature ??= PLACEHOLDER_SIGNATURE;
    return parts;
  };
}

function encodePart(part: ContentPart): Part[] {
  const fields = part.vendorFields?.google;
  if (part.type === 'text' && part.native) return [part.native.block];
  if (part.type === 'text') return part.text === '' ? [] : [{ text: part.text, ...fields }];
  const image = imageSourceOf(part);
  const mimeType = image.mediaType;
  if ('url' in image) return [{ fileData: { mimeType, fileUri: image.url }, ...fields }];
  return [{ inlineData: { mimeType, data: image.base64 }, ...fields }];
}

const PARTS: BlockReader<Part> = {
  textIn: (part) => (part.thought ? undefined : part.text),
  isCall: (part) => part.functionCall !== undefined,
  update: (native, { functionCall }) =>
    functionCall ? { ...native, functionCall: { ...native.functionCall, ...functionCall } } : native,
};

function encodeTurn(message: AssistantMessage): Part[] {
  const calls = (message.tool_calls ?? []).map((call) => ({
    functionCall: { name: call.function.name, args: argumentsObject(call) },
  }));
  return weave(message.native, partsOf(message).flatMap(encodePart), calls, PARTS);
}
