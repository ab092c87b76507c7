import { formatPercent, html, table, type Content, type Html } from '@daa/report';
import type { ErrorGrowth } from '@daa/sim';
import { SUMMARY_HEAD, summaryCells } from '../../sim/summary-table.ts';
import {
  ABLATION_CLAIMS,
  CORRELATION_CLAIM,
  MAIN_CLAIMS,
  STRATUM_CLAIMS,
  SWEEP_CLAIMS,
  T_CLAIMS,
  TRANSFER_CLAIMS,
  type Claim,
} from '../claims.ts';
import type { Contender, PresetResults } from '../preset-experiments.ts';
import { CONTENDER_NAMES, DOMAIN_NAMES, VARIANT_NAMES } from './wording.ts';

const SMALLEST_P = 1e-4;

/** Our figure, with the paper's beneath it where it gives one. */
function beside(ours: string, claimed: string | number | undefined): Content {
  return claimed === undefined ? ours : html`${ours}<div class="note">paper: ${claimed}</div>`;
}

function besideClaim(cells: string[], claim: Claim | undefined): Content[] {
  const accuracy = claim?.accuracy === undefined ? undefined : formatPercent(claim.accuracy);
  const claimed = [accuracy, claim?.cost, claim?.reward, claim?.verifications];
  return cells.map((cell, column) => beside(cell, claimed[column]));
}

export function mainTable({ main }: PresetResults): Html {
  const times = (factor: number | undefined): string | undefined =>
    factor === undefined ? undefined : `${factor.toFixed(1)}×`;
  return table(
    ['Policy', ...SUMMARY_HEAD, 'Amplification'],
    Object.entries(main).map(([name, summary]) => [
      CONTENDER_NAMES[name as Contender],
      ...besideClaim(summaryCells(summary), MAIN_CLAIMS[name]),
      beside(times(summary.amplification) ?? 'no errors', times(MAIN_CLAIMS[name]?.amplification)),
    ]),
  );
}

export function tTestTable({ tTests }: PresetResults): Html {
  return table(
    ['DAA against', 'Figure', 'Difference', 't', 'p'],
    tTests.map(({ against, figure, difference, t, p }) => [
      CONTENDER_NAMES[against],
      figure,
      figure === 'accuracy' ? `${(difference * 100).toFixed(1)} points` : difference.toFixed(2),
      beside(t.toFixed(1), T_CLAIMS[against][figure]),
      p < SMALLEST_P ? `< ${SMALLEST_P}` : p.toFixed(4),
    ]),
  );
}

export function ablationTable({ ablations }: PresetResults): Html {
  return table(
    ['Variant', 'State', ...SUMMARY_HEAD],
    ablations.map((row) => [
      VARIANT_NAMES[row.variant],
      row.state,
      ...besideClaim(summaryCells(row), row.state === 'paper' ? ABLATION_CLAIMS[row.variant] : undefined),
    ]),
  );
}

export function sweepTable({ sweep }: PresetResults): Html {
  return table(
    ['Cost weight', ...SUMMARY_HEAD, "Optimum's reward"],
    sweep.map(({ costWeight, daa, optimum }) => [
      costWeight,
      ...besideClaim(summaryCells(daa), SWEEP_CLAIMS.get(costWeight)),
      optimum.reward.toFixed(2),
    ]),
  );
}

export function strataTable({ strata }: PresetResults): Html {
  return table(
    ['Complexity', 'Episodes', ...SUMMARY_HEAD],
    strata.map((stratum) => [
      `${stratum.from} to ${stratum.to}`,
      stratum.episodes,
      ...besideClaim(summaryCells(stratum), STRATUM_CLAIMS.get(stratum.from)),
    ]),
  );
}

export function correlationTable({ correlations }: PresetResults): Html {
  return table(
    ['Steps of', 'Pearson', 'Spearman'],
    [
      ...correlations.map(({ policy, pearson, spearman }) => [
        CONTENDER_NAMES[policy],
        pearson.toFixed(3),
        spearman.toFixed(3),
      ]),
      ['The paper (policy not named)', CORRELATION_CLAIM.pearson, CORRELATION_CLAIM.spearman],
    ],
  );
}

export function transferTable({ transfer }: PresetResults): Html {
  return table(
    ['Tested on', 'Trained on', ...SUMMARY_HEAD, "Optimum's reward"],
    transfer.map((row) => [
      DOMAIN_NAMES[row.testedOn],
      DOMAIN_NAMES[row.trainedOn],
      ...besideClaim(summaryCells(row), row.testedOn === 'plancraft' ? TRANSFER_CLAIMS[row.trainedOn] : undefined),
      row.optimumReward.toFixed(2),
    ]),
  );
}

export function errorGrowthTable(rows: readonly ErrorGrowth[]): Html {
  const round = (value: number): number => Number(value.toPrecision(4));
  return table(
    ['Strategy', 'Complexity', 'Predicted', 'Simulated', 'Within the 95% margin'],
    rows.map(({ strategy, complexity, predicted, simulated, margin }) => [
      CONTENDER_NAMES[strategy],
      complexity,
      round(predicted),
      `${round(simulated)} ± ${Number(margin.toPrecision(2))}`,
      Math.abs(simulated - predicted) <= margin ? 'yes' : 'no',
    ]),
  );
}
