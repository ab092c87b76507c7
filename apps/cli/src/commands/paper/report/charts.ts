import { plot, type Html } from '@daa/report';
import { HEADLINE } from '../claims.ts';
import type { Contender, PresetResults } from '../preset-experiments.ts';
import { CONTENDER_NAMES } from './wording.ts';

const SIZE = { width: 760, height: 340, marginRight: 48 };
const ERROR_CONTENDERS = ['economy', 'premium', 'random', 'daa', 'optimum'] as const;
const FRONTIER_BASELINES = ['economy', 'hybrid', 'premium', 'random', 'alwaysVerify'] as const;

export function learningChart({ learningCurves, main }: PresetResults): Promise<Html> {
  const points = Object.entries(learningCurves).flatMap(([name, curve]) =>
    curve.map((point) => ({ ...point, policy: CONTENDER_NAMES[name as Contender] })),
  );
  return plot((Plot) => ({
    ...SIZE,
    x: { label: 'Training steps' },
    y: { label: 'Reward of an episode' },
    marks: [
      Plot.ruleY([main.optimum.reward], { strokeDasharray: '4 4' }),
      Plot.text([main.optimum.reward], { y: Plot.identity, text: () => 'Optimum', frameAnchor: 'right', dy: -9 }),
      Plot.line(points, { x: 'steps', y: 'reward', stroke: 'policy' }),
    ],
  }));
}

export function errorChart({ errorByStep }: PresetResults): Promise<Html> {
  const points = ERROR_CONTENDERS.flatMap((name) =>
    errorByStep[name].map((error, index) => ({ step: index + 1, error, policy: CONTENDER_NAMES[name] })),
  ).filter(({ error }) => error > 0);
  return plot((Plot) => ({
    ...SIZE,
    x: { label: 'Step' },
    y: { label: 'Mean error (log scale)', type: 'log', ticks: [0.01, 0.1, 1, 10, 100], tickFormat: '~g' },
    marks: [Plot.line(points, { x: 'step', y: 'error', stroke: 'policy' })],
  }));
}

export function frontierChart({ frontier, sweep, main }: PresetResults): Promise<Html> {
  const baselines = FRONTIER_BASELINES.map((name) => ({ ...main[name], label: CONTENDER_NAMES[name] }));
  const points = [
    ...baselines.map((point) => ({ ...point, kind: 'Baselines' })),
    ...sweep.map(({ daa }) => ({ ...daa, kind: 'DAA at each cost weight' })),
    { ...HEADLINE, kind: "The paper's headline" },
  ];
  const position = { x: 'cost', y: 'accuracy' };
  return plot((Plot) => ({
    ...SIZE,
    x: { label: 'Cost of an episode (log scale)', type: 'log', tickFormat: '~g', insetLeft: 30 },
    y: { label: 'Accuracy (%)', percent: true, nice: true, insetTop: 20 },
    marks: [
      Plot.line(frontier, { ...position, strokeOpacity: 0.5 }),
      Plot.dot(points, { ...position, fill: 'kind', r: 4.5 }),
      Plot.text(baselines, { ...position, text: 'label', dy: -12 }),
    ],
  }));
}
