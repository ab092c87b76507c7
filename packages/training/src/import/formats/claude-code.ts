// The transcripts in ~/.claude/projects. Each row names its parent, so a session is a tree: a rewind starts a branch,
// a subagent has a tree of its own, and so has what follows a compaction.
import { InputError, type Message } from '@daa/spec';
import { Fields, isObject, type Json } from '../../rows/fields.ts';
import {
  elapsedMs,
  FAILED,
  skip,
  PARTIAL,
  type Call,
  type Entry,
  type LogFormat,
  type LogReader,
} from '../log-format.ts';
import { answerFrom } from '../shapes/answer.ts';
import { checkWhole, messagesFrom } from '../shapes/request.ts';

/** A user's row, or all the rows of one reply, which has a row for each of its blocks. */
interface Turn {
  parent: Turn | undefined;
  row: Fields;
  message: Json & { content: unknown[] };
  endTime: number | undefined;
  translated?: Message[];
}

const SENT_BLOCKS = /^(text|image|document|tool_use|tool_result)$/;

export const claudeCode: LogFormat = {
  name: 'Claude Code',
  ownsFile: true,
  matches: (row) =>
    row.has('parentUuid', 'leafUuid', 'isSnapshotUpdate') ||
    ('sessionId' in row.source && row.has('type') && !row.has('input', 'prompt', 'question', 'messages')),
  open: () => new Session(),
};

class Session implements LogReader {
  /** By the id of each row. A row that is no turn stands for the turn before it. */
  readonly #turns = new Map<string, Turn | undefined>();
  readonly #replies = new Map<string, Turn>();
  /** The results of calls made at once are on branches of their own, so they are found by their call. */
  readonly #results = new Map<unknown, Turn>();
  #last: Turn | undefined;

  *read(row: Fields): Generator<Entry, void, undefined> {
    const [type, uuid] = [row.text('type'), row.text('uuid')];
    if (uuid === undefined && !row.has('message')) return;
    const parent = this.#parentOf(row);
    const { source } = row.object('message');
    const failed = row.flag('isApiErrorMessage') || source.model === '<synthetic>';
    if (failed) yield skip(FAILED);
    const turn = failed || (type !== 'user' && type !== 'assistant') ? parent : this.#add(row, source, parent);
    this.#turns.set(uuid ?? '', (this.#last = turn));
  }

  #parentOf(row: Fields): Turn | undefined {
    const id = row.text('parentUuid');
    if (id !== undefined) return this.#turns.get(id);
    const startsAnew =
      row.flag('isSidechain') || row.flag('isCompactSummary') || row.get('subtype') === 'compact_boundary';
    return startsAnew || row.get('sessionId') !== this.#last?.row.get('sessionId') ? undefined : this.#last;
  }

  #add(row: Fields, source: Json, parent: Turn | undefined): Turn {
    const given = Array.isArray(source.content) ? source.content : [{ type: 'text', text: source.content }];
    const content = given.filter((block) => isObject(block) && SENT_BLOCKS.test(String(block.type))) as Json[];
    const turn: Turn = {
      parent,
      row,
      message: { ...source, role: row.text('type'), content },
      endTime: row.time('timestamp'),
    };
    if (turn.message.role === 'user') {
      for (const block of content)
        if (block.type === 'tool_result')
          this.#results.set(block.tool_use_id, { ...turn, message: { role: 'user', content: [block] } });
      turn.message.content = content.filter((block) => block.type !== 'tool_result');
      return turn;
    }
    const id = row.object('message').text('id') ?? row.text('uuid') ?? `step-${this.#replies.size + 1}`;
    const earlier = this.#replies.get(id);
    if (!earlier) this.#replies.set(id, turn);
    // Only a reply's last row has its whole usage.
    else if (!this.#turns.has(row.text('uuid') ?? ''))
      Object.assign(earlier, {
        endTime: turn.endTime,
        message: { ...turn.message, content: [...earlier.message.content, ...content] },
      });
    return earlier ?? turn;
  }

  *end(): Generator<Call, void, undefined> {
    for (const [id, turn] of this.#replies) {
      const { row, parent, message, endTime } = turn;
      const agent = row.flag('isSidechain') ? `/${row.text('agentId') ?? rootOf(turn).row.text('uuid')}` : '';
      yield {
        kind: 'call',
        id,
        conversation: `${row.text('sessionId')}${agent}`,
        time: row.time('timestamp'),
        read: () => {
          const messages = this.#historyOf(parent);
          if (messages[0]?.role !== 'user' || messages.at(-1)!.role === 'assistant') throw new InputError(PARTIAL);
          checkWhole(messages);
          const answer =
            message.content.length > 0
              ? answerFrom(message, { latencyMs: elapsedMs(parent?.endTime, endTime) })
              : undefined;
          if (!answer) throw new InputError('the reply was interrupted');
          return { request: { messages }, answer };
        },
      };
    }
  }

  #historyOf(last: Turn | undefined): Message[] {
    const turns: Turn[] = [];
    for (let turn = last; turn; turn = turn.parent) turns.push(turn);
    return turns.reverse().flatMap((turn) => (turn.translated ??= this.#translate(turn)));
  }

  #translate({ message }: Turn): Message[] {
    const blocks = message.content as Json[];
    // A call that the user interrupted has no result, and no API takes a call without one.
    const content = blocks.filter((block) => block.type !== 'tool_use' || this.#results.has(block.id));
    const results = content.flatMap((block) =>
      block.type === 'tool_use' ? this.#results.get(block.id)!.message.content : [],
    );
    return messagesFrom([
      ...(content.length > 0 ? [{ role: message.role, content }] : []),
      ...(results.length > 0 ? [{ role: 'user', content: results }] : []),
    ]);
  }
}

function rootOf(turn: Turn): Turn {
  let root = turn;
  while (root.parent) root = root.parent;
  return root;
}
