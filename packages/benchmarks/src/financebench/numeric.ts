import { labelled } from '@daa/spec';

interface Figure {
  value: number;
  /** What a word or sign after the number multiplies it by, such as 1e6 or 0.01. */
  scale: number | undefined;
}

const PERCENT = 0.01;
const SCALES: Record<string, number> = {
  '%': PERCENT,
  percent: PERCENT,
  percentage: PERCENT,
  thousand: 1e3,
  k: 1e3,
  million: 1e6,
  m: 1e6,
  mm: 1e6,
  mn: 1e6,
  billion: 1e9,
  b: 1e9,
  bn: 1e9,
  trillion: 1e12,
};

/** Allows for the rounding of intermediate results. */
const RELATIVE_TOLERANCE = 0.002;
/** Only the end of a reply is searched for its conclusion. */
const CONCLUSION_CHARACTERS = 4000;

const BARE_NUMBER = /^-?\$?-?\d[\d,]*(?:\.(\d+))?(%?)$/;
const FIGURE =
  /(?<![\w.,])(?<sign>[-−–]|negative )?(?<currency>\$)?(?<innerSign>[-−])?(?<digits>\d+(?:,\d{3})*(?:\.\d+)?)(?: ?(?<unit>%|(?:percent(?:age)?|thousand|million|billion|trillion|mm|mn|bn|[kmb])(?=s?\b))|(?![\w]|[.,]\d))/gi;
/** Numbers that name or count something, and so answer nothing: years, dates, periods, forms and pages. */
const LABELS =
  /(?<![$\d.,])\b(?:19|20)\d\d\b(?![.,]\d| ?(?:%|million|billion))|\b(?:january|february|march|april|may|june|july|august|september|october|november|december|page|note|item) \d+|\b\d+[- ](?:year|month|decimal|[KQ]\b)/gi;

/** Whether the reference answer is a bare number, which needs no judge. */
export function isNumericAnswer(reference: string): boolean {
  return BARE_NUMBER.test(reference.trim());
}

function figuresIn(text: string): Figure[] {
  // Accounts put a negative amount in brackets after the currency sign.
  const plain = text.replace(LABELS, ' ').replace(/\$\(([\d,.]+)\)/g, '-$$$1');
  return [...plain.matchAll(FIGURE)].map(({ groups }) => ({
    value: Number(groups!.digits!.replaceAll(',', '')) * (groups!.sign || groups!.innerSign ? -1 : 1),
    scale: SCALES[groups!.unit?.toLowerCase() ?? ''],
  }));
}

/** The figures that a reply ends on: those of its marked answer, or else of the last sentence that has any. */
function concludingFigures(reply: string): Figure[] {
  const ending = reply.slice(-CONCLUSION_CHARACTERS);
  const sentences = [...ending.split(/\n|(?<=[.!?]) (?=[A-Z])/), labelled(ending, 'answer') ?? ''];
  // What comes before an equals sign is working.
  return (
    sentences.map((sentence) => figuresIn(sentence.split(/[=≈]/).at(-1)!)).findLast((found) => found.length > 0) ?? []
  );
}

/** Whether the reply states a figure at all. One that does not has declined to answer. */
export function statesFigure(reply: string): boolean {
  return concludingFigures(reply).length > 0;
}

/** Whether the reply's conclusion, in the unit asked for, rounds to the reference. */
export function scoreNumeric(question: string, reference: string, reply: string): boolean {
  const [, fraction = '', percentSign] = BARE_NUMBER.exec(reference.trim()) ?? [];
  const expected = Number(reference.replace(/[$,%]/g, ''));
  const askedUnit = /\b(thousand|million|billion)s\b/i.exec(question)?.[1]?.toLowerCase() ?? '';
  const unit = percentSign ? PERCENT : (SCALES[askedUnit] ?? 1);
  // Amounts of money are padded to two decimals, so their last zeros say nothing about precision.
  const decimals = (reference.includes('$') ? fraction.replace(/0+$/, '') : fraction).length;
  const tolerance = expected === 0 ? 0 : Math.max(0.5 * 10 ** -decimals, RELATIVE_TOLERANCE * Math.abs(expected));
  return concludingFigures(reply).some(({ value, scale }) => {
    // A figure with no unit is either in the unit asked for, or written out in full.
    const readings = scale === undefined ? [value, value / unit] : [(value * scale) / unit];
    return readings.some((reading) => Math.abs(reading - expected) <= tolerance);
  });
}
