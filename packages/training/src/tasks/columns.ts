import { InputError } from '@daa/spec';
import { SETTING_NAMES } from '../import/shapes/settings.ts';
import { asText, keyOf, type Fields } from '../rows/fields.ts';
import type { Columns } from '../rows/table-rows.ts';
import { placeholdersIn } from './template.ts';

export interface Templates {
  /** A template for the user's message, such as `Classify: {{Ticket}}`. */
  prompt?: string;
  /** A template for the system message. */
  system?: string;
}

/** The names of each part of a task. An earlier group wins, and two names of one group are ambiguous. */
export const NAMES = {
  prompt: [['prompt'], ['question', 'input', 'instruction']],
  expected: [['expected'], ['answer', 'label'], ['expected_output', 'expected_answer', 'ground_truth', 'ideal']],
  system: [['system'], ['system_prompt', 'system_message', 'instructions']],
};
export const MESSAGE_NAMES = ['messages', 'conversations', 'conversation', 'contents', 'request'];
export const OUTPUT_NAMES = ['output', 'response', 'completion'];

const PART_NAMES = ['id', 'tags', 'tag', '__expected', ...NAMES.expected.flat(), ...OUTPUT_NAMES];
const HIDDEN = new Set([...PART_NAMES, 'prompt'].map(keyOf));

/** Whether a template in a cell may draw on a column. One that could would show the models the answer. */
export function isOpenColumn(key: string): boolean {
  return !HIDDEN.has(key);
}

const SHARED = new Set([...Object.entries(SETTING_NAMES).flat(2), ...NAMES.system.flat(), 'model', 'tags'].map(keyOf));

/** Whether a transcript's field holds for all of its steps, and not only for the last. */
export function isSharedColumn(key: string): boolean {
  return SHARED.has(key);
}

/** Whether a column says which row this is, or when it was asked. */
export function isIdentityColumn(key: string): boolean {
  return /^(id|conversation(id)?|sessionid|threadid|time(stamp)?)$/.test(key);
}

/** What a table's header is known by. The last few are the columns of logs. */
export function headerColumns({ prompt, system }: Templates): Columns {
  const wanted = placeholdersIn(`${prompt ?? ''} ${system ?? ''}`).flatMap((name) => [name, name.split('.')[0]!]);
  return {
    required: [
      ...(prompt ? wanted : []),
      ...NAMES.prompt.flat(),
      'messages',
      'inputs',
      '__expected',
      'trace_id',
      'call_type',
      'custom_id',
    ],
    known: [...wanted, ...PART_NAMES, ...NAMES.system.flat(), ...Object.keys(SETTING_NAMES), 'model'],
  };
}

/** The name that a row has for a part. */
export function nameOf(row: Fields, part: keyof typeof NAMES): string | undefined {
  for (const group of NAMES[part]) {
    const present = group.filter((name) => row.has(name));
    if (new Set(present.map((name) => asText(row.get(name)))).size > 1) {
      const advice = part === 'prompt' ? `, or join them with --prompt '{{${present.join('}} {{')}}}'` : '';
      throw new InputError(
        `either "${present.join('" or "')}" could be the column "${part}"; rename one to "${part}"${advice}`,
      );
    }
    if (present.length > 0) return present[0];
  }
  return undefined;
}
