import type Anthropic from '@anthropic-ai/sdk';
import type { AssistantMessage, ContentPart, Message, ModelRequest, Tool } from '@daa/spec';
import type { Plan } from '../core/adapter.ts';
import { withinLimits } from '../core/features.ts';
import { filledPartsOf } from '../core/history.ts';
import { withVendorFields } from '../core/json.ts';
import { imageSourceOf } from '../core/images.ts';
import { weave, type BlockReader } from '../core/native-turns.ts';
import { alternate, argumentsObject } from '../core/turns.ts';
import { outputLimitOf } from './models.ts';
import { strictSchema } from './schema.ts';

type Block = Anthropic.ContentBlockParam;

/** The API has no default. This leaves room for thinking. */
const DEFAULT_OUTPUT_TOKENS = 16_384;
/** A longer reply may outlast an idle connection, so the SDK asks that it be streamed. */
const LONGEST_UNSTREAMED_OUTPUT = 21_333;
const HIGHEST_TEMPERATURE = 1;
const SMALLEST_THINKING_BUDGET = 1024;

export function encodeRequest(model: string, request: ModelRequest, plan: Plan): Anthropic.MessageCreateParams {
  const body = withVendorFields(encodeOwnFields(model, request, plan), request.vendorFields?.anthropic);
  const { thinking, max_tokens: limit } = body;
  if (thinking?.type !== 'enabled') return body;
  if (plan.without.has('thinkingBudget')) return { ...body, thinking: { type: 'adaptive' } };
  if (thinking.budget_tokens < limit) return body;
  // The limit was lowered for this model, and thinking must fit within it.
  const budget_tokens = Math.floor(limit / 2);
  return { ...body, thinking: budget_tokens < SMALLEST_THINKING_BUDGET ? undefined : { ...thinking, budget_tokens } };
}

function encodeOwnFields(
  model: string,
  request: ModelRequest,
  { stream, without }: Plan,
): Anthropic.MessageCreateParams {
  const keepsSystem = request.source?.api === 'anthropic';
  const { system, turns } = alternate(request.messages, blocksOf, keepsSystem);
  const { temperature, topP, stop } = request;
  const limit =
    request.maxOutputTokens ?? withinLimits(Math.min(DEFAULT_OUTPUT_TOKENS, outputLimitOf(model) ?? Infinity), without);
  // The SDK's types have dropped these two, which the older models still take.
  const sampling = { temperature: temperature && Math.min(temperature, HIGHEST_TEMPERATURE), top_p: topP };
  return {
    model,
    max_tokens: limit,
    system: system.length > 0 ? (system as Anthropic.TextBlockParam[]) : undefined,
    messages: turns.map(({ role, blocks, message }) => ({
      role,
      content: blocks.length > 0 ? blocks : undefined,
      ...(message.role === role && message.vendorFields?.anthropic),
    })) as Anthropic.MessageParam[],
    tools: request.tools?.map(encodeTool),
    tool_choice: encodeToolChoice(request),
    output_config: encodeOutputConfig(request),
    stop_sequences: stop?.length ? [...stop] : undefined,
    stream: stream || (limit > LONGEST_UNSTREAMED_OUTPUT && !without.has('stream')),
    ...sampling,
  };
}

function encodeTool({ function: signature, cache_control, vendorFields }: Tool): Anthropic.Tool {
  const { name, description, parameters, strict } = signature;
  const enforced = strict ? strictSchema(parameters) : undefined;
  const input_schema = { ...(enforced ?? parameters), type: 'object' as const };
  return { name, description, input_schema, strict: enforced && true, cache_control, ...vendorFields?.anthropic };
}

function encodeToolChoice({ toolChoice, parallelToolCalls }: ModelRequest): Anthropic.ToolChoice | undefined {
  if (toolChoice === 'none') return { type: 'none' };
  const serial = parallelToolCalls === false && { disable_parallel_tool_use: true };
  if (typeof toolChoice === 'object') return { type: 'tool', name: toolChoice.name, ...serial };
  if (toolChoice === 'required') return { type: 'any', ...serial };
  return toolChoice || serial ? { type: 'auto', ...serial } : undefined;
}

function encodeOutputConfig({ responseFormat, reasoningEffort }: ModelRequest): Anthropic.OutputConfig | undefined {
  const schema = strictSchema(responseFormat?.schema);
  if (!schema && !reasoningEffort) return undefined;
  const effort = reasoningEffort === 'none' || reasoningEffort === 'minimal' ? 'low' : reasoningEffort;
  return { format: schema && { type: 'json_schema', schema }, effort: effort as Anthropic.OutputConfig['effort'] };
}

function blocksOf(message: Message): Block[] {
  const content = filledPartsOf(message).map(encodePart);
  if (message.role === 'assistant') return encodeTurn(message, content);
  if (message.role !== 'tool') return content;
  const { tool_call_id: tool_use_id, is_error, cache_control } = message;
  const result = { tool_use_id, content: content.length > 0 ? content : undefined, is_error, cache_control };
  return [{ type: 'tool_result', ...result, ...message.vendorFields?.anthropic }];
}

function encodePart(part: ContentPart): Anthropic.TextBlockParam | Anthropic.ImageBlockParam {
  const fields = { cache_control: part.cache_control, ...part.vendorFields?.anthropic };
  if (part.type === 'text')
    return {
      ...((part.native?.block as Anthropic.TextBlockParam | undefined) ?? { type: 'text', text: part.text }),
      ...fields,
    };
  const image = imageSourceOf(part);
  const source: Anthropic.ImageBlockParam['source'] =
    'url' in image
      ? { type: 'url', url: image.url }
      : {
          type: 'base64',
          media_type: image.mediaType as Anthropic.Base64ImageSource['media_type'],
          data: image.base64,
        };
  return { type: 'image', source, ...fields };
}

const BLOCKS: BlockReader<Block> = {
  textIn: (block) => (block.type === 'text' ? block.text : undefined),
  isCall: (block) => block.type === 'tool_use',
  update: (native, current) => ({ ...native, ...current }) as Block,
};

function encodeTurn(message: AssistantMessage, texts: Block[]): Block[] {
  const calls = (message.tool_calls ?? []).map((call): Block => ({
    type: 'tool_use',
    id: call.id,
    name: call.function.name,
    input: argumentsObject(call),
    cache_control: call.cache_control,
    ...call.vendorFields?.anthropic,
  }));
  // Claude writes blank text blocks that it will not take back.
  return weave(message.native, texts, calls, BLOCKS).filter((block) => BLOCKS.textIn(block)?.trim() !== '');
}
