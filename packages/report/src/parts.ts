import { html, type Content, type Html } from './html.ts';

export type Tone = 'good' | 'warning' | 'bad' | 'plain';

/** The most columns that fit on a phone, and in half of a desktop's page. */
const [FEW_COLUMNS, SOME_COLUMNS] = [3, 4];

/** The first column is aligned left, and the others right unless `align` says otherwise. Narrow screens stack it. */
export function table(
  head: readonly Content[],
  rows: readonly (readonly Content[])[],
  align: 'left' | 'right' = 'right',
): Html {
  const size = head.length <= FEW_COLUMNS ? 'few' : head.length <= SOME_COLUMNS ? 'some' : 'many';
  const labels = head.map((cell) => (typeof cell === 'string' ? cell : ''));
  const headCells = head.map((cell) => (cell === '' ? html`<td></td>` : html`<th scope="col">${cell}</th>`));
  const bodyRows = rows.map(
    (row) => html`<tr>${row.map((cell, column) => html`<td data-label="${labels[column]}">${cell}</td>`)}</tr>`,
  );
  return html`<div class="table"><table class="${align} ${size}"><thead><tr>${headCells}</tr></thead><tbody>${bodyRows}</tbody></table></div>`;
}

/** A row of headline figures, by label. */
export function tiles(figures: Record<string, Content>): Html {
  const cells = Object.entries(figures).map(([label, value]) => html`<div><b>${value}</b>${label}</div>`);
  return html`<div class="tiles">${cells}</div>`;
}

/** What the reader should conclude or do, with a paragraph for each reason. */
export function callout(tone: Tone, headline: Content, ...reasons: Content[]): Html {
  const paragraphs = reasons.filter(Boolean).map((reason) => html`<p>${reason}</p>`);
  return html`<div class="callout ${tone}"><strong>${headline}</strong>${paragraphs}</div>`;
}

/** A word such as "right" or "failing", in its tone's colour. */
export function badge(tone: Tone, text: Content): Html {
  return html`<span class="badge ${tone}">${text}</span>`;
}

/** Detail that opens on a click. A browser's search looks inside it. */
export function details(summary: Content, body: Content): Html {
  return html`<details><summary>${summary}</summary>${body}</details>`;
}

/** A user's or a model's text, whole, with each line in its own direction. */
export function quotation(text: string): Html {
  return html`<div class="text">${text}</div>`;
}
