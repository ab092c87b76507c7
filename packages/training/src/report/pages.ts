import { formatPercent, html, page, table, tiles, type Html } from '@daa/report';
import type { Behaviour, SampleDecision } from '../evaluate/behaviour.ts';
import type { Point, Summary } from '../evaluate/compare.ts';
import type { CrossValidation } from '../evaluate/cross-validate.ts';
import type { PolicyEvaluation } from '../evaluate/evaluate-policy.ts';
import { frontierChart, spendingChart } from './charts.ts';
import {
  caveatsOf,
  methodName,
  methodsTable,
  routesTable,
  spendingTable,
  summaryTable,
  tagsTable,
  verdictOf,
} from './tables.ts';

type Shown = Point & Behaviour & { samples: SampleDecision[] };

/** A self-contained page that compares DAA with the other methods. It quotes a few prompts and answers. */
export async function comparisonPage(result: CrossValidation, recording: string): Promise<string> {
  const { methods, bestBaseline, premium, featured, questions, folds, split, seed } = result;
  const settings = Object.entries(methods).map(
    ([method, { points }]) =>
      html`<details><summary>${methodName(method)}</summary>${table(...summaryTable('Setting', points, premium))}</details>`,
  );
  const body = html`
    <p class="note">
      Replayed from recorded answers: ${questions} questions in ${folds} folds, split
      ${split === 'tag' ? 'by tag' : 'at random'} with seed ${seed}. Every call is counted. ${caveatsOf(result).join(' ')}
    </p>
    ${tiles({
      'of premium cost for DAA, within one point': formatPercent(methods.daa!.costWithinOnePoint.value),
      'for the best baseline': formatPercent(methods[bestBaseline]!.costWithinOnePoint.value),
      'premium accuracy': formatPercent(premium.accuracy),
    })}
    <p>${verdictOf(result)}</p>
    <h2>The frontier</h2>
    <figure>
      ${await frontierChart(result)}
      <figcaption>Each dot is one setting, scored on questions it was not tuned on. Lines are random mixes of settings.</figcaption>
    </figure>
    ${table(...methodsTable(result))}
    <p class="note">
      Brackets hold 95% paired bootstrap intervals. APGR is the share of the accuracy gap between the cheapest and the
      premium model that a method recovers, averaged over budgets. These are estimates; <code>daa train</code> gives a bound.
    </p>
    ${await policySections(featured, premium)}
    <h2>Every setting</h2>
    ${settings}
  `;
  return page(`DAA on ${recording}`, body);
}

/** A self-contained page about what one policy did on a recording. It quotes a few prompts and answers. */
export async function policyPage(result: PolicyEvaluation, recording: string): Promise<string> {
  const { premium, questions, accuracy, costUsd } = result;
  const body = html`
    <p class="note">
      Replayed from recorded answers: ${questions} questions. Every call is counted. ${caveatsOf(result).join(' ')}
    </p>
    ${tiles({
      'of premium cost': formatPercent(costUsd / premium.costUsd),
      accuracy: formatPercent(accuracy),
      'premium accuracy': formatPercent(premium.accuracy),
    })}
    ${await policySections({ ...result, label: result.policy }, premium)}
  `;
  return page(`A DAA policy on ${recording}`, body);
}

async function policySections(shown: Shown, premium: Summary & { model: string }): Promise<Html> {
  return html`
    <h2>The policy in plain words</h2>
    ${table(...summaryTable('Policy', [{ ...shown, label: `DAA, ${shown.label}` }], premium))}
    <ul>${shown.words.map((sentence) => html`<li>${sentence}</li>`)}</ul>
    ${table(...routesTable(shown))}
    <h2>Where the money goes</h2>
    <figure>${await spendingChart(shown, premium)}</figure>
    ${table(...spendingTable(shown))}
    ${shown.tags.length > 1 && html`<details><summary>By tag</summary>${table(...tagsTable(shown))}</details>`}
    <h2>Sample decisions</h2>
    ${shown.samples.map(sampleSection)}
  `;
}

function sampleSection({ id, task, calls, chosen, correct, premiumCorrect }: SampleDecision): Html {
  const grade = (isCorrect: boolean): string => (isCorrect ? 'right' : 'wrong');
  return html`
    <p><b>${id}</b> ${task}</p>
    ${table(
      ['Asked', 'Answer'],
      calls.map(({ model, answer }) => [model, answer]),
      'left',
    )}
    <p class="note">
      ${chosen ? `Took the answer of ${chosen}, which was ${grade(correct)}.` : 'No answer could be used.'} The premium
      model was ${grade(premiumCorrect)}.
    </p>
  `;
}
