import { scriptedModel } from '@daa/spec/testing';
import { hasBrowser, openPage } from '@daa/test-support/browser';
import { describe, expect, test } from 'vitest';
import { DEAR, pool, PROTOCOLS, serve, vendor } from './harness.ts';

describe.skipIf(!hasBrowser)('in a browser', () => {
  test('the dashboard shows spend, saving, strategies and reasons, with names as text and no prompt', async () => {
    const name = '<img src=x><b id="bold">big</b>';
    const guess =
      (hard) =>
      ({ messages }) => ({ text: messages[0].content === 'Private and hard?' ? hard : '4', costUsd: 0.001 });
    const premium = scriptedModel(name, { text: '7', costUsd: 0.5 }, { price: DEAR });
    const { url, ask } = await serve({ ...pool('', guess('1'), guess('2')), premium, budget: { totalUsd: 10 } });
    for (const prompt of ['Private and easy?', 'Private and hard?']) await ask(prompt);

    const { page, errors, requests } = await openPage(url);
    const section = (title) => page.locator('section', { hasText: title }).first().innerText();
    expect(await page.locator('.tiles').innerText()).toMatch(/2\s+Answers\s+\$0\.504\s+Spent[^]*-\$0\.00\d+\s+Saved/);
    expect(await section('Strategies')).toMatch(/accept\s+agreement\s+1/);
    expect(await section('Budgets')).toMatch(/total\s+ever\s+\$0\.504\s+\$10\.00/);
    expect(await section('Recent decisions')).toContain(`single ${name}: disagreement`);
    expect(await page.locator('img, #bold').count()).toBe(0);
    expect(await page.content()).not.toContain('Private');
    expect(errors).toEqual([]);
    expect(new Set(requests)).toEqual(new Set([`${url}/`]));
  });

  test('a page from another local server cannot spend', async () => {
    const models = pool();
    const { url, metric } = await serve(models);
    const { page } = await openPage((await vendor(() => '')).url);
    await page.evaluate(
      async ([target, body]) => {
        const init = { method: 'POST', headers: { 'content-type': 'application/json' }, body };
        for (const mode of ['cors', 'no-cors']) await fetch(target, { ...init, mode }).catch(() => {});
      },
      [url + PROTOCOLS.chat.path, JSON.stringify({ model: 'big', ...PROTOCOLS.chat.body('Hi') })],
    );
    expect(await metric('daa_requests_total{protocol="chat",code="browser_request"}')).toBe(1);
    expect(models.premium.requests).toEqual([]);
  });
});
