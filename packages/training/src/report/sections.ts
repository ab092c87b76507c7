import {
  badge,
  details,
  formatPercent,
  formatSequence,
  formatUsd,
  html,
  isolate,
  quotation,
  table,
  tiles,
  type Content,
  type Html,
} from '@daa/report';
import type { Behaviour } from '../evaluate/behaviour.ts';
import type { Case, CaseAnswer, Cases } from '../evaluate/cases.ts';
import type { Summary } from '../evaluate/compare.ts';
import { spendingChart } from './charts.ts';
import { formatPoints, routesTable, spendingTable, tagsTable } from './tables.ts';
import { formatSaving } from './wording.ts';

type Premium = Summary & { model: string };

export function figureTiles(accuracyGap: number, costShare: number, premium: Premium): Html {
  const [saves, perThousand] = [costShare <= 1, premium.costUsd * 1000];
  return tiles({
    [saves ? 'of the bill saved' : 'added to the bill']: saves
      ? formatSaving(costShare)
      : formatPercent(costShare - 1, 0),
    [`for 1,000 questions, against ${formatUsd(perThousand)}`]: formatUsd(costShare * perThousand),
    [`points of accuracy, against ${formatPercent(premium.accuracy)}`]: formatPoints(accuracyGap),
  });
}

export function notesOf(notes: readonly string[]): Content {
  return notes.length > 0 && html`<ul>${notes.map((note) => html`<li>${note}</li>`)}</ul>`;
}

export async function behaviourSections(behaviour: Behaviour, { samples }: Cases, premium: Premium): Promise<Html> {
  return html`
    <h2>How it decides</h2>
    ${notesOf(behaviour.words)} ${table(...routesTable(behaviour))}
    ${behaviour.tags.length > 1 && details(`Results for each of the ${behaviour.tags.length} tags`, table(...tagsTable(behaviour)))}
    <h3>Typical decisions</h3>
    ${samples.map(caseSection)}
    <h2>Where the money goes</h2>
    <figure>${await spendingChart(behaviour, premium)}</figure>
    ${table(...spendingTable(behaviour))}
  `;
}

export function lossesSection({ losses, wins }: Cases, questions: string): Html {
  return html`
    <h2>Every loss (${losses.length})</h2>
    <p>
      Of ${questions}, the policy was wrong on ${losses.length} that the premium model got right, and right on ${wins} that it got wrong. ${losses.length > 0 && "Open one to read it whole. Your browser's search looks inside them all."}
    </p>
    <div id="losses">${losses.map(caseSection)}</div>
  `;
}

function caseSection({ id, title, messages, expected, called, served, premium, others }: Case): Html {
  const turn = ({ role, text }: Case['messages'][number]): Html => html`<p class="note">${role}</p>${quotation(text)}`;
  const earlier = messages.slice(0, -1);
  const isPremiums = served?.model === premium.model && served.text === premium.text;
  return details(html`<b>${isolate(id)}</b> ${isolate(title)}`, [
    earlier.length > 0 && details(`Earlier messages (${earlier.length})`, earlier.map(turn)),
    quotation(messages.at(-1)?.text ?? ''),
    expected !== undefined && html`<p><b>Expected</b></p>${quotation(expected)}`,
    html`<div class="grid">
      ${served ? answerSection('Served', served) : html`<p>${badge('bad', 'No answer could be used.')}</p>`}
      ${!isPremiums && answerSection('Premium', premium)}
    </div>`,
    others.length > 0 &&
      details(
        `Other answers that it saw (${others.length})`,
        others.map((other) => answerSection('Seen', other)),
      ),
    html`<p class="note">Asked: ${formatSequence(called)}</p>`,
  ]);
}

function answerSection(role: string, { model, text, correct }: CaseAnswer): Html {
  const grade = correct ? badge('good', 'right') : badge('bad', 'wrong');
  return html`<div><p><b>${role}</b>: ${isolate(model)}, ${grade}</p>${quotation(text || '(blank)')}</div>`;
}
