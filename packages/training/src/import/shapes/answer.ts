import { parseArguments, textOf, type FinishReason, type Message } from '@daa/spec';
import { asText, Fields, isObject, unpacked } from '../../rows/fields.ts';
import type { LoggedAnswer } from '../log-format.ts';
import { isMessage, kindOf, messageFields } from './dialects.ts';
import { isConversation, messagesFrom } from './request.ts';
import { usageFrom } from './usage.ts';

const ENDINGS: [RegExp, FinishReason][] = [
  [/^(length|max_(output_)?tokens|model_context_window_exceeded)$/i, 'length'],
  [/^(content.filter|refusal|safety|prohibited_content)$/i, 'refusal'],
  [/^(error|pause_turn|malformed_function_call)$/i, 'other'],
];

/** What a log says of an answer outside the answer itself. It fills what the answer leaves out. */
type Known = Partial<Omit<LoggedAnswer, 'text' | 'toolCalls'>> & { ending?: string };

/** Reads a logged answer: text, a message, or any vendor's whole response. Undefined where none was logged. */
export function answerFrom(output: unknown, { ending, ...known }: Known = {}): LoggedAnswer | undefined {
  if (output == null || output === '') return undefined;
  const layers: Fields[] = [];
  const turns = turnsIn(unpacked(output), layers);
  // An object that is no envelope is the answer itself, as structured output is.
  const messages: Message[] = turns ? messagesFrom(turns) : [{ role: 'assistant', content: asText(output) }];
  const reply = replyOf(messages);
  if (!reply || /^(\{\}|redacted-by-litellm)$|litellm_truncated/.test(reply.text)) return undefined;

  const sources = turns
    ? layers.flatMap((layer) => [
        layer,
        layer.object('response_metadata', 'generation_info', 'llm_output', 'incomplete_details'),
      ])
    : [];
  const first = <Value>(read: (source: Fields) => Value | undefined): Value | undefined =>
    sources.map(read).find((value) => value !== undefined);
  const reason = first((source) => source.text('finish_reason', 'stop_reason', 'reason')) ?? ending ?? '';
  return {
    ...known,
    ...reply,
    finishReason: reply.finishReason ?? ENDINGS.find(([pattern]) => pattern.test(reason))?.[1],
    model: first((source) => source.text('model', 'model_name', 'modelVersion')) ?? known.model,
    usage: first((source) => usageFrom(source.get('usage', 'usage_metadata', 'token_usage'))) ?? known.usage,
  };
}

/** The closing assistant turn of some messages. */
export function replyOf(messages: readonly Message[]): LoggedAnswer | undefined {
  const turn = messages.at(-1);
  if (turn?.role !== 'assistant') return undefined;
  const toolCalls = (turn.tool_calls ?? []).map(({ function: call }) => ({
    name: call.name,
    arguments: parseArguments(call.arguments),
  }));
  return turn.refusal ? { text: turn.refusal, toolCalls, finishReason: 'refusal' } : { text: textOf(turn), toolCalls };
}

/** Opens a response down to its messages, and collects the layers on the way. */
function turnsIn(value: unknown, layers: Fields[]): unknown[] | undefined {
  if (Array.isArray(value)) {
    if (value.length === 0) return undefined;
    // A list of assistant messages with their own endings is a list of choices.
    if (isObject(value[0]) && (value.length === 1 || 'finish_reason' in value[0])) {
      const only = turnsIn(value[0], layers);
      if (only) return only;
    }
    if (isConversation(value)) return value;
    const isParts = value.every((part) => isObject(part) && kindOf(new Fields(part)));
    return isParts ? [{ role: 'assistant', content: value }] : undefined;
  }
  if (!isObject(value)) return undefined;
  const layer = new Fields(value);
  if (isMessage(value)) {
    layers.push(messageFields(value).fields);
    return [value];
  }
  layers.push(layer);
  const [choice] = layer.list('choices', 'candidates', 'generations').flat();
  if (isObject(choice) && ('message' in choice || 'content' in choice || 'text' in choice)) {
    layers.push(new Fields(choice));
    const message = choice.message ?? choice.content;
    if (isMessage(message)) return turnsIn(message, layers);
    const { source } = messageFields(message).fields;
    return [{ content: choice.text, ...source, role: 'assistant' }];
  }
  if (layer.has('tool_calls') && layer.has('content')) return [{ ...value, role: 'assistant' }];
  const inner = layer.get('output', 'message', 'messages', 'content');
  return isMessage(inner) || isConversation(inner) || (isObject(inner) && 'choices' in inner)
    ? turnsIn(inner, layers)
    : undefined;
}
