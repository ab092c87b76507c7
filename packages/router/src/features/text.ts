import type { ModelRequest, Trace } from '@daa/spec';

/** Features read only the two ends of a long text, which bounds the time of a decision. */
const EXCERPT_END = 1500;
const STEM_LENGTH = 5;

export function excerpt(text: string): string {
  return text.length <= 2 * EXCERPT_END ? text : `${text.slice(0, EXCERPT_END)} ${text.slice(-EXCERPT_END)}`;
}

export function wordsIn(text: string): string[] {
  return text.match(/[\p{L}\p{N}]+/gu) ?? [];
}

export function numbersIn(text: string): string[] {
  return (text.match(/\d+(?:,\d{3})*(?:\.\d+)?/g) ?? []).map((number) => String(Number(number.replaceAll(',', ''))));
}

/** The share of `wanted` that is in `found`: all of it when nothing is wanted. */
export function shareFound(wanted: ReadonlySet<string>, found: ReadonlySet<string>): number {
  let hits = 0;
  for (const item of wanted) if (found.has(item)) hits++;
  return wanted.size === 0 ? 1 : hits / wanted.size;
}

/** FNV-1a. */
export function hashOf(text: string, start = 0, end = text.length): number {
  let hash = 0x811c9dc5;
  for (let index = start; index < end; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return (hash ^ (hash >>> 15)) >>> 0;
}

/** The task, in the forms that answers are compared with. */
export interface TaskText {
  /** In lower case. */
  text: string;
  words: Set<string>;
  numbers: Set<string>;
  /** For each tool on offer, how much of its name and description the task echoes. */
  toolFit: Map<string, number>;
  bestToolFit: number;
}

function stemsIn(text: string): Set<string> {
  const words = wordsIn(text.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2').toLowerCase());
  return new Set(words.filter((word) => word.length > 3).map((word) => word.slice(0, STEM_LENGTH)));
}

export function readTask({ tools = [] }: ModelRequest, trace: Trace): TaskText {
  const text = excerpt(trace.task).toLowerCase();
  const stems = tools.length > 0 ? stemsIn(text) : new Set<string>();
  const toolFit = new Map<string, number>();
  for (const { name, description = '' } of tools.map((tool) => tool.function)) {
    toolFit.set(name, (shareFound(stemsIn(name), stems) + shareFound(stemsIn(excerpt(description)), stems)) / 2);
  }
  const bestToolFit = [...toolFit.values()].reduce((best, fit) => Math.max(best, fit), 0);
  return { bestToolFit, text, words: new Set(wordsIn(text)), numbers: new Set(numbersIn(text)), toolFit };
}
