import { formatPercent, plot, SERIES_COLOURS, type Chart } from '@daa/report';
import type { Behaviour } from '../evaluate/behaviour.ts';
import type { CrossValidation } from '../evaluate/cross-validate.ts';
import type { Score } from '../baselines/router.ts';
import { frontierOf, ONE_POINT } from '../evaluate/frontier.ts';
import { methodName } from './tables.ts';

/** In the order of the palette, which gives DAA its first colour and single models its grey. */
const CHARTED = ['daa', 'agreementCascade', 'promptRouter', 'paperTeam', 'singleModel', 'fixedLadder', 'retry'];
const LEAST_COST_SHARE = 0.001;
const MOST_COST_SHARE = 1.6;
const COST_MARGIN = 1.2;
const ACCURACY_MARGIN = 0.005;
const ACCURACY_SHOWN_BELOW = 0.07;
const MIX_STEPS = 24;
const NARROW_COST_TICKS = [0.01, 0.03, 0.1, 0.3, 1];
const COST_TICKS = [0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1];

/** Accuracy against cost: each method's out-of-fold points, and the mixes along their envelope. */
export function frontierChart({ methods, premium }: Pick<CrossValidation, 'methods' | 'premium'>): Promise<Chart> {
  const shown = CHARTED.filter((method) => method in methods);
  const place = (method: string) => (point: Score) => ({
    method: methodName(method),
    cost: Math.max(LEAST_COST_SHARE, point.costUsd / premium.costUsd || 0),
    accuracy: point.accuracy,
  });
  const dots = shown.toReversed().flatMap((method) => methods[method]!.points.map(place(method)));
  const lines = shown
    .toReversed()
    .flatMap((method) => mixesAlong(frontierOf(methods[method]!.points, premium)).map(place(method)));
  const top = Math.max(premium.accuracy, ...dots.map(({ accuracy }) => accuracy));
  const leastCost = Math.min(1, ...dots.map(({ cost }) => cost)) / COST_MARGIN;

  const reference = { cost: 1, accuracy: premium.accuracy };
  const position = { x: 'cost', y: 'accuracy', clip: true };
  const isDaa = ({ method }: { method: string }): boolean => method === methodName('daa');

  const ticksOn = (narrow: boolean): number[] =>
    (narrow ? NARROW_COST_TICKS : COST_TICKS).filter((tick) => tick >= leastCost);

  return plot((Plot, { narrow }) => ({
    x: {
      type: 'log',
      label: 'Cost, as a share of the premium model’s',
      domain: [leastCost, MOST_COST_SHARE],
      ticks: ticksOn(narrow),
    },
    y: {
      label: 'Accuracy',
      domain: [Math.max(0, premium.accuracy - ACCURACY_SHOWN_BELOW), top + ACCURACY_MARGIN],
      tickFormat: (share: number) => formatPercent(share),
    },
    color: { domain: shown.map(methodName), range: shown.map((method) => SERIES_COLOURS[CHARTED.indexOf(method)]) },
    marks: [
      Plot.axisX(ticksOn(narrow), { text: (share: number) => formatPercent(share, share < 0.01 ? 1 : 0) }),
      Plot.ruleY([premium.accuracy - ONE_POINT], { strokeDasharray: '4 4' }),
      Plot.text([premium.accuracy - ONE_POINT], {
        y: Plot.identity,
        text: () => 'within one point',
        frameAnchor: 'left',
        dx: 6,
        dy: -8,
      }),
      Plot.line(lines, {
        ...position,
        z: 'method',
        stroke: 'method',
        strokeWidth: (line: { method: string }) => (isDaa(line) ? 3 : 1.5),
      }),
      Plot.dot(dots, { ...position, fill: 'method', r: 3.5 }),
      Plot.dot([reference], { ...position, r: 7, strokeWidth: 2 }),
      Plot.text([reference], { ...position, clip: false, text: () => 'premium', dy: -15 }),
    ],
  }));
}

// A mix is a straight line in cost, which the logarithmic axis bends.
function mixesAlong(envelope: readonly Score[]): Score[] {
  return envelope.flatMap((from, index) => {
    const to = envelope[index + 1];
    if (!to) return [from];
    return Array.from({ length: MIX_STEPS }, (_, step) => ({
      costUsd: from.costUsd + ((to.costUsd - from.costUsd) * step) / MIX_STEPS,
      accuracy: from.accuracy + ((to.accuracy - from.accuracy) * step) / MIX_STEPS,
    }));
  });
}

/** The policy's bill by model, beside the premium model's alone. */
export function spendingChart({ spending }: Behaviour, premium: Score & { model: string }): Promise<Chart> {
  const bars = [{ bill: 'Premium', ...premium }, ...spending.map((part) => ({ bill: 'DAA', ...part }))];
  return plot((Plot, { narrow }) => ({
    ariaLabel: "The bill by model, beside the premium model's alone",
    height: 140,
    marginLeft: 70,
    x: { label: 'USD per 1,000 questions', ticks: narrow ? 4 : 8 },
    y: { label: null, grid: false },
    color: { type: 'categorical' },
    marks: [Plot.barX(bars, { y: 'bill', x: ({ costUsd }: { costUsd: number }) => costUsd * 1000, fill: 'model' })],
  }));
}
