// Spans that follow OpenTelemetry's GenAI conventions, as OTLP JSON or as the SDKs print them.
// The AI SDK follows them but for the text, which it keeps under `ai.`.
import { asText, Fields, isObject, listOf, unpacked, type Json } from '../../rows/fields.ts';
import {
  elapsedMs,
  FAILED,
  NOT_A_MODEL_CALL,
  skip,
  type Entry,
  type Exchange,
  type LogFormat,
  type Scores,
} from '../log-format.ts';
import { answerFrom } from '../shapes/answer.ts';
import { requestFrom } from '../shapes/request.ts';
import { usageFrom } from '../shapes/usage.ts';

const MAX_DEPTH = 100;

export const openTelemetry: LogFormat = {
  name: 'OpenTelemetry',
  matches: (row) => row.has('resourceSpans') || (row.has('attributes') && row.has('spanId', 'context', 'traceId')),
  open: () => ({
    *read(row, { defaultId }) {
      if (!row.has('resourceSpans')) return yield entryOf(row, defaultId);
      for (const resource of row.list('resourceSpans'))
        for (const scope of new Fields(resource).list('scopeSpans'))
          for (const span of new Fields(scope).list('spans')) yield entryOf(new Fields(span), defaultId);
    },
  }),
};

function entryOf(span: Fields, defaultId: string): Entry {
  const attributes = attributesOf(span);
  const operation = attributes.text('gen_ai.operation.name', 'llm.request.type');
  const isChat = operation
    ? /^(chat|(text_)?completion|generate_content)$/i.test(operation)
    : attributes.has('gen_ai.request.model', 'gen_ai.input.messages');
  if (!isChat) return skip(NOT_A_MODEL_CALL);
  const status = span.object('status').text('code', 'status_code') ?? '';
  if (/^2$|error/i.test(status) || attributes.has('error.type')) return skip(FAILED);
  const ids = span.has('context') ? span.object('context') : span;
  const time = span.time('startTimeUnixNano', 'start_time');
  return {
    kind: 'call',
    id: ids.text('spanId', 'id') ?? defaultId,
    conversation: attributes.text('gen_ai.conversation.id', 'session.id') ?? ids.text('traceId'),
    time,
    read: () => exchangeOf(span, attributes, elapsedMs(time, span.time('endTimeUnixNano', 'end_time'))),
  };
}

function exchangeOf(span: Fields, own: Fields, latencyMs: number | undefined): Exchange {
  const events = span
    .list('events')
    .map((given) => new Fields(given))
    .map((event) => ({ name: event.text('name') ?? '', attributes: attributesOf(event) }));
  // The text may be in an event of the span.
  const attributes = new Fields(Object.assign({}, ...events.map((event) => event.attributes.source), own.source));
  const turns = events.flatMap(({ name, attributes: event }) => {
    const role = /^gen_ai\.(\w+)\.message$/.exec(name)?.[1];
    return role ? [{ role, ...event.source }] : [];
  });
  const choice = events.find(({ name }) => name === 'gen_ai.choice')?.attributes.get('message');
  const input =
    attributes.get('gen_ai.input.messages', 'gen_ai.prompt', 'ai.prompt.messages') ??
    numbered(attributes, 'gen_ai.prompt.') ??
    turns;
  const output =
    attributes.get('gen_ai.output.messages', 'gen_ai.completion', 'ai.response.toolCalls', 'ai.response.text') ??
    numbered(attributes, 'gen_ai.completion.')?.map((turn) => ({ role: 'assistant', content: null, ...turn })) ??
    choice;

  const counts = under(attributes, 'gen_ai.usage.');
  const usage = usageFrom({
    prompt_tokens: counts.get('input_tokens', 'prompt_tokens'),
    completion_tokens: counts.get('output_tokens', 'completion_tokens'),
    cached_tokens: counts.get('cache_read.input_tokens', 'cache_read_input_tokens'),
    cache_write_tokens: counts.get('cache_creation.input_tokens', 'cache_creation_input_tokens'),
  });
  const evaluations = events
    .filter(({ name }) => name === 'gen_ai.evaluation.result')
    .map((event) => under(event.attributes, 'gen_ai.evaluation.'));
  const scores: Scores = Object.fromEntries(
    evaluations.map((score) => [
      score.text('name') ?? '',
      score.number('score.value') ?? score.text('score.label') ?? '',
    ]),
  );
  const answer = answerFrom(output, {
    model: attributes.text('gen_ai.response.model', 'gen_ai.request.model'),
    ending: asText(attributes.list('gen_ai.response.finish_reasons')[0]),
    usage,
    costUsd: counts.number('cost'),
    latencyMs,
    scores,
  });
  const others = new Fields({
    system: attributes.get('gen_ai.system_instructions'),
    tools:
      attributes.get('gen_ai.tool.definitions', 'ai.prompt.tools') ?? numbered(attributes, 'llm.request.functions.'),
    response_format: attributes.get('gen_ai.output.type') === 'json' ? 'json' : undefined,
  });
  return { request: requestFrom(input, under(attributes, 'gen_ai.request.'), others), answer };
}

function under({ source }: Fields, prefix: string): Fields {
  const entries = Object.entries(source).filter(([name]) => name.startsWith(prefix));
  return new Fields(Object.fromEntries(entries.map(([name, value]) => [name.slice(prefix.length), value])));
}

/** Earlier instrumentation spreads a list over attributes such as `gen_ai.prompt.0.tool_calls.0.name`. */
function numbered(attributes: Fields, prefix: string): Json[] | undefined {
  const items = new Map<number, Json>();
  for (const [name, value] of Object.entries(under(attributes, prefix).source)) {
    const [, index, field] = /^(\d+)\.(.+)$/.exec(name) ?? [];
    if (field) items.set(Number(index), { ...items.get(Number(index)), [field]: value });
  }
  if (items.size === 0) return undefined;
  return [...items]
    .sort(([first], [second]) => first - second)
    .map(([, item]) => {
      const parts = unpacked(item.content);
      const isParts =
        Array.isArray(parts) && parts.every((part) => isObject(part) && /^(text|image_url)$/.test(asText(part.type)));
      return { ...item, ...(isParts && { content: parts }), tool_calls: numbered(new Fields(item), 'tool_calls.') };
    });
}

function attributesOf(holder: Fields): Fields {
  const given = unpacked(holder.get('attributes'));
  return new Fields(Array.isArray(given) ? pairsOf(given, 0) : given);
}

function pairsOf(pairs: readonly unknown[], depth: number): Json {
  return Object.fromEntries(pairs.filter(isObject).map(({ key, value }) => [asText(key), valueOf(value, depth)]));
}

/** OTLP wraps each value in an object that names its type. */
function valueOf(wrapped: unknown, depth: number): unknown {
  if (!isObject(wrapped) || depth > MAX_DEPTH) return wrapped;
  const [type = '', value] = Object.entries(wrapped)[0] ?? [];
  const values = listOf(isObject(value) && value.values);
  if (type.startsWith('array')) return values.map((item) => valueOf(item, depth + 1));
  return type.startsWith('kvlist') ? pairsOf(values, depth + 1) : type.startsWith('int') ? Number(value) : value;
}
