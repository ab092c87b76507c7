// An agent sends its whole history at every step, so a plain recording repeats nearly all of its text.
// A line of version 2 names an earlier line for its opening messages and its tools, and holds only what is new.
import { hash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { readJsonLines, validate, writeJsonLines, type Line, type Sequence } from '@daa/io';
import { z } from 'zod';
import { InputError } from '../errors.ts';
import type { Question } from '../recording.ts';

/** Lines stay plain until this much text has been repeated, so that any script can read a small recording. */
const PLAIN_CHARACTERS = 10 * 2 ** 20;
const LEAST_SHARED_CHARACTERS = 2000;

const sharingLine = z.looseObject({
  version: z.literal(2, 'was written by a later release of DAA'),
  shared: z.object({ messagesOf: z.string().optional(), count: z.int().min(0), toolsOf: z.string().optional() }),
  newMessages: z.array(z.unknown()),
});

interface Print {
  digest: string;
  characters: number;
}

function printOf(value: unknown): Print {
  const text = JSON.stringify(value);
  return { digest: hash('sha256', text, 'base64'), characters: text.length };
}

/** Writes a recording as its questions come, whole or not at all. It remembers digests, and no text. */
export function writeRecording<Row extends Question>(path: string, questions: Sequence<Row>): Promise<void> {
  const prints = new WeakMap<object, Print>();
  const print = (part: object): Print => prints.get(part) ?? prints.set(part, printOf(part)).get(part)!;
  /** By digest of a run of opening messages, or of a list of tools: the first question that held it. */
  const holders = new Map<string, string>();
  let repeated = 0;

  function earlierHolder(digest: string, id: string): string | undefined {
    const holder = holders.get(digest);
    if (holder === undefined) holders.set(digest, id);
    return holder;
  }

  function lineOf(question: Row): object {
    const { id, messages, tools, ...rest } = question;
    const shared: z.output<typeof sharingLine>['shared'] = { count: 0 };
    let [opening, saved] = ['', 0];
    for (const message of messages) {
      opening = hash('sha256', opening + print(message).digest, 'base64');
      const holder = earlierHolder(opening, id);
      if (holder === undefined) continue;
      shared.messagesOf = holder;
      shared.count++;
      saved += print(message).characters;
    }
    const toolPrints = tools?.map(print) ?? [];
    if (toolPrints.length > 0) shared.toolsOf = earlierHolder(printOf(toolPrints).digest, id);
    if (shared.toolsOf !== undefined) for (const { characters } of toolPrints) saved += characters;

    if (saved < LEAST_SHARED_CHARACTERS || (repeated += saved) < PLAIN_CHARACTERS) return question;
    const newMessages = messages.slice(shared.count);
    return { id, version: 2, shared, newMessages, ...(shared.toolsOf === undefined && { tools }), ...rest };
  }

  async function* lines(): AsyncGenerator<object> {
    for await (const question of questions) yield lineOf(question);
  }
  return writeJsonLines(path, lines());
}

interface Row {
  id?: unknown;
  messages?: unknown;
  tools?: unknown;
}

/**
 * Streams the lines of a task file or a recording as plain ones. Equal messages and tools become one object, so
 * memory grows with the file's new text. It holds on to that text, so it is not for sampling from a huge log.
 */
export async function* readRows(path: string): AsyncGenerator<Line<unknown>> {
  const rows = new Map<unknown, Row>();
  const known = new Map<string, unknown>();
  let previous: Row = {};

  function unique(parts: unknown, likely: unknown): unknown {
    if (!Array.isArray(parts)) return parts;
    return parts.map((part: unknown, index): unknown => {
      // Comparing with the line before is much quicker than a digest.
      if (Array.isArray(likely) && isDeepStrictEqual(part, likely[index])) return likely[index];
      const { digest } = printOf(part);
      return known.get(digest) ?? known.set(digest, part).get(digest);
    });
  }

  function expanded(value: object, place: string): Row {
    const { version, shared, newMessages, ...rest } = validate(sharingLine, value, place);
    const partsOf = (id: string, field: 'messages' | 'tools', count = 0): unknown[] => {
      const parts = rows.get(id)?.[field];
      if (Array.isArray(parts) && parts.length >= count) return parts;
      throw new InputError(
        `${place}: shares the ${field} of the question ${JSON.stringify(id)}, which no earlier line holds. ` +
          'The lines of this recording cannot be removed or reordered.',
      );
    };
    const { messagesOf, count, toolsOf } = shared;
    const opening = messagesOf === undefined ? [] : partsOf(messagesOf, 'messages', count).slice(0, count);
    const tools = toolsOf === undefined ? rest.tools : partsOf(toolsOf, 'tools');
    return { ...rest, messages: [...opening, ...newMessages], ...(tools !== undefined && { tools }) };
  }

  for await (const { value, line } of readJsonLines(path, z.unknown())) {
    let row = value as Row;
    if (typeof value === 'object' && value !== null) {
      if ('newMessages' in value) row = expanded(value, `${path}, line ${line}`);
      else
        for (const field of ['messages', 'tools'] as const)
          if (row[field]) row[field] = unique(row[field], previous[field]);
      rows.set(row.id, (previous = { messages: row.messages, tools: row.tools }));
    }
    yield { value: row, line };
  }
}
