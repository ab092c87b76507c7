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
