// DAA's own recordings, so that one can be completed, and several can be joined or sampled.
import { requestOf, type Message } from '@daa/spec';
import { parseRecordedQuestion } from '@daa/spec/files';
import { isObject } from '../../rows/fields.ts';
import type { Exchange, LogFormat } from '../log-format.ts';

export const recording: LogFormat = {
  name: 'recording',
  matches: ({ source: { answers } }) =>
    isObject(answers) && Object.values(answers).every((answer) => answer === null || isObject(answer)),
  open() {
    // Lines share their messages as objects, and checking them must not undo that.
    const checked = new WeakMap<object, Message>();
    return {
      *read(row, { defaultId }) {
        const id = row.text('id') ?? defaultId;
        const read = (): Exchange => {
          const question = parseRecordedQuestion({ value: row.source, line: 0 }, 'request');
          const given = (row.source.messages ?? question.messages) as object[];
          const messages = given.map(
            (turn, index) => checked.get(turn) ?? checked.set(turn, question.messages[index]!).get(turn)!,
          );
          const { expected, tags, answers, gradedBy } = question;
          return { request: { ...requestOf(question), messages }, expected, tags, answers, gradedBy };
        };
        yield { kind: 'call', id, conversation: row.text('conversation'), time: row.time('time'), read };
      },
    };
  },
};
