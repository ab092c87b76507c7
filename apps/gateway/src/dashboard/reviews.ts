import { callout, html, page, quotation, type Content } from '@daa/report';
import type { Review } from '@daa/spec';
import type { Route } from '../route.ts';
import { counted, timeOf } from './words.ts';

interface Waiting extends Review {
  route: string;
}

/** The oldest first. */
async function waitingReviews(routes: readonly Route[]): Promise<Waiting[]> {
  const ofRoute = async ({ name, arbitrator }: Route): Promise<Waiting[]> =>
    (await arbitrator.reviews()).map((review) => ({ ...review, route: name }));
  return (await Promise.all(routes.map(ofRoute))).flat().sort((first, second) => first.at - second.at);
}

/** One disagreement at a time, past those that the reader has skipped. */
export async function reviewPage(routes: readonly Route[], skipped: number): Promise<string> {
  const waiting = await waitingReviews(routes);
  const place = waiting[skipped] ? skipped : 0;
  const done = callout(
    'good',
    'Nothing is waiting for a verdict.',
    html`Disagreements come here only while <code>audit.keepText</code> is on.`,
  );
  const back = html`<nav><a href="./">Back to the dashboard</a></nav>`;
  return page('Which answer is better?', [back, waiting.length > 0 ? question(waiting, place) : done], {
    shortcuts: true,
  });
}

function question(waiting: Waiting[], place: number): Content {
  const { id, route, at, request, answers } = waiting[place]!;
  const button = (key: string, verdict: string, label: string): Content =>
    html`<button name="verdict" value="${verdict}" aria-keyshortcuts="${key}"><kbd>${key}</kbd> · ${label}</button> `;
  return html`<p>
      ${counted(waiting.length, 'disagreement')} to judge. Each counts as a loss until it has a verdict. One answer is
      the premium model's, and their order is drawn by lot.
    </p>
    <h2>Request</h2>
    <p class="note">Route ${route}, ${timeOf(at)}</p>
    ${quotation(request)}
    <div class="grid">
      ${answers.map((answer, index) => html`<section><h2>Answer ${index + 1}</h2>${quotation(answer)}</section>`)}
    </div>
    <form method="post" action="reviews?skip=${place}">
      <input type="hidden" name="route" value="${route}" />
      <input type="hidden" name="id" value="${id}" />
      <p style="display: flex; flex-wrap: wrap; gap: .5rem; align-items: center">
        ${button('1', 'first', 'The first is better')} ${button('2', 'second', 'The second is better')}
        ${button('3', 'equal', 'Neither is better')}
        ${waiting.length > 1 && html`<a href="reviews?skip=${place + 1}" aria-keyshortcuts="s"><kbd>s</kbd> · Skip</a>`}
      </p>
      <p class="note">Press a key, or click.</p>
    </form>`;
}
