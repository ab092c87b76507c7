import { isoFormOf } from './dates.ts';
import { canonicalJson, endOfBrackets, parseJson } from './json.ts';
import { quantityKey } from './quantity.ts';
import type { Cues } from './request-cues.ts';

const MAX_SHORT_ANSWER = 2000;
const TRUTH = /^(yes|no|true|false)[.!]?$/i;
const QUOTED = /^(?:'([^']*)'|"([^"]*)"|“([^”]*)”)$/;
const READS_AS_VALUE = /^(?:[+-]?[\d.]+|true|false|none|null|[[({].*[\])}])$/is;
const LITERAL_TOKEN = /'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|\s*[,:[\]{}()]\s*/g;
const FULL_STOP = /(?<=[\p{L}\p{M}\p{N})%])[.。।]$/u;
const BOLD = /(?<![\w*)])\*\*([^*\n]{1,200})\*\*(?![\w*(])/g;
const CHOICE = /^(?:(?:option|choice) )?\(?([A-J])(?:\)\.|[).:]?|([).:]) (.+))$/i;
const MARKUP = [/^\*\*([^*]+)\*\*\.?$/, /^`([^`]+)`\.?$/, /^\$\$?([^$]+)\$\$?\.?$/, /^\\[([](.+)\\[)\]]\.?$/s];
const BOX = '\\boxed';

/** The canonical form of an answer. It evens out how the answer is written, and drops none of what it says. */
export function answerKey(answer: string, cues: Cues): string {
  if (answer.length > MAX_SHORT_ANSWER) return textKey(canonicalJson(parseJson(answer) ?? answer) ?? answer);
  const text = cues.literal ? answer : plainText(unwrap(answer.trim()));
  const truth = TRUTH.exec(text)?.[1];
  if (truth) return textKey(truth.toLowerCase());

  const quoted = QUOTED.exec(text)?.slice(1).join('');
  // The string '2' is not the number 2.
  if (quoted !== undefined && READS_AS_VALUE.test(quoted)) return textKey(`"${quoted}"`);
  if (quoted !== undefined) return textKey(cues.literal ? quoted : wordsForm(quoted, cues));
  if (/^[[({]/.test(text) && /[\])}]$/.test(text) && !CHOICE.test(text)) return textKey(collectionForm(text, cues));
  if (cues.literal) return textKey(text);

  const letter = choiceOf(text, cues);
  const plain = letter ?? isoFormOf(text);
  if (plain) return textKey(plain);
  return (
    quantityKey(text, /\\[dt]?frac/.test(answer) ? { ...cues, asksAmount: true } : cues) ??
    textKey(wordsForm(tidySpacing(text), cues))
  );
}

export function textKey(text: string): string {
  return `text:${text}`;
}

function unwrap(text: string): string {
  const isBoxed = text.startsWith(`${BOX}{`) && endOfBrackets(text, BOX.length) === text.length;
  const inner = isBoxed ? text.slice(BOX.length + 1, -1) : MARKUP.map((markup) => markup.exec(text)?.[1]).find(Boolean);
  return inner === undefined ? text : unwrap(inner.trim());
}

function plainText(text: string): string {
  return text
    .normalize('NFC')
    .replace(/−|(?<=\d)–(?=\d)/g, '-')
    .replace(/[０-９٠-٩۰-۹]/g, (digit) => String(digit.charCodeAt(0) % 16))
    .replace(BOLD, '$1')
    .replace(/\\(?:text|textbf|mathrm)\{([^{}]*)\}/g, '$1')
    .replace(/(?<!\d ?)\\[dt]?frac\{(-?\w+)\}\{(\w+)\}(?!\w)/g, '$1/$2')
    .replace(/\\([$%])|\{(,)\}/g, '$1$2')
    .replace(/\\(?:left|right)(?=[()[\]])/g, '');
}

/** Lists, tuples and maps: spacing and the style of quotes count only inside strings. */
function collectionForm(text: string, { literal }: Cues): string {
  const compact = text.replace(LITERAL_TOKEN, (token) =>
    token.startsWith("'") ? `"${token.slice(1, -1).replace(/\\.|"/g, requote)}"` : token.trim(),
  );
  // In code, 1.0 is a float and 1 is not.
  const parsed = literal && /\d\.\d/.test(compact) ? undefined : parseJson(compact);
  return (parsed !== undefined && canonicalJson(parsed)) || compact;
}

function requote(piece: string): string {
  if (piece === '"') return '\\"';
  return piece === "\\'" ? "'" : piece;
}

function choiceOf(text: string, { options }: Cues): string | undefined {
  const [, letter, mark, label] = CHOICE.exec(text) ?? [];
  if (letter === undefined) {
    const matching = [...options].filter(([, option]) => isOption(text, option));
    return matching.length === 1 ? matching[0]![0] : undefined;
  }
  const option = options.get(letter.toUpperCase());
  if (label === undefined) return option === undefined ? letter : letter.toUpperCase();
  // "A. Smith" is a name unless the question offers Smith as option A.
  return mark && option !== undefined && isOption(label, option) ? letter.toUpperCase() : undefined;
}

function isOption(text: string, option: string): boolean {
  return sentenceCase(text.replace(FULL_STOP, '')) === sentenceCase(option.replace(FULL_STOP, ''));
}

/** One or two letters may be a symbol, such as Co. */
function sentenceCase(text: string): string {
  return text.length > 2 ? text[0]!.toLowerCase() + text.slice(1) : text;
}

/** Evens out the spaces in lists and formulas. A lopsided one stays, since "1 -2" is two numbers. */
function tidySpacing(text: string): string {
  const lines = text.split('\n').map((line) => line.trimEnd());
  if (/['"`]/.test(text) || /^\d+, \d+$/.test(text)) return lines.join('\n');
  const isFormula = !/\p{L}{2} /u.test(text);
  return lines
    .map((line) => line.replace(isFormula ? / (\*\*|->|[-+*/=^×→]) /g : / (->|→) /g, '$1').replaceAll(', ', ','))
    .join('\n');
}

/** Forgives a full stop. A capital may tell two identifiers apart, so it counts unless the question shows otherwise. */
function wordsForm(text: string, { task, asksName }: Cues): string {
  const words = text.replace(FULL_STOP, '');
  if (asksName && /^[\p{L}\p{M} ,'’-]+$/u.test(words))
    return words.replace(/\p{Lu}\p{Ll}{2,}|\p{Lu}{4,}/gu, (word) => word.toLowerCase());
  const lowered = sentenceCase(words);
  return lowered !== words && !task.includes(words) && task.includes(lowered) ? lowered : words;
}
