import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import {
  badge,
  callout,
  details,
  formatPercent,
  formatSequence,
  formatUsd,
  html,
  page,
  plot,
  quotation,
  table,
  tiles,
} from '@daa/report';
import { hasBrowser, openMarkup, openPage, pageFaults } from '@daa/test-support/browser';

const markup = '<b id="x">bold</b> & "quoted"';

test('values stay text, and nested templates stay markup', () => {
  expect(String(html`<p>${[markup, html`<br>`, 0, undefined]}</p>`)).toBe(
    '<p>&lt;b id=&quot;x&quot;&gt;bold&lt;/b&gt; &amp; &quot;quoted&quot;<br>0</p>',
  );
});

test('money keeps the digits that matter', () => {
  expect([0, 0.0000481, -0.5, 1234.5, undefined].map(formatUsd)).toEqual([
    '$0.00',
    '$0.0000481',
    '-$0.50',
    '$1,234.50',
    'unknown',
  ]);
  expect(formatPercent(0.1234)).toBe('12.3%');
});

test.skipIf(!hasBrowser)('a page shows markup in any label as text, and loads nothing', async () => {
  const points = [1, 2].map((x) => ({ x, y: x, name: markup }));
  const chart = await plot((Plot) => ({
    marks: [Plot.line(points, { x: 'x', y: 'y', stroke: 'name', title: 'name' })],
  }));
  const opened = await openMarkup(page(markup, [tiles({ [markup]: markup }), table([markup], [[markup]]), chart]));
  expect(await opened.page.locator('#x').count()).toBe(0);
  expect(await opened.page.locator('td').textContent()).toBe(markup);
  expect(await opened.page.locator('svg.wide > text').textContent()).toBe(markup);
  expect(opened.errors).toEqual([]);
  expect(opened.requests).toHaveLength(1);
});

test.skipIf(!hasBrowser)('every part is legible on a phone and in the dark, in any script', async () => {
  const names = ['דגם mini ראשון', 'نموذج'];
  const chart = await plot((Plot) => ({ marks: [Plot.dot(names, { x: (name) => name.length, fill: Plot.identity })] }));
  const head = ['Models', 'Questions', 'Accuracy', 'Premium there', 'Cost', 'Saved', 'Latency'];
  const { page: opened } = await openMarkup(
    page('Parts', [
      ['good', 'warning', 'bad'].map((tone) => callout(tone, 'Headline', badge(tone, tone))),
      table(head, [[formatSequence(names), ...head.slice(1).map(() => '$1,234,567.00')]]),
      details('More', quotation('x'.repeat(300))),
      chart,
    ]),
  );
  expect(await pageFaults(opened)).toEqual([]);
  const lefts = await opened
    .locator('td')
    .first()
    .evaluate(({ firstChild }) =>
      ['ד', '→', 'ن'].map((letter) => {
        const range = new Range();
        range.setStart(firstChild, firstChild.data.indexOf(letter));
        range.setEnd(firstChild, firstChild.data.indexOf(letter) + 1);
        return range.getBoundingClientRect().left;
      }),
    );
  expect(lefts).toEqual(lefts.toSorted((first, second) => first - second));

  await opened.evaluate(() => document.querySelector('main').insertAdjacentHTML('beforeend', '<img width="900">'));
  expect((await pageFaults(opened)).join()).toMatch(/image-alt.*runs off the screen/);
});

test.skipIf(!hasBrowser)("a refresh keeps the reader's place, and says when the server is gone", async () => {
  let version = 0;
  const server = createServer((_, response) => {
    const body = [
      details('More', quotation('line\n'.repeat(200))),
      html`<a id="version-${version}" href="#next" aria-keyshortcuts="N">Next</a>`,
    ];
    response.setHeader('content-type', 'text/html').end(page('Live', body, { refreshSeconds: 0.1, shortcuts: true }));
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const stop = () => server.close().closeAllConnections();
  onTestFinished(stop);
  const { page: opened } = await openPage(`http://127.0.0.1:${server.address().port}`);
  await opened.evaluate(() => {
    document.querySelector('details').open = true;
    scrollTo(0, 1500);
  });
  version++;
  await opened.waitForSelector('#version-1');
  expect(await opened.evaluate(() => scrollY)).toBe(1500);
  await opened.keyboard.press('n');
  await opened.waitForURL(/#next$/);
  stop();
  await opened.waitForSelector('#stale');
});
