import { canonicalJson, endOfBrackets, parseJson } from './json.ts';
import { quantityKey } from './quantity.ts';
import type { Cues } from './request-cues.ts';

const MAX_SHORT_ANSWER = 2000;
const TRUTH = /^(yes|no|true|false)[.!]?$/i;
const QUOTED = /^(?:'([^']*)'|"([^"]*)"|“([^”]*)”)$/;
const READS_AS_VALUE = /^(?:[+-]?[\d.]+|true|false|none|null|[[({].*[\])}])$/is;
const LITERAL_TOKEN = /'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|\s*[,:[\]{}()]\s*/g;
const PLAIN_WORDS = /^\p{L}[\p{Ll}\p{Lo}\p{M}'’-]*(?:,? [\p{L}\p{M}\d'’-]+)*[.!]?$/u;
const CHOICE = /^(?:(?:option|choice) )?\(?([A-J])(?:[).:]?|([).:]) (.+))$/i;
const MARKUP = [/^\*\*([^*]+)\*\*\.?$/, /^`([^`]+)`\.?$/, /^\$\$?([^$]+)\$\$?\.?$/, /^\\[([](.+)\\[)\]]\.?$/s];
const BOX = '\\boxed';

/** The canonical form of an answer. `isMarked` says that the model itself set it apart as its answer. */
export function answerKey(answer: string, cues: Cues, isMarked: boolean): string {
  if (answer.length > MAX_SHORT_ANSWER) return textKey(canonicalJson(parseJson(answer) ?? answer) ?? answer);
  const text = cues.literal ? answer : fromLatex(unwrap(answer.trim()));
  const truth = TRUTH.exec(text)?.[1];
  if (truth) return textKey(truth.toLowerCase());

  const quoted = QUOTED.exec(text)?.slice(1).join('');
  // The string '2' is not the number 2.
  if (quoted !== undefined && READS_AS_VALUE.test(quoted)) return textKey(`"${quoted}"`);
  if (quoted !== undefined) return textKey(cues.literal ? quoted : foldWords(quoted));
  if (/^[[({]/.test(text) && /[\])}]$/.test(text) && !CHOICE.test(text)) return textKey(collectionForm(text, cues));
  if (cues.literal) return textKey(text);

  const letter = choiceOf(text, cues);
  if (letter) return textKey(letter);
  return quantityKey(text, isMarked || cues.asksQuantity, cues) ?? textKey(foldWords(tidySpacing(text)));
}

export function textKey(text: string): string {
  return `text:${text}`;
}

function unwrap(text: string): string {
  const isBoxed = text.startsWith(`${BOX}{`) && endOfBrackets(text, BOX.length) === text.length;
  const inner = isBoxed ? text.slice(BOX.length + 1, -1) : MARKUP.map((markup) => markup.exec(text)?.[1]).find(Boolean);
  return inner === undefined ? text : unwrap(inner.trim());
}

function fromLatex(text: string): string {
  return text
    .normalize('NFC')
    .replaceAll('−', '-')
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
    const matching = [...options].filter(([, option]) => foldWords(option) === foldWords(text));
    return matching.length === 1 ? matching[0]![0] : undefined;
  }
  const option = options.get(letter.toUpperCase());
  if (label === undefined) return option === undefined ? letter : letter.toUpperCase();
  // "A. Smith" is a name unless the question offers Smith as option A.
  return mark && option !== undefined && foldWords(option) === foldWords(label) ? letter.toUpperCase() : undefined;
}

/** Evens out the spaces in lists and formulas. A lopsided one stays, since "1 -2" is two numbers. */
function tidySpacing(text: string): string {
  const lines = text.split('\n').map((line) => line.trimEnd());
  if (/['"`]/.test(text)) return lines.join('\n');
  return lines.map((line) => line.replace(/ (\*\*|->|[-+*/=^×→]) /g, '$1').replaceAll(', ', ',')).join('\n');
}

/** Forgives the capital and the full stop that make words a sentence. Other capitals may be a name or a symbol. */
function foldWords(text: string): string {
  const spaced = text.replace(/,(?! )/g, ', ');
  if (!PLAIN_WORDS.test(spaced)) return text;
  const words = spaced.replace(/[.!]$/, '');
  const isSymbol = /^\p{L}{1,2}$/u.test(words);
  return isSymbol ? words : words[0]!.toLowerCase() + words.slice(1);
}
