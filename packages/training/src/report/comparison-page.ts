import { callout, details, html, isolate, page, table } from '@daa/report';
import type { CrossValidation } from '../evaluate/cross-validate.ts';
import { frontierChart } from './charts.ts';
import { behaviourSections, figureTiles, lossesSection, notesOf } from './sections.ts';
import { caveatsOf, methodName, methodsTable, summaryTable } from './tables.ts';
import { adviceOn, frontierVerdictOf } from './wording.ts';

/** A self-contained page for someone who is deciding whether to use DAA. It quotes prompts and answers. */
export async function comparisonPage(result: CrossValidation, recording: string): Promise<string> {
  const { methods, recommendation, premium, featured, cases, questions, folds, split, seed } = result;
  const { action, model, setting } = recommendation;
  const { tone, headline, reasons } = adviceOn(result);
  const advised = action === 'switch-model' ? model : action === 'route' ? setting : undefined;
  const counted = `${questions.toLocaleString('en-US')} questions`;
  const options = [
    ...(model ? [{ ...model, label: `${isolate(model.label)} alone` }] : []),
    { ...setting, label: `DAA, ${setting.label}` },
  ];
  const body = html`
    ${callout(tone, headline, ...reasons)}
    ${advised && figureTiles(advised.accuracyGap.value, advised.costShare.value, premium)}
    ${notesOf(caveatsOf(result))} ${table(...summaryTable('Option', options, premium))}
    <p class="note">
      Replayed from recorded answers to ${counted}, each scored by a policy that had not seen it (${folds} folds, split
      ${split === 'tag' ? 'by tag' : 'at random'}, seed ${seed}). Every call is counted, and ranges are 95% intervals.
    </p>
    <h2>How DAA compares with other ways to route</h2>
    <p>${frontierVerdictOf(result)}</p>
    <figure>
      ${await frontierChart(result)}
      <figcaption>Higher and further left is better. Each dot is one setting, and lines are random mixes of settings.</figcaption>
    </figure>
    ${table(...methodsTable(result))}
    <p class="note">APGR is the share of the accuracy gap between the cheapest and the premium model that a method recovers, averaged over budgets.</p>
    ${Object.entries(methods).map(([method, { points }]) =>
      details(`${methodName(method)}: every setting`, table(...summaryTable('Setting', points, premium))),
    )}
    <p>The rest of this page follows DAA's setting in the first table, ${setting.label}.</p>
    ${await behaviourSections(featured, cases, premium)} ${lossesSection(cases, counted)}
  `;
  return page(`Should you route ${isolate(recording)}?`, body);
}
