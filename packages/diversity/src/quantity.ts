import type { Agreement } from '@daa/spec';
import { decimalOf, fractionOf } from './numbers.ts';
import type { Cues } from './request-cues.ts';
import { isKnownUnit, unitWords } from './units.ts';
import { NEGATION, NUMBER_WORDS, QUALIFIER } from './words.ts';

const PREFIX = 'quantity:';
const MAX_LENGTH = 240;
const SCALES = new Map([
  ['thousand', 3],
  ['million', 6],
  ['billion', 9],
  ['trillion', 12],
]);

const WORDS = String.raw`[\p{L}'’ ,-]`;
const STATEMENT = new RegExp(
  String.raw`^(?<lead>${WORDS}*?[\p{L},:] )??(?<sign>[+-]?)(?<currency>US\$|(?:[A-Z]{3} ?)?[$€£¥₹]|[A-Z]{3}(?= ))? ?` +
    String.raw`(?<digits>-?(?:\d+/\d+|[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?|\d*\.?\d+(?:e[+-]?\d+)?))` +
    String.raw`(?: (?<scale>${[...SCALES.keys()].join('|')}))?(?<tail>(?:${WORDS}|[%°¢²³/])*)[.!]?$`,
  'u',
);
/** Elsewhere "1.200" is twelve hundred, and "1,200" is one and a fifth. */
const LOCAL_SEPARATOR = /[.,]\d{3}$/;
const FILLER = /^(?:the|a|an|so|thus|therefore|hence|finally)$/i;

/**
 * The key of an answer that states one amount: "1,200", "$5.50", "3 hours", or "Ann has 3 hours left" where
 * `allowSentence` is set. It keeps the unit and the wording, so that only their absence is forgiven.
 */
export function quantityKey(text: string, allowSentence: boolean, { isEnglish }: Cues): string | undefined {
  if (text.length > MAX_LENGTH) return undefined;
  const spelled = NUMBER_WORDS.indexOf(text.toLowerCase().replace(/\.$/, ''));
  const parts = STATEMENT.exec(spelled >= 0 ? String(spelled) : text)?.groups;
  if (!parts) return undefined;
  const { lead = '', sign = '', currency = '', digits = '', scale = '', tail = '' } = parts;
  if (lead && !allowSentence) return undefined;
  const wording = `${lead} ${currency} ${tail}`;
  if (NEGATION.test(wording) || QUALIFIER.test(wording)) return undefined;

  const written = sign + digits.replaceAll(',', '');
  const amount = decimalOf(written, SCALES.get(scale)) ?? (scale ? undefined : fractionOf(written));
  const unit = unitWords(tail.replaceAll(',', ' '));
  // "2x", "3i" and "5k" are not amounts of x, i and k.
  const isSymbol = unit.length > 0 && (!tail.startsWith(' ') || unit[0]!.length === 1);
  if (amount === undefined || (isSymbol && !isKnownUnit(unit[0]!))) return undefined;
  // In another language, any word may be a negation or a scale.
  if (!isEnglish && (lead || LOCAL_SEPARATOR.test(digits) || !unit.every(isKnownUnit))) return undefined;

  const units = new Set([...unitWords(currency), ...unit].filter((word) => !FILLER.test(word)));
  const subject = (lead.match(/[^ ,:]+/g) ?? []).filter((word) => !FILLER.test(word));
  return PREFIX + [amount, [...units].join(' '), subject.join(' ').toLowerCase()].join('|');
}

/** Compares two unequal keys. Undefined unless both are quantities. */
export function compareQuantities(firstKey: string, secondKey: string): Agreement | undefined {
  if (!firstKey.startsWith(PREFIX) || !secondKey.startsWith(PREFIX)) return undefined;
  const [amount, unit = '', subject] = firstKey.split('|');
  const [otherAmount, otherUnit = '', otherSubject] = secondKey.split('|');
  if (amount !== otherAmount) return 'different';
  if (subject && otherSubject) return 'unknown';
  // The words before a number may be its unit, as in "April 5" beside "5 March".
  if ((subject && !unit && otherUnit) || (otherSubject && !otherUnit && unit)) return 'unknown';
  return unit === otherUnit || !unit || !otherUnit ? 'same' : 'different';
}
