import type { ModelRequest, RecordedQuestion, RecordedSample, Usage } from '@daa/spec';
import type { Fields } from '../rows/fields.ts';
import type { Row } from '../rows/row.ts';

export type Scores = NonNullable<RecordedSample['scores']>;

export interface LoggedAnswer extends Pick<RecordedSample, 'finishReason' | 'latencyMs' | 'correct' | 'scores'> {
  text: string;
  toolCalls: NonNullable<RecordedSample['toolCalls']>;
  /** As the log names it. */
  model?: string;
  /** Another name that the log has for the model, such as a proxy's. */
  alias?: string;
  usage?: Usage;
  costUsd?: number;
}

export interface Exchange extends Partial<Pick<RecordedQuestion, 'expected' | 'tags' | 'answers' | 'gradedBy'>> {
  request: ModelRequest;
  answer?: LoggedAnswer;
  /** The row's fields that have no meaning here. */
  unused?: string[];
}

/** One request to a model. */
export interface Call {
  kind: 'call';
  id: string;
  conversation?: string;
  /** Another id by which details may find it. */
  trace?: string;
  /** Milliseconds since 1970. */
  time?: number;
  /** Set for the input and output of a whole application, which are used only if no model's call is logged. */
  isOuter?: boolean;
  /** Set where details would not know which of two calls with this id they mean. */
  needsUniqueId?: boolean;
  /** Does the costly part of the reading, for the calls that a sample keeps. It throws for a call that is of no use. */
  read: () => Exchange;
}

/** What one row says of a call in another, which may be in another file. */
export interface Detail {
  kind: 'detail';
  /** The id of a call, or of its trace. */
  of: string;
  read(): { answer?: LoggedAnswer; scores?: Scores; conversation?: string; tags?: string[] };
}

export interface Skip {
  kind: 'skip';
  reason: string;
}

export type Entry = Call | Detail | Skip;

export interface LogReader {
  read(fields: Fields, row: Row): Iterable<Entry, void, undefined>;
  /** What is left once the file has ended. */
  end?(): Iterable<Entry>;
}

export interface LogFormat {
  name: string;
  /** Set where a file is one session, whose later rows are all of this format. */
  ownsFile?: boolean;
  matches(fields: Fields): boolean;
  /** Starts on a file. */
  open(): LogReader;
}

export function skip(reason: string): Skip {
  return { kind: 'skip', reason };
}

export const FAILED = 'the call failed';
export const PARTIAL = 'the log holds only part of the conversation';
export const NOT_A_MODEL_CALL = 'is not a call to a chat model';

export function elapsedMs(start: number | undefined, end: number | undefined): number | undefined {
  return start !== undefined && end !== undefined && end >= start ? end - start : undefined;
}

/** Tags come as a list, as JSON text, or as words between separators. */
export function tagsIn(fields: Fields, ...names: string[]): string[] | undefined {
  const list = fields.list(...names);
  const text = fields.text(...names)?.replace(/^\[|\]$|'/g, (sign, _at, all: string) => (all[0] === '[' ? '' : sign));
  const given = list.length > 0 ? list.map(String) : (text?.split(/[,;|]/) ?? []);
  const tags = given.map((tag) => tag.normalize().trim()).filter(Boolean);
  return tags.length > 0 ? tags : undefined;
}
