// A task file: one question a row. Chat transcripts in the fine-tuning format, promptfoo's tests, and home-made logs
// with an input and an output are read the same way.
import { InputError, type Message } from '@daa/spec';
import { messageSchema } from '@daa/spec/files';
import { tagsIn, type Call, type Exchange, type LogFormat, type LoggedAnswer } from '../import/log-format.ts';
import { answerFrom, replyOf } from '../import/shapes/answer.ts';
import { isConversation, messagesFrom, systemFrom } from '../import/shapes/request.ts';
import { settingsFrom } from '../import/shapes/settings.ts';
import { usageFrom } from '../import/shapes/usage.ts';
import { asText, Fields, isObject, keyOf, unpacked, type Json } from '../rows/fields.ts';
import { assertionsIn, expectationOf } from './assertions.ts';
import {
  isIdentityColumn,
  isOpenColumn,
  isSharedColumn,
  MESSAGE_NAMES,
  nameOf,
  OUTPUT_NAMES,
  type Templates,
} from './columns.ts';
import { placeholdersIn, Template } from './template.ts';

interface TaskOptions extends Templates {
  /** Read as a log: each assistant turn of a transcript is a step, and a column `output` is always an answer. */
  isLog: boolean;
}

export function taskFormat(options: TaskOptions): LogFormat {
  return {
    name: 'tasks',
    matches: () => true,
    open: () => ({
      *read(fields, { defaultId, value }): Generator<Call, void, undefined> {
        const bare = typeof value === 'string' ? { prompt: value } : isConversation(value) && { messages: value };
        if (!bare && !isObject(value)) throw new InputError('expected an object, such as {"prompt": "..."}');
        const given = bare ? new Fields(bare) : fields;
        const id = given.text('id') ?? defaultId;
        const named = isConversation(unpacked(given.get('conversation'))) ? undefined : given.text('conversation');
        const conversation = named ?? given.text('conversation_id', 'session_id', 'thread_id');
        const call = { kind: 'call', id, conversation, time: given.time('time', 'timestamp') } as const;
        const turns = options.isLog && !conversation && !given.has('expected') ? given.list('messages') : [];
        const answered = turns.flatMap((turn, index) => (isAnswer(turn) && index > 0 ? [index] : []));
        const earlier = answered.at(-1) === turns.length - 1 ? answered.slice(0, -1) : [];
        for (const [step, index] of earlier.entries()) {
          const row = { ...given.filter(isSharedColumn).source, messages: turns.slice(0, index + 1) };
          yield { ...call, id: `${id}/${step + 1}`, conversation: id, read: () => taskOf(row, options) };
        }
        yield {
          ...call,
          conversation: earlier.length > 0 ? id : conversation,
          read: () => taskOf(given.source, options),
        };
      },
    }),
  };
}

/** Fine-tuning files mark the turns that are only examples with a weight of 0. */
function isAnswer(turn: unknown): boolean {
  return isObject(turn) && asText(turn.role).trim().toLowerCase() === 'assistant' && turn.weight !== 0;
}

/** Tools keep a task's variables, or a request's body, in an object of their own. They count as columns. */
function flattened(source: Json): Fields {
  const { vars, inputs, input, request, ...rest } = source;
  const holders = Object.entries({ vars, inputs, input, request }).filter(([, value]) => value !== undefined);
  const isSpread = (name: string, value: unknown): boolean =>
    isObject(value) || (isObject(unpacked(value)) && (name !== 'input' || new Fields(value).has('messages')));
  const inner = holders.map(([name, value]) => (isSpread(name, value) ? new Fields(value).source : { [name]: value }));
  return new Fields(Object.assign({}, ...inner, rest));
}

function taskOf(source: Json, options: TaskOptions): Exchange {
  const columns = flattened(source);
  // A prompt that has been answered was sent as it stands, braces and all.
  const template = new Template(columns, columns.has('model') && columns.has(...OUTPUT_NAMES));
  const turns = [...systemOf(columns, template, options), ...turnsOf(columns, template, options)];
  // A column that is part of the prompt is not also a setting: `temperature` may be the weather.
  const row = columns.filter((key) => !template.used.has(key) || !isOpenColumn(key));

  const end = turns.findLastIndex(({ role }) => role !== 'assistant') + 1;
  const messages = turns.slice(0, end);
  if (!messages.some(({ role }) => role === 'user' || role === 'tool') && end < turns.length)
    throw new InputError('messages: has no question before its answer');
  const hasOutput =
    options.isLog ||
    row.has('model', 'completion') ||
    isObject(unpacked(columns.source.output ?? columns.source.response));
  const answer = answerOf(row, hasOutput ? row.get(...OUTPUT_NAMES) : undefined, replyOf(turns.slice(0, end + 1)));
  const { expected, others } = expectationOf(assertionsIn(row), columns);
  const task = {
    request: {
      ...settingsFrom([row]),
      ...(row.has('vendorFields') && { vendorFields: row.object('vendorFields').source }),
      messages,
    },
    answer,
    expected: labelOf(row) ?? expected,
    tags: tagsIn(row, 'tags', 'tag'),
  };
  return { ...task, unused: [...row.unread().filter((name) => !isIdentityColumn(keyOf(name))), ...others] };
}

function systemOf(row: Fields, template: Template, { system }: Templates): Message[] {
  const name = system === undefined ? nameOf(row, 'system') : undefined;
  const given = system === undefined ? name && row.get(name) : template.fillFlag('--system', system);
  if (!given) return [];
  return systemFrom(name && typeof given === 'string' ? template.fillCell(name, given, isOpenColumn) : given);
}

function turnsOf(row: Fields, template: Template, { prompt }: Templates): Message[] {
  const affixed = (text: string): Message[] => [
    { role: 'user', content: asText(row.get('__prefix')) + text + asText(row.get('__suffix')) },
  ];
  if (prompt !== undefined) {
    const text = template.fillFlag('--prompt', prompt);
    if (placeholdersIn(prompt).every((name) => row.get(name, name.split('.')[0]!) === undefined))
      throw new InputError('--prompt: its columns are empty');
    return affixed(text);
  }
  const listed = MESSAGE_NAMES.find((name) =>
    name === 'messages' ? row.get(name) !== undefined : isConversation(unpacked(row.source[name])),
  );
  if (listed && row.get('prompt') !== undefined) throw new InputError(`has both "prompt" and "${listed}"; keep one`);
  const name = listed ?? nameOf(row, 'prompt');
  if (name === undefined) {
    const names = Object.keys(row.source).slice(0, 20).join(', ');
    throw new InputError(
      `needs "prompt" or "messages", or a template such as --prompt '{{Column}}' (there are ${names})`,
    );
  }
  const given = row.get(name);
  if (listed || isConversation(unpacked(given))) return filled(conversationOf(name, unpacked(given)), row, template);
  if (asText(given).trim() === '') throw new InputError(`${name}: is empty`);
  const text = template.fillCell(name, asText(given), isOpenColumn);
  // All of a promptfoo test's variables belong in its prompt, which is in another file.
  const variables = row.has('__expected', '__expected1', 'assert')
    ? row.unread().filter((other) => /^(?!__|assert$|description$)/.test(other) && isOpenColumn(keyOf(other)))
    : [];
  if (name !== 'prompt' && variables.length > 0)
    throw new InputError(`these tests need their prompt, such as --prompt '{{${[...variables, name].join('}} {{')}}}'`);
  return affixed(text);
}

function conversationOf(name: string, given: unknown): Message[] {
  if (!Array.isArray(given) || given.length === 0) throw new InputError(`${name}: expected a list of messages`);
  const own = given.map((turn) => {
    const { weight, ...message } = isObject(turn) ? turn : {};
    return 'function_call' in message || 'additional_kwargs' in message || 'parts' in message
      ? undefined
      : messageSchema.safeParse(message).data;
  });
  return own.every((message) => message !== undefined) ? own : messagesFrom(given);
}

/** Messages often hold code, so only a column with no other use fills a placeholder in them. */
function filled(messages: Message[], row: Fields, template: Template): Message[] {
  const spare = row
    .unread()
    .map(keyOf)
    .filter((key) => isOpenColumn(key) && !isSharedColumn(key) && !isIdentityColumn(key));
  if (spare.length === 0) return messages;
  return messages.map((message) =>
    typeof message.content === 'string' && message.role !== 'assistant' && message.role !== 'tool'
      ? { ...message, content: template.fillKnown(message.content, (key) => spare.includes(key)) }
      : message,
  );
}

function answerOf(row: Fields, output: unknown, closing: LoggedAnswer | undefined): LoggedAnswer | undefined {
  if (output === undefined && !closing) return undefined;
  const known = {
    model: row.text('model'),
    usage:
      usageFrom(row.get('usage')) ??
      usageFrom({
        input: row.get('prompt_tokens', 'input_tokens'),
        output: row.get('completion_tokens', 'output_tokens'),
      }),
    costUsd: row.number('cost_usd', 'cost'),
    latencyMs: row.number('latency_ms'),
  };
  const answer = answerFrom(output, known) ?? (closing && { ...known, ...closing });
  // An empty closing turn is only a place for the answer.
  return answer?.text === '' && answer.toolCalls.length === 0 && output === undefined ? undefined : answer;
}

function labelOf(row: Fields): unknown {
  const name = nameOf(row, 'expected');
  // LangSmith's data sets keep the label under any name in `outputs`.
  const outputs = name === undefined && row.has('outputs') ? Object.values(row.object('outputs').source) : [];
  const label = name === undefined ? (outputs.length > 1 ? row.object('outputs').source : outputs[0]) : row.get(name);
  if (typeof label !== 'string') return label;
  return new Fields(label).has('toolCalls') ? unpacked(label) : label.normalize().trim();
}
