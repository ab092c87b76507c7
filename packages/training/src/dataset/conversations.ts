import { hash } from 'node:crypto';
import { isSystem, traceOf, type Question } from '@daa/spec';

export interface GroupedQuestion extends Pick<Question, 'messages' | 'tools' | 'conversation'> {
  /** A short right answer. Prompts that differ only in a date or an id are different questions where this differs. */
  answerKey?: string;
}

/** The steps of one conversation, each as the rows that are copies of it. Most hold one step with one row. */
export type Conversation = number[][];

export const FINGERPRINT_LENGTH = 8;

const MONTH = String.raw`(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?`;
const DAY = String.raw`\d{1,2}(?:st|nd|rd|th)?`;
const WEEKDAY = String.raw`(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? )?`;
const ID_LABEL = String.raw`(?:\b|_)(?:id|uid|no|nr|ref|request|session|trace|ticket|order|case|user|customer|run|nonce|seed|time|timestamp|ts)\b`;
/** Times and ids, in text that is in lower case with single spaces. */
const INCIDENTAL = new RegExp(
  [
    String.raw`\b${WEEKDAY}(?:\d{4}[-/.]\d{1,2}[-/.]\d{1,2}t?|\d{1,2}[-/.]\d{1,2}[-/.]\d{2,4}|${DAY} ${MONTH},? \d{4}|${MONTH} ${DAY}(?:,? \d{4}|\b))`,
    String.raw`\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m\b|z\b| ?[+-]\d\d:?\d\d)?`,
    String.raw`\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b|\b[\da-f]{16,}\b|\b1\d{9}(?:\d{3}|\.\d+)?\b`,
    String.raw`(?:${ID_LABEL}["']? ?[:=#.]? ?["']?|#)[\w-]{0,40}\d[\w-]*`,
    String.raw`(?:\b|_)id["']? ?[:=] ?["']?[\w-]+`,
    String.raw`\b[a-z]{2,12}[-_]\d[\w-]*|\b(?=\w{0,40}\d)(?=\w{0,40}[a-z])\w{6,}`,
  ].join('|'),
  'g',
);

interface Digest {
  exact: string;
  /** Without its times and ids. */
  masked: string;
  incidentals: string[];
}

const digest = (text: string): string => hash('sha1', text, 'base64');

function digestOf(text: string): Digest {
  const plain = text.toLowerCase().replace(/\s+/g, ' ').trim();
  const incidentals: string[] = [];
  const masked = plain.replace(INCIDENTAL, (found) => (incidentals.push(found), '#'));
  return { exact: digest(plain), masked: digest(masked), incidentals };
}

interface History {
  /** The prompt as it stood after each of its messages, without times and ids. */
  prefixes: string[];
  /** The same for copies of one question. */
  step: string;
}

function historiesOf(questions: readonly GroupedQuestion[]): History[] {
  const digests = new Map<string, Digest>();
  const steps = new Map<string, string>();
  return questions.map((question) => {
    const parts = partsOf(question).map((text) => digests.get(text) ?? digests.set(text, digestOf(text)).get(text)!);
    let prefix = '';
    const prefixes = parts.map(({ masked }) => (prefix = digest(prefix + masked))).slice(Math.min(1, parts.length - 1));
    const exact = digest(parts.map((part) => part.exact).join());
    // An answer that only repeats an id does not make its question a new one.
    const numbers = new Set(parts.flatMap(({ incidentals }) => incidentals.join(' ').match(/[\da-f]*\d\w*/g) ?? []));
    const answer = question.answerKey
      ?.toLowerCase()
      .replace(/[\da-f]*\d\w*/g, (number) => (numbers.has(number) && number.length > 2 ? '' : number));
    if (!steps.has(exact)) steps.set(exact, `${prefix}${answer ?? ''}`);
    return { prefixes, step: steps.get(exact)! };
  });
}

/** The system prompt with the tools, and then each other message. */
function partsOf(question: GroupedQuestion): string[] {
  const { context, steps } = traceOf(question);
  const turns = question.messages.filter((message) => !isSystem(message));
  const withImages = turns.map(({ content }, step) => {
    const images = (Array.isArray(content) ? content : []).flatMap((part) =>
      part.type === 'image_url' ? part.image_url.url : [],
    );
    // In letters alone, so that it is not taken for an id.
    return [steps[step], ...images.map((url) => [...digest(url).replace(/\W|\d/g, '')].join(' '))].join(' ');
  });
  return [context, ...withImages];
}

/** Lists of rows that follow each other: those that name one conversation, or where each prompt continues the last. */
function runsOf(questions: readonly GroupedQuestion[], histories: readonly History[]): number[][] {
  const named = Map.groupBy(questions.keys(), (row) => questions[row]!.conversation);
  const unnamed = named.get(undefined) ?? [];
  named.delete(undefined);
  const runs = [...named.values()];
  const open = new Map<string, number[][]>();
  for (const row of unnamed.sort(
    (first, second) => histories[first]!.prefixes.length - histories[second]!.prefixes.length,
  )) {
    const { prefixes } = histories[row]!;
    const continued = prefixes.slice(0, -1).findLast((prefix) => open.get(prefix)?.length);
    const run = continued === undefined ? runs[runs.push([]) - 1]! : open.get(continued)!.pop()!;
    run.push(row);
    const own = prefixes.at(-1)!;
    (open.get(own) ?? open.set(own, []).get(own)!).push(run);
  }
  return runs;
}

/**
 * Finds what counts as one piece of evidence. A row that continues another belongs to its conversation, and rows that
 * differ only in case, spacing, a time or an id are copies.
 */
export function groupQuestions(questions: readonly GroupedQuestion[]): {
  conversations: Conversation[];
  runs: number[][];
} {
  const histories = historiesOf(questions);
  const stepOf = (row: number): string => histories[row]!.step;
  const runs = runsOf(questions, histories);
  const continued = new Set(histories.flatMap(({ prefixes }) => prefixes.slice(0, -1)));
  const openings = new Set(histories.map(({ prefixes }) => prefixes.at(-1)!).filter((prefix) => continued.has(prefix)));
  const keyOf = (run: number[]): string =>
    questions[run[0]!]!.conversation === undefined
      ? (histories[run[0]!]!.prefixes.find((prefix) => openings.has(prefix)) ?? stepOf(run[0]!))
      : [...new Set(run.map(stepOf))].sort().join();
  const conversations = [...Map.groupBy(runs, keyOf).values()].map((copies) => [
    ...Map.groupBy(copies.flat(), stepOf).values(),
  ]);
  return { conversations, runs };
}

/** A short hash of a prompt, apart from case and spacing. */
export function fingerprintOf(question: GroupedQuestion): string {
  return digest(partsOf(question).join('\0').toLowerCase().replace(/\s+/g, ' ')).slice(0, FINGERPRINT_LENGTH);
}
