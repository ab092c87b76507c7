// The rollouts in ~/.codex/sessions: items of the Responses API, between events that give the model and its usage.
import { InputError, type Message, type Usage } from '@daa/spec';
import { asText, Fields, isObject, type Json } from '../../rows/fields.ts';
import { elapsedMs, PARTIAL, type Call, type LogFormat, type LogReader } from '../log-format.ts';
import { replyOf } from '../shapes/answer.ts';
import { checkWhole, messagesFrom } from '../shapes/request.ts';
import { usageFrom } from '../shapes/usage.ts';

/** The items that a model wrote in a row, or one item that it was given. */
interface Turn {
  parent: Turn | undefined;
  items: Json[];
  endTime: number | undefined;
  translated?: Message[];
}

interface Step {
  turn: Turn;
  time: number | undefined;
  model: string | undefined;
  reasoningEffort: string | undefined;
  usage?: Usage;
}

export const codex: LogFormat = {
  name: 'Codex',
  ownsFile: true,
  matches: (row) =>
    row.has('payload') && /^(session_meta|turn_context|response_item|event_msg)$/.test(row.text('type') ?? ''),
  open: () => new Rollout(),
};

class Rollout implements LogReader {
  readonly #steps: Step[] = [];
  #session: string | undefined;
  #context = new Fields({});
  #instructions: Turn | undefined;
  #last: Turn | undefined;
  /** The history before each of the user's turns, to go back to. */
  readonly #turnStarts: (Turn | undefined)[] = [];

  read(row: Fields): [] {
    const [payload, time] = [row.object('payload'), row.time('timestamp')];
    const type = row.text('type') === 'event_msg' ? payload.text('type') : row.text('type');
    if (type === 'session_meta' && this.#session === undefined) {
      this.#session = payload.text('id');
      const text = payload.object('base_instructions').text('text') ?? payload.text('base_instructions');
      if (text) this.#add({ type: 'message', role: 'system', content: text }, time);
      this.#instructions = this.#last;
    } else if (type === 'turn_context') this.#context = payload;
    else if (type === 'response_item') this.#add(payload.source, time, true);
    else if (type === 'token_count') {
      // The count is repeated when only the rate limits have changed.
      const step = this.#steps.at(-1);
      if (step) step.usage ??= usageFrom(payload.object('info').get('last_token_usage'));
    } else if (type === 'compacted') {
      this.#last = this.#instructions;
      const summary = { type: 'message', role: 'user', content: payload.text('message') ?? '' };
      const history = payload.list('replacement_history').filter(isObject);
      for (const item of history.length > 0 ? history : [summary]) this.#add(item, time);
    } else if (type === 'thread_rolled_back') {
      const undone = this.#turnStarts.splice(-(payload.number('num_turns') || 1));
      if (undone.length > 0) this.#last = undone[0];
    }
    return [];
  }

  #add(given: Json, time: number | undefined, isNew = false): void {
    const item = portable(given);
    if (!item) return;
    const isReply = item.role === 'assistant' || /_call$/.test(asText(item.type));
    if (isNew && item.role === 'user') this.#turnStarts.push(this.#last);
    const open = this.#steps.at(-1);
    if (isReply && open && open.turn === this.#last) {
      open.turn.items.push(item);
      open.turn.endTime = time;
      return;
    }
    this.#last = { parent: this.#last, items: [item], endTime: time };
    const [model, reasoningEffort] = [this.#context.text('model'), this.#context.text('effort')];
    if (isReply && isNew) this.#steps.push({ turn: this.#last, time, model, reasoningEffort });
  }

  *end(): Generator<Call> {
    for (const [index, { turn, time, model, reasoningEffort, usage }] of this.#steps.entries()) {
      yield {
        kind: 'call',
        id: `${this.#session ?? 'codex'}/${index + 1}`,
        conversation: this.#session,
        time,
        read() {
          const turns: Turn[] = [];
          for (let earlier = turn.parent; earlier; earlier = earlier.parent) turns.push(earlier);
          const messages = turns.reverse().flatMap(translate);
          if (!messages.some(({ role }) => role === 'user')) throw new InputError(PARTIAL);
          checkWhole(messages);
          const latencyMs = elapsedMs(turn.parent?.endTime, turn.endTime);
          return {
            request: { messages, reasoningEffort },
            answer: { ...replyOf(translate(turn))!, model, usage, latencyMs },
          };
        },
      };
    }
  }
}

function translate(turn: Turn): Message[] {
  return (turn.translated ??= messagesFrom(turn.items));
}

/** An item as any model can read it. Encrypted reasoning, and the records of tools that OpenAI ran, are left out. */
function portable({
  type,
  role,
  content,
  name,
  namespace,
  call_id,
  arguments: text,
  input,
  output,
  action,
}: Json): Json | undefined {
  switch (type) {
    case 'message':
      return { type, role, content: Array.isArray(content) ? content.map(portablePart) : content };
    case 'function_call':
      return { type, name, namespace, call_id, arguments: text };
    case 'custom_tool_call':
      return { type, name, namespace, call_id, input };
    case 'local_shell_call':
      return { type: 'function_call', name: 'local_shell', call_id, arguments: asText(action) };
    case 'function_call_output':
    case 'custom_tool_call_output':
      return {
        type,
        call_id,
        output: Array.isArray(output)
          ? output.map(portablePart)
          : asText(isObject(output) ? (output.content ?? output) : output),
      };
    default:
      return undefined;
  }
}

function portablePart(part: unknown): unknown {
  return isObject(part) && part.type === 'input_image' ? { type: part.type, image_url: part.image_url } : part;
}
