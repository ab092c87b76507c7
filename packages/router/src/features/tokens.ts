import type { Answer, Reading } from '@daa/spec';
import { excerpt, hashOf, wordsIn, type TaskText } from './text.ts';

/** The size of the table that tokens are hashed into. */
export const TOKEN_SLOTS = 2 ** 14;

const KINDS = { word: 1, value: 2, ending: 3 };
const GOLDEN_RATIO = 0x9e3779b1;
const MAX_WORDS = 160;
const VALUE_LENGTH = 120;
const ENDING_LENGTH = 60;
const OPENING_LENGTH = 4;
const MAX_TASK_WORDS = 40;

/** Text with its words and numbers blanked out, which leaves its format. */
function shapeOf(text: string): string {
  return text
    .replace(/\p{Ll}+/gu, 'a')
    .replace(/\p{Lu}+/gu, 'A')
    .replace(/\d+/g, '0');
}

/**
 * Hashed clues for a sparse model: the words that end a reply, the format of its answer and of its ending, and the
 * task's words crossed with the form of the answer. They let training find the telltales of the user's own work.
 */
export function answerTokens({ text, toolCalls }: Answer, reading: Reading, task: TaskText): Uint16Array {
  const slots = new Set<number>();
  const add = (kind: number, hash: number): void => {
    slots.add((Math.imul(hash ^ kind, GOLDEN_RATIO) >>> 16) % TOKEN_SLOTS);
  };
  const addGrams = (kind: number, shape: string, length: number): void => {
    for (let end = length; end <= shape.length; end++) add(kind, hashOf(shape, end - length, end));
  };
  const value = reading.value.slice(0, VALUE_LENGTH);
  for (const word of wordsIn(`${excerpt(text)} ${value}`.toLowerCase()).slice(-MAX_WORDS))
    add(KINDS.word, hashOf(word));
  addGrams(KINDS.value, `^${shapeOf(value)}$`, 3);
  addGrams(KINDS.ending, shapeOf(text.slice(-ENDING_LENGTH)), 4);
  const opening = reading.kind === 'final' && task.toolFit.size === 0 ? shapeOf(value).slice(0, OPENING_LENGTH) : '';
  const form = hashOf(`${Math.min(toolCalls.length, 2)}${opening}`);
  for (const word of [...task.words].slice(0, MAX_TASK_WORDS)) add(form, hashOf(word));
  return Uint16Array.from(slots);
}

/** What the tokens add to the log-odds that an answer is right. */
export function tokenScore(weights: readonly number[], tokens: Uint16Array): number {
  if (weights.length === 0) return 0;
  let sum = 0;
  for (const token of tokens) sum += weights[token]!;
  return sum / Math.sqrt(tokens.length || 1);
}
