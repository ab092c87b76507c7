const DECIMAL = /^([+-]?)(0|[1-9]\d*|(?=\.\d))(?:\.(\d+))?(?:[eE]([+-]?\d{1,2}))?$/;
const FRACTION = /^(-?\d{1,9})\/([1-9]\d{0,5})$/;
const MAX_NUMBER_LENGTH = 400;
const FRACTION_PLACES = 20;

/**
 * The one plain form of a decimal number times 10^scale. It works on digits, so nothing is rounded.
 * Undefined for anything else, including "007", which is an id.
 */
export function decimalOf(text: string, scale = 0): string | undefined {
  const match = text.length <= MAX_NUMBER_LENGTH && DECIMAL.exec(text);
  if (!match) return undefined;
  const [, sign, whole = '', fraction = '', exponent = '0'] = match;
  const point = whole.length + Number(exponent) + scale;
  const digits = '0'.repeat(Math.max(0, -point)) + (whole + fraction).padEnd(point, '0');
  const before = digits.slice(0, Math.max(0, point)).replace(/^0+/, '') || '0';
  const after = digits.slice(Math.max(0, point)).replace(/0+$/, '');
  const magnitude = after ? `${before}.${after}` : before;
  return sign === '-' && magnitude !== '0' ? `-${magnitude}` : magnitude;
}

/** A fraction in lowest terms becomes its decimal where that is exact. "6/8" may be a score or a date, so it stays. */
export function fractionOf(text: string): string | undefined {
  const match = FRACTION.exec(text);
  if (!match) return undefined;
  const [numerator, denominator] = [Number(match[1]), Number(match[2])];
  const scaled = BigInt(numerator) * 10n ** BigInt(FRACTION_PLACES);
  const isExact = scaled % BigInt(denominator) === 0n && commonDivisor(Math.abs(numerator), denominator) === 1;
  return isExact ? decimalOf(String(scaled / BigInt(denominator)), -FRACTION_PLACES) : text;
}

function commonDivisor(first: number, second: number): number {
  return second === 0 ? first : commonDivisor(second, first % second);
}
