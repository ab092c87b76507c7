const MONTHS = 'january february march april may june july august september october november december'.split(' ');
const MONTH_FIRST = /^(?<month>\p{L}{3,9})\.? (?<day>\d\d?)(?:st|nd|rd|th)?,? (?<year>\d{4})\.?$/u;
const DAY_FIRST = /^(?<day>\d\d?)(?:st|nd|rd|th)? (?<month>\p{L}{3,9}),? (?<year>\d{4})\.?$/u;
const CLOCK = /^(1[0-2]|[1-9])(?::([0-5]\d))? ?([ap])\.?m\.?$/i;
const NOON = 12;

const twoDigits = (value: number | string): string => String(value).padStart(2, '0');

/** The ISO form of a date with a named month, or of a time with am or pm. `03/04/2025` is ambiguous, and has none. */
export function isoFormOf(text: string): string | undefined {
  const [, hour, minutes = '00', half] = CLOCK.exec(text) ?? [];
  if (hour) return `${twoDigits((Number(hour) % NOON) + (half!.toLowerCase() === 'p' ? NOON : 0))}:${minutes}`;
  const { day, month, year } = (MONTH_FIRST.exec(text) ?? DAY_FIRST.exec(text))?.groups ?? {};
  const index = month ? MONTHS.findIndex((name) => name.startsWith(month.toLowerCase())) : -1;
  return index < 0 ? undefined : `${year}-${twoDigits(index + 1)}-${twoDigits(day!)}`;
}
