import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { formatPercent, formatUsd, html, page, plot, table, tiles } from '@daa/report';
import { scratchFolder } from '@daa/test-support';
import { hasBrowser, openPage } from '@daa/test-support/browser';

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
  const path = join(scratchFolder(), 'report.html');
  writeFileSync(path, page(markup, [tiles({ [markup]: markup }), table([markup], [[markup]]), chart]));
  const opened = await openPage(pathToFileURL(path).href);
  expect(await opened.page.locator('#x').count()).toBe(0);
  expect(await opened.page.locator('td').textContent()).toBe(markup);
  expect(await opened.page.locator('svg > text').textContent()).toBe(markup);
  expect(opened.errors).toEqual([]);
  expect(opened.requests).toHaveLength(1);
});
