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
import { moveToolImages, partsOf } from '../core/history.ts';
import { imageSourceOf } from '../core/images.ts';
import { weave, type BlockReader } from '../core/native-turns.ts';
import { alternate, argumentsObject } from '../core/turns.ts';
import { isGemini3OrLater } from './models.ts';

export interface GeminiBody {
  contents: Content[];
  systemInstruction?: Content;
  tools?: Tool[];
  toolConfig?: ToolConfig;
  generationConfig: GenerateContentConfig;
}

/** Google's documented stand-in, for a call that this model did not make. */
const PLACEHOLDER_SIGNATURE = 'skip_thought_signature_validator';
const CALLING_MODES = { auto: 'AUTO', none: 'NONE', required: 'ANY' };

/** Not every model can stop thinking or think minimally, so the lowest efforts are the lowest that all of them take. */
const EFFORTS = new Map([
  ['none', { level: 'LOW', budget: 512 }],
  ['minimal', { level: 'LOW', budget: 512 }],
  ['low', { level: 'LOW', budget: 1024 }],
  ['medium', { level: 'MEDIUM', budget: 8192 }],
]);
const HIGHEST_EFFORT = { level: 'HIGH', budget: 24_576 };

export function encodeRequest(model: string, request: ModelRequest, { stream, without }: Plan): GeminiBody {
  const { system, turns } = alternate(moveToolImages(request.messages), partsEncoder(model));
  const { tools, responseFormat, reasoningEffort, stop } = request;
  const functionDeclarations = tools?.map(({ function: { name, description, parameters } }) => ({
    name,
    description,
    parametersJsonSchema: parameters,
  }));
  return {
    contents: turns.map(({ isModels, blocks }) => ({ role: isModels ? 'model' : 'user', parts: blocks })),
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
      thinkingConfig: reasoningEffort ? encodeEffort(model, reasoningEffort) : undefined,
      responseLogprobs: stream || without.has('logprobs') ? undefined : true,
    },
  };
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
      return [{ functionResponse: { id, name, response } }];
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
  if (part.type === 'text') return part.text === '' ? [] : [{ text: part.text }];
  const image = imageSourceOf(part);
  const mimeType = image.mediaType;
  return [
    'url' in image ? { fileData: { mimeType, fileUri: image.url } } : { inlineData: { mimeType, data: image.base64 } },
  ];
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
