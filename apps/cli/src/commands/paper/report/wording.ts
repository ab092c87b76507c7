import { formatPercent } from '@daa/report';
import { HEADLINE } from '../claims.ts';
import type { Contender, Variant } from '../preset-experiments.ts';
import type { PaperResults } from '../results.ts';

export const CONTENDER_NAMES: Record<Contender, string> = {
  economy: 'Economy',
  premium: 'Premium',
  hybrid: 'Hybrid',
  random: 'Random',
  alwaysVerify: 'Always verify',
  daa: 'DAA',
  daaDeployable: 'DAA, deployable state',
  daaPaperSettings: "DAA, paper's PPO settings",
  optimum: 'Optimum',
};

export const VARIANT_NAMES: Record<Variant, string> = {
  full: 'Full DAA',
  noDiversity: 'No diversity',
  noRetry: 'No retry',
  noEncoder: 'No encoder',
  fixedCostWeight: 'Cost weight 1',
};

export const DOMAIN_NAMES = { plancraft: 'PlanCraft-like', finance: 'Finance' };

export function sizeNote({ size, seed, trainingSteps, episodes }: PaperResults): string {
  const count = (value: number): string => value.toLocaleString('en-US');
  return (
    (size === 'quick' ? 'This is a quick run, whose policies are barely trained. ' : '') +
    `All figures are simulated. Each policy trained once, for ${count(trainingSteps)} steps with seed ${seed}, and ` +
    `was tested on ${count(episodes)} held-out episodes. The 95% margins cover the episodes, not the training seed.`
  );
}

export function headlineVerdict({ headline: { daa } }: PaperResults): string {
  return (
    `In the tables preset, without seeing the true error, DAA reaches ${formatPercent(daa.accuracy)} at a cost of ` +
    `${daa.cost.toFixed(2)} (cost weight ${daa.costWeight}). That ${daa.passes ? 'passes' : 'does not pass'} the ` +
    `paper's headline of ${formatPercent(HEADLINE.accuracy)} at ${HEADLINE.cost}.`
  );
}
