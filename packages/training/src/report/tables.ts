import { formatPercent, formatSequence, formatUsd, isolate } from '@daa/report';
import type { Estimate } from '@daa/stats';
import type { Dataset } from '@daa/router/fit';
import type { Behaviour, Route } from '../evaluate/behaviour.ts';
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
const MAX_ROUTES = 8;
const PER_THOUSAND = 'Per 1,000';

export function methodName(method: string): string {
  return METHOD_NAMES[method] ?? method;
}

/** A difference of fractions in signed percentage points. */
export function formatPoints(fraction: number): string {
  const digits = { minimumFractionDigits: 1, maximumFractionDigits: 1 };
  return Number.isFinite(fraction)
    ? (fraction * 100).toLocaleString('en-US', { signDisplay: 'exceptZero', ...digits })
    : 'n/a';
}

/** The same with its 95% interval. */
export function formatGap({ value, low, high }: Estimate): string {
  return `${formatPoints(value)} (${formatPoints(low)} to ${formatPoints(high)})`;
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
      `Answers without labels are graded by agreement with ${isolate(premium.model)}, so "accuracy" means agreeing with it.`,
    skipped > 0 && `Left out, as ${isolate(premium.model)} did not answer them: ${skipped} of the questions.`,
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
  return [['Method', 'Cost within 1 point', "DAA's cost less this", 'APGR'], rows];
}

/** Each entry beside the premium model. Columns that nothing was measured for are left out. */
export function summaryTable(
  heading: string,
  entries: readonly (Summary & Pick<Point, 'label'> & Partial<Point>)[],
  premium: Summary & { model: string },
): TextTable {
  const all: typeof entries = [{ label: `${isolate(premium.model)} alone`, ...premium }, ...entries];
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

/** The commonest sequences of calls, and one row for all the rest. */
export function routesTable({ routes }: Behaviour): TextTable {
  const rowOf = (label: string, part: readonly Route[]): string[] => {
    const share = part.reduce((sum, route) => sum + route.share, 0);
    const meanOf = (field: 'accuracy' | 'premiumAccuracy' | 'costUsd'): number =>
      part.reduce((sum, route) => sum + route.share * route[field], 0) / share;
    const fractions = [share, meanOf('accuracy'), meanOf('premiumAccuracy')];
    return [label, ...fractions.map((fraction) => formatPercent(fraction)), formatUsd(meanOf('costUsd') * 1000)];
  };
  const named = routes.length > MAX_ROUTES + 1 ? routes.slice(0, MAX_ROUTES) : routes;
  const rest = routes.slice(named.length);
  const rows = [
    ...named.map((route) => rowOf(formatSequence(route.called) || 'None', [route])),
    ...(rest.length > 0 ? [rowOf(`${rest.length} rarer sequences`, rest)] : []),
  ];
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
