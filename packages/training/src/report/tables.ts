import { formatPercent, formatUsd } from '@daa/report';
import type { Estimate } from '@daa/stats';
import type { Dataset } from '@daa/router/fit';
import type { Behaviour } from '../evaluate/behaviour.ts';
import type { Point, Summary } from '../evaluate/compare.ts';
import type { CrossValidation } from '../evaluate/cross-validate.ts';

/** Headings and rows of text, which the terminal, the report and Markdown each lay out in their own way. */
export type TextTable = [head: string[], rows: string[][]];

const METHOD_NAMES: Record<string, string> = {
  daa: 'DAA',
  daaNoDivergence: 'DAA, no divergence',
  daaNoEncoder: 'DAA, no encoder',
  daaNoPpo: 'DAA, no PPO',
  daaNoVerify: 'DAA, no Verify',
  singleModel: 'Single models and mixes',
  agreementCascade: 'Agreement cascade',
  promptRouter: 'Prompt router',
  fixedLadder: 'Best fixed ladder',
  retry: 'Retrying one model',
  paperTeam: "Paper's team",
  oracle: 'Oracle (reads labels)',
};
const PER_THOUSAND = 'Per 1,000';

export function methodName(method: string): string {
  return METHOD_NAMES[method] ?? method;
}

/** A difference of fractions in signed percentage points, with its 95% interval. */
export function formatGap({ value, low, high }: Estimate): string {
  const signed = (fraction: number): string =>
    Number.isFinite(fraction)
      ? (fraction * 100).toLocaleString('en-US', {
          signDisplay: 'exceptZero',
          minimumFractionDigits: 1,
          maximumFractionDigits: 1,
        })
      : 'n/a';
  return `${signed(value)} (${signed(low)} to ${signed(high)})`;
}

/** What a reader must know about the data before trusting a figure. */
export function caveatsOf(result: {
  gradedBy: Dataset['gradedBy'];
  skipped: number;
  premium: { model: string };
  notes?: string[];
}): string[] {
  const { gradedBy, skipped, premium, notes = [] } = result;
  return [
    gradedBy === 'premium-agreement' &&
      `Answers without labels are graded by agreement with ${premium.model}, so "accuracy" means agreeing with it.`,
    skipped > 0 && `Left out, as ${premium.model} did not answer them: ${skipped} of the questions.`,
    ...notes,
  ].filter((caveat) => caveat !== false);
}

export function methodsTable({ methods }: Pick<CrossValidation, 'methods'>): TextTable {
  const rows = Object.entries(methods).map(([method, { costWithinOnePoint: cost, daaGap, apgr }]) => [
    methodName(method),
    `${formatPercent(cost.value)} (${formatPercent(cost.low, 0)} to ${formatPercent(cost.high, 0)})`,
    method === 'daa' ? '' : formatGap(daaGap),
    apgr?.toFixed(2) ?? 'n/a',
  ]);
  return [['Method', 'Cost within 1 point', 'DAA less this', 'APGR'], rows];
}

export function verdictOf({ methods, bestBaseline, premium }: CrossValidation): string {
  const { costWithinOnePoint, daaGap } = methods[bestBaseline]!;
  const own = methods.daa!.costWithinOnePoint;
  const standing =
    daaGap.high < 0 ? 'DAA is cheaper' : daaGap.low > 0 ? 'DAA is dearer' : 'the difference is within the noise';
  const payoff = own.high < 1 ? '' : ' These questions do not show that routing pays at this accuracy.';
  return (
    `DAA comes within one point of ${premium.model} at ${formatPercent(own.value)} of its cost. The best baseline ` +
    `(${methodName(bestBaseline).toLowerCase()}) needs ${formatPercent(costWithinOnePoint.value)}; ${standing}.${payoff}`
  );
}

/** Each entry beside the premium model. Columns that nothing was measured for are left out. */
export function summaryTable(
  heading: string,
  entries: readonly (Summary & Pick<Point, 'label'> & Partial<Point>)[],
  premium: Summary & { model: string },
): TextTable {
  const all: typeof entries = [{ label: `${premium.model} alone`, ...premium }, ...entries];
  const columns: [string, (entry: (typeof entries)[number]) => string | undefined][] = [
    [heading, ({ label }) => label],
    ['Accuracy', ({ accuracy }) => formatPercent(accuracy)],
    ['Points against premium', ({ accuracyGap }) => accuracyGap && formatGap(accuracyGap)],
    [PER_THOUSAND, ({ costUsd }) => formatUsd(costUsd * 1000)],
    ['Of premium cost', ({ costUsd }) => formatPercent(costUsd / premium.costUsd)],
    ['Latency', ({ latencyMs }) => (latencyMs === undefined ? undefined : `${Math.round(latencyMs)} ms`)],
  ];
  const measured = columns.filter(([, cell]) => all.some(cell));
  return [measured.map(([head]) => head), all.map((entry) => measured.map(([, cell]) => cell(entry) ?? ''))];
}

export function spendingTable({ spending }: Behaviour): TextTable {
  const total = spending.reduce((sum, { costUsd }) => sum + costUsd, 0);
  const rows = spending.map(({ model, calls, costUsd, chosen }) => [
    model,
    calls.toFixed(2),
    formatUsd(costUsd * 1000),
    formatPercent(costUsd / total, 0),
    formatPercent(chosen, 0),
  ]);
  return [['Model', 'Calls a question', PER_THOUSAND, 'Of the bill', 'Answers used'], rows];
}

export function routesTable({ routes }: Behaviour): TextTable {
  const rows = routes.map(({ called, share, accuracy, premiumAccuracy, costUsd }) => [
    called.join(' → '),
    ...[share, accuracy, premiumAccuracy].map((fraction) => formatPercent(fraction)),
    formatUsd(costUsd * 1000),
  ]);
  return [['Models asked', 'Questions', 'Accuracy', 'Premium there', PER_THOUSAND], rows];
}

export function tagsTable({ tags }: Behaviour): TextTable {
  const rows = tags.map(({ tag, questions, accuracy, costUsd, premium }) => [
    tag,
    String(questions),
    ...[accuracy, premium.accuracy, costUsd / premium.costUsd].map((fraction) => formatPercent(fraction)),
  ]);
  return [['Tag', 'Questions', 'Accuracy', 'Premium there', 'Of premium cost'], rows];
}
