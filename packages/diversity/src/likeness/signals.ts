import type { LikenessSignal } from '@daa/spec';
import { conclusionOf, markedAnswerIn, NUMBER } from '../final-answer.ts';
import { readAnswer } from '../read-text.ts';
import { cuesOf } from '../request-cues.ts';
import { wordsIn } from '../text.ts';
import { comparedCalls } from '../tool-calls.ts';
import { code, sourceOf, sql } from './code.ts';
import { containment, jaccard, tokenSet, type TokenSet } from './token-set.ts';

/** Past this length a reply is open prose, where shared words say nothing of who is right. */
const MAX_FACT_LENGTH = 800;
const MAX_FINAL_LENGTH = 2000;
const MAX_ARGUMENT_VALUES = 500;
const STEM_LENGTH = 5;
const FUNCTION_WORDS = new Set(
  `a also an and are as at be been by for from had has have he her his in is it its of on or s she that the their there
  they this to was were which who with`.split(/\s+/),
);

/** Whether two replies come to the same final answer, whatever their working, units and capitals. */
const finalAnswer: LikenessSignal<string> = {
  name: 'finalAnswer',
  prepare(read) {
    const { reading, request } = read;
    if (reading.kind === 'tool-calls' || reading.kind === 'empty') return undefined;
    const cues = cuesOf(request);
    const marked =
      markedAnswerIn(read, cues) ?? (reading.kind === 'final' && !sourceOf(read) ? reading.value : undefined);
    if (marked === undefined && (!cues.asksAmount || cues.asksWork || cues.literal)) return undefined;
    const answer = marked ?? conclusionOf(reading.value);
    if (answer.length > MAX_FINAL_LENGTH) return undefined;
    const numbers = cues.literal ? [] : (answer.match(NUMBER) ?? []);
    if (numbers.length === 1) return String(Number(numbers[0].replaceAll(',', '')));
    if (marked === undefined) return undefined;
    const { key } = readAnswer(marked, cues);
    return cues.literal ? key : key.toLowerCase().replace(/\s+/g, '');
  },
  compare: (first, second) => Number(first === second),
};

/** How far two short answers share the words that they add to the question. */
const newWords: LikenessSignal<TokenSet> = {
  name: 'newWords',
  prepare(answer) {
    const { kind, value } = answer.reading;
    if (kind === 'tool-calls' || value.length > MAX_FACT_LENGTH || sourceOf(answer)) return undefined;
    const asked = cuesOf(answer.request).words;
    const words = wordsIn(value.normalize('NFKD').replace(/[\u0300-\u036f]/g, ''));
    const added = words.filter((word) => !asked.has(word) && !FUNCTION_WORDS.has(word));
    // An answer that picks one of the question's own words adds none.
    return tokenSet(
      (added.length > 0 ? added : words).map((word) => (/\d/.test(word) ? word : word.slice(0, STEM_LENGTH))),
    );
  },
  compare: (first, second) => (containment(first, second) + jaccard(first, second)) / 2,
};

/** How far two sets of calls share their tools, arguments and the words in those, in any order. */
const toolArguments: LikenessSignal<TokenSet> = {
  name: 'toolArguments',
  prepare({ reading }) {
    const calls = comparedCalls(reading) ?? [];
    const queue = calls.map((call): [string, unknown] =>
      Array.isArray(call) ? [String(call[0]), call[1]] : ['', call],
    );
    // Each whole call counts too, so that swapping values between calls shows.
    const tokens = [...queue.map(([name]) => name), ...calls.map((call) => JSON.stringify(call).toLowerCase())];
    for (const [path, value] of queue) {
      if (typeof value !== 'object' || value === null) {
        const parts = typeof value === 'string' ? wordsIn(value.slice(0, MAX_FINAL_LENGTH)) : [JSON.stringify(value)];
        tokens.push(path, ...parts.map((part) => `${path}=${part}`));
        continue;
      }
      const members = Object.entries(value).slice(0, Math.max(0, MAX_ARGUMENT_VALUES - queue.length));
      queue.push(...members.map(([name, member]): [string, unknown] => [`${path}.${name}`, member]));
    }
    const seen = new Map<string, number>();
    // Numbered, so that a repeated call differs from a single one.
    return tokenSet(tokens.map((token) => `${seen.set(token, (seen.get(token) ?? 0) + 1).get(token)}${token}`));
  },
  compare: jaccard,
};

export const builtInSignals: readonly LikenessSignal[] = [finalAnswer, newWords, code, sql, toolArguments];
