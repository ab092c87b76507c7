import { decimalOf, fractionOf } from './numbers.ts';
import type { Cues } from './request-cues.ts';
import { unitWords } from './units.ts';

const PREFIX = 'quantity:';
const MAX_LENGTH = 240;
const SCALES = new Map([
  ['thousand', 3],
  ['million', 6],
  ['billion', 9],
  ['trillion', 12],
]);
const NUMBER_WORDS = `zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
  sixteen seventeen eighteen nineteen twenty`.split(/\s+/);

const QUANTITY = new RegExp(
  String.raw`^(?<sign>-?)(?<currency>US\$|USD|EUR|GBP|[$€£¥₹])? ?` +
    String.raw`(?<digits>-?(?:\d+/\d+|[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?|\d*\.?\d+))` +
    String.raw`(?: (?<scale>${[...SCALES.keys()].join('|')})\b)?(?<tail>[\p{L} %°¢²³/$€£]*)\.?$`,
  'u',
);
/** In much of the world this is a whole number, so its zeros stay. */
const MAY_BE_GROUPED = /^-?[1-9]\d{0,2}\.\d{3}$/;

const MONEY_SCALES: Record<string, string> = {
  k: 'thousand',
  K: 'thousand',
  M: 'million',
  B: 'billion',
  bn: 'billion',
};

/** Rewrites the forms of a number that have only one reading, given the question. */
function inPlainDigits(text: string, { asksAmount, isEnglish }: Cues): string {
  if (!isEnglish) return text.replace(/^(-?\d+),(\d\d?)(?![\d,.])/, '$1.$2');
  const scaled = text.replace(/(?<=^-?[$€£][\d.]+)(?:[kKMB]|bn)\b/, (scale) => ` ${MONEY_SCALES[scale]}`);
  if (!asksAmount) return scaled;
  if (/^-?[\d.]+e[+-]?\d+$/i.test(text)) return decimalOf(text) ?? text;
  return /^[1-9]\d{0,2}(?:\s\d{3})*\s0\d\d$/.test(text) ? text.replace(/\s/g, '') : scaled;
}

/** The key of an answer that is one amount, such as "1,200", "$5.50" or "3 hours". Every word beside it is kept. */
export function quantityKey(text: string, cues: Cues): string | undefined {
  const { asksAmount, impliedUnits, isEnglish } = cues;
  if (text.length > MAX_LENGTH) return undefined;
  const spelled = isEnglish ? NUMBER_WORDS.indexOf(text.toLowerCase().replace(/\.$/, '')) : -1;
  const parts = QUANTITY.exec(spelled >= 0 ? String(spelled) : inPlainDigits(text, cues))?.groups;
  if (!parts) return undefined;
  const { sign = '', currency = '', digits = '', scale = '', tail = '' } = parts;
  if (!isEnglish && (digits.includes(',') || scale)) return undefined;

  const written = sign + digits.replaceAll(',', '');
  const isAmount = (asksAmount || currency + scale + tail !== '') && (scale !== '' || !MAY_BE_GROUPED.test(digits));
  const plain = decimalOf(written, SCALES.get(scale)) ?? (scale || !asksAmount ? undefined : fractionOf(written));
  if (plain === undefined || (plain.includes('/') && currency + tail === '')) return undefined;
  const amount = isAmount ? plain : written.replace(/^(-?)\./, '$10.');
  const words = unitWords(tail);
  // "$5m" is not five metres' worth, and "$5 dollars" says its currency twice.
  const unit = [
    ...unitWords(currency).filter((symbol) => symbol !== words[0]),
    ...(currency && /^\S/.test(tail) ? [tail] : words),
  ].join(' ');
  // Beside 0.5%, a bare 0.5 may be a half.
  const isImplied = impliedUnits.includes(unit) && !(unit === '%' && Math.abs(Number(amount)) <= 1);
  return `${PREFIX}${amount}|${isImplied ? '' : unit}`;
}
