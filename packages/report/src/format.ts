/** A fraction as a percentage: 0.1234 is "12.3%". */
export function formatPercent(fraction: number, decimals = 1): string {
  return Number.isFinite(fraction) ? `${(fraction * 100).toFixed(decimals)}%` : 'n/a';
}

/** Cents for a dollar or more, and three significant digits below that. */
export function formatUsd(usd: number | undefined): string {
  if (usd === undefined) return 'unknown';
  const digits = Math.abs(usd) >= 1 || usd === 0 ? {} : { maximumSignificantDigits: 3, minimumSignificantDigits: 2 };
  return usd.toLocaleString('en-US', { style: 'currency', currency: 'USD', ...digits });
}

const RIGHT_TO_LEFT = /[\p{sc=Hebrew}\p{sc=Arabic}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}\p{sc=Adlam}\p{Bidi_Control}]/u;

/** A name that is safe inside a sentence: right-to-left text keeps its own order, and leaves its neighbours in theirs. */
export function isolate(text: string): string {
  return RIGHT_TO_LEFT.test(text) ? `\u2068${text}\u2069` : text;
}

/** Names in order, with arrows that point forwards in any script. */
export function formatSequence(names: readonly string[]): string {
  return names.map(isolate).join(' → ');
}
