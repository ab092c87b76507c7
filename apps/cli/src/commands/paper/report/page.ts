import { formatPercent, html, page, tiles, type Html } from '@daa/report';
import { accuracyOnFrontier, type Preset } from '@daa/sim';
import { HEADLINE } from '../claims.ts';
import type { PresetResults } from '../preset-experiments.ts';
import type { PaperResults } from '../results.ts';
import { errorChart, frontierChart, learningChart } from './charts.ts';
import {
  ablationTable,
  correlationTable,
  errorGrowthTable,
  mainTable,
  strataTable,
  sweepTable,
  transferTable,
  tTestTable,
} from './tables.ts';
import { headlineVerdict, sizeNote } from './wording.ts';

const PRESET_TITLES: Record<Preset, string> = {
  tables: 'Tables preset: a verification costs 1',
  printed: 'Printed preset: a verification costs 10',
};

interface Section {
  title: string;
  method: string;
  draw: (results: PresetResults) => Html | Promise<Html>;
}

const SECTIONS: Section[] = [
  {
    title: 'Main results',
    method:
      "The cost weight is 0.5. DAA sees the paper's state, which holds the true error, unless it is marked " +
      "deployable. The optimum is found by dynamic programming, and stands in for the paper's oracle. Amplification " +
      'is the mean peak error over the mean injected error.',
    draw: mainTable,
  },
  { title: 'Significance', method: 'Two-tailed t-tests, paired by episode.', draw: tTestTable },
  {
    title: 'Learning curves',
    method:
      'The mean reward of training episodes, in which actions are sampled. A tested policy takes the likeliest action.',
    draw: learningChart,
  },
  { title: 'Error over time', method: 'The mean true error after each step.', draw: errorChart },
  {
    title: 'Ablations',
    method:
      'Each variant is trained afresh. Without diversity the state shows no divergence, which leaves the deployable ' +
      'policy blind, so it is tested with sampled actions. Without retry a verification ' +
      'is billed, but runs as an economy step. Without the encoder the state shows a random complexity.',
    draw: ablationTable,
  },
  { title: 'Cost weight', method: 'Rewards at different weights are not comparable.', draw: sweepTable },
  {
    title: 'Frontier',
    method: 'The line is the best accuracy that any policy can have at each mean cost.',
    draw: frontierChart,
  },
  {
    title: 'Complexity',
    method: "DAA's test episodes, by band. The paper also has a band above 0.9, which its simulator never draws.",
    draw: strataTable,
  },
  {
    title: 'Divergence and error',
    method:
      'Correlation over pooled steps. The mock team is built to scatter as the error grows, so this says nothing ' +
      'about real models.',
    draw: correlationTable,
  },
  {
    title: 'Transfer between domains',
    method: 'The finance profile has harder tasks and a steeper penalty for errors. The paper gives no values for it.',
    draw: transferTable,
  },
];

export async function renderReport(results: PaperResults): Promise<string> {
  const sections: Html[] = [];
  for (const { title, method, draw } of SECTIONS) {
    sections.push(html`<h2>${title}</h2><p>${method}</p>`);
    for (const preset of ['tables', 'printed'] as const) {
      sections.push(
        html`<figure><figcaption>${PRESET_TITLES[preset]}</figcaption>${await draw(results.presets[preset])}</figure>`,
      );
    }
  }
  return page(
    "The DAA paper's experiments",
    html`<p class="note">${sizeNote(results)}</p>
      ${headline(results)} ${sections}
      <h2>Proposition 1</h2>
      <p>
        The final error of an episode without verification, by the paper's formula and by simulation. By chance, about
        one row in twenty falls outside its margin.
      </p>
      ${errorGrowthTable(results.errorGrowth)}`,
  );
}

function headline(results: PaperResults): Html {
  const { daa, rule } = results.headline;
  const at = ({ accuracy, cost }: typeof HEADLINE): string => `${formatPercent(accuracy)} at ${cost.toFixed(2)}`;
  const ceiling = (preset: Preset): string =>
    formatPercent(accuracyOnFrontier(results.presets[preset].frontier, HEADLINE.cost) ?? NaN, 0);
  return html`<h2>The headline</h2>
    ${tiles({
      "The paper's accuracy and cost": at(HEADLINE),
      'DAA, deployable state': at(daa),
      [`Rule: verify above divergence ${rule.threshold}`]: at(rule),
    })}
    <p>${headlineVerdict(results)}</p>
    <p>
      The paper prices a verification at 10, yet reports 2.4 of them in an episode that costs ${HEADLINE.cost} in all.
      So each experiment runs twice. At the printed price, the best policy for that cost reaches ${ceiling('printed')}. At a
      price of 1, which the paper's tables imply, it reaches ${ceiling('tables')}.
    </p>`;
}
