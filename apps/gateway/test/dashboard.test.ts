import { ModelError } from '@daa/spec';
import { scriptedModel } from '@daa/spec/testing';
import { hasBrowser, openPage, pageFaults } from '@daa/test-support/browser';
import { describe, expect, test } from 'vitest';
import { CHEAP, DEAR, eventually, pool, PROTOCOLS, serve, vendor } from './harness.ts';
import { redisProgram, startRedis } from './processes.ts';

const environment = { APP_KEY: 'app-key-0123456789', OPS_KEY: 'ops-key-0123456789' };
const keys = { app: { env: 'APP_KEY' }, ops: { env: 'OPS_KEY', admin: true } };
const [asApp, asAdmin] = Object.values(environment).map((key) => ({ authorization: `Bearer ${key}` }));
const FORM = { 'content-type': 'application/x-www-form-urlencoded' };

/** The page's words, with one space between them. */
async function wordsOf({ raw }, path = '/') {
  const { text } = await raw('GET', path, asAdmin);
  return text.slice(text.indexOf('<main>')).replace(/(<[^>]*>|\s)+/g, ' ');
}

test.for(['a restart', 'replicas'])('spending by key, route, model and day adds up over %s', async (over, { skip }) => {
  skip(over === 'replicas' && !redisProgram);
  let now = Date.parse('2030-01-01T23:59:00Z');
  const options = {
    premium: scriptedModel('big', { text: '42', costUsd: 2 }, { price: DEAR }),
    redisUrl: over === 'replicas' ? (await startRedis()).url : undefined,
    environment,
    gateway: { keys, routes: { support: {} } },
    clock: () => now,
  };
  const first = await serve(options);
  await first.ask('Hi', { headers: asApp, model: 'support' });
  await first.ask('Hi', { headers: asApp, model: 'nobody' });
  await first.ask('Hi');
  if (over === 'a restart') await first.gateway.close();
  now += 86_400_000;
  const second = await serve({ ...options, folder: first.folder });
  await second.ask('Hi', { headers: asApp, model: 'big' });
  await eventually(async () => expect(await wordsOf(second)).toContain('app 2 $4.00 $0.00 (0%) ops 0 $0.00'));
  const words = await wordsOf(second);
  for (const row of [
    'support 1 $2.00',
    'Passed through 1 $2.00',
    'big 2 $4.00',
    '2030-01-01 1 $2.00',
    '2030-01-02 1 $2.00',
  ])
    expect(words).toContain(row);
  expect(words).toContain('app an unknown model name 1');
  expect(words).toContain('No valid key a missing or wrong client key 1');
  expect(await wordsOf(second, '/?days=1')).toContain('$2.00 Spent');
});

test('an unknown cost is not shown as zero', async () => {
  const served = await serve({ premium: scriptedModel('big', 'Hi', { price: undefined }) });
  await served.ask('Hi');
  expect(await wordsOf(served)).toMatch(/Calls to big had no price.* unknown Saved, after audits unknown Spent/);
});

test('a model that is failing is named until it answers again', async () => {
  let isDown = true;
  const flaky = () => {
    if (isDown) throw new ModelError('refused', { model: 'small', fault: 'auth' });
    return '42';
  };
  const served = await serve(pool('42', flaky, '42'));
  await served.ask('Hi');
  expect(await wordsOf(served)).toContain('small is failing: the vendor refused the key.');
  isDown = false;
  await served.ask('Hi', { model: 'small' });
  expect(await wordsOf(served)).not.toContain('is failing');
  expect(await wordsOf(served)).toContain('small the vendor refused the key 1');
});

test('the status follows shadow mode from its first sample to the end of its budget', async () => {
  const small = scriptedModel('small', { text: '42', costUsd: 0.5 }, { price: CHEAP });
  const shadow = { budgetUsd: 1, sampleRate: 1, recordPrompts: true };
  const served = await serve({ ...pool(), economy: [small], gateway: { shadow } });
  expect(await wordsOf(served)).toMatch(/with 0 samples.*Next, send it traffic/);
  for (const expected of [
    /with 1 sample .*Next, run daa train.* small 1 100.0%/,
    /stopped for lack of budget, after 2/,
  ]) {
    await served.ask('Hi');
    await eventually(async () => expect(await wordsOf(served)).toMatch(expected));
  }
  expect(await wordsOf(served)).toContain('$1.00 Of that, on audits and shadow calls');
});

/** A gateway whose cheap models agree on a wrong answer, once a disagreement has come to wait for a verdict. */
async function withDisagreement(options) {
  const gateway = { keys, audit: { keepText: true } };
  const served = await serve({ ...pool('42', '<b>41</b>'), environment, gateway, random: () => 0, ...options });
  for (let step = 0; step < 6; step++) await served.ask(`Question ${step}?`, { headers: asApp });
  await eventually(async () => expect(await wordsOf(served)).toMatch(/Review \d+ disagreement/));
  return served;
}

test("the page and the metrics show the autopilot's bound, and its audits count against their key", async () => {
  const served = await withDisagreement({
    gateway: { keys: { ...keys, app: { ...keys.app, budgetUsd: 9 } }, audit: { keepText: true } },
  });
  const metric = (start) => served.metric(`daa_${start}`, asAdmin);
  await eventually(async () => {
    const bound = await metric('loss_bound{route="daa"}');
    expect(bound).toBeGreaterThan(0);
    expect(await wordsOf(served)).toContain(`lost at most ${(bound * 100).toFixed(1)}%`);
    expect(9 - (await metric('budget_remaining_usd{budget="key:app"}'))).toBeCloseTo(await metric('cost_usd_total'), 8);
  });
  expect(await metric('cost_usd_total{purpose="audit",client="app"}')).toBeGreaterThan(0);
  expect(await metric('advice{route="daa"')).toBe(1);
  expect(await wordsOf(served)).toMatch(/To save more: .* \$0\.0*[1-9]\d* Of that, on audits/);
  expect((await served.raw('GET', '/reviews', asApp)).status).toBe(403);
  const foreign = { ...FORM, ...asAdmin, origin: 'https://page.example' };
  expect((await served.raw('POST', '/reviews', foreign, 'route=daa&id=1&verdict=equal')).status).toBe(403);
});

test('a sign-in works on a replica, and ends with a sign-out or a new key', async () => {
  const options = { ...pool(), environment, gateway: { keys } };
  const [here, twin] = [await serve(options), await serve(options)];
  const rekeyed = await serve({ ...options, environment: { ...environment, OPS_KEY: 'new-key-0123456789' } });
  const host = 'gateway.example';
  const post = (path, headers) => here.raw('POST', path, { ...FORM, host, ...headers }, `key=${environment.OPS_KEY}`);
  const cookie = (await post('/sign-in', { origin: `http://${host}` })).headers['set-cookie'][0];
  expect(cookie).toMatch(/^(?!.*0123456789).*HttpOnly; SameSite=Strict/);
  const headers = { host, cookie: cookie.split(';')[0] };
  const statusAt = async ({ raw }) => (await raw('GET', '/', headers)).status;
  expect(await Promise.all([here, twin, rekeyed].map(statusAt))).toEqual([200, 200, 401]);
  expect((await here.ask('Hi', { headers: { cookie: headers.cookie } })).status).toBe(401);

  for (const foreign of [{ origin: `http://${host}:81` }, { origin: 'null' }, { 'sec-fetch-site': 'same-site' }])
    for (const path of ['/sign-in', '/sign-out'])
      expect((await post(path, { ...headers, ...foreign })).status).toBe(403);
  expect(await statusAt(here)).toBe(200);
  await post('/sign-out', headers);
  expect(await statusAt(here)).toBe(401);
});

describe.skipIf(!hasBrowser)('in a browser', () => {
  test('an admin signs in to an accessible page, with names as text and no prompt, and signs out', async () => {
    const name = '<img src=x><b id="bold">big</b>';
    const premium = scriptedModel(name, { text: '7', costUsd: 0.5 }, { price: DEAR });
    const options = { ...pool('', '1', '2'), premium, budget: { totalUsd: 10 }, environment, gateway: { keys } };
    const { url, ask } = await serve(options);
    await ask('Private and hard?', { headers: asApp });

    const { page, requests } = await openPage(url);
    const signIn = async (key) => {
      await page.getByLabel('Admin key').fill(key);
      await Promise.all([page.waitForEvent('load'), page.keyboard.press('Enter')]);
    };
    await signIn(environment.APP_KEY);
    expect(await page.getByRole('alert').innerText()).toContain('not an admin key');
    expect(await pageFaults(page)).toEqual([]);
    await signIn(environment.OPS_KEY);
    expect(await pageFaults(page)).toEqual([]);
    const text = await page.locator('main').innerText();
    expect(text).toContain(name);
    expect(text).toMatch(/The cheap models disagreed\s+1/);
    expect(await page.locator('img, #bold').count()).toBe(0);
    expect(await page.content()).not.toContain('Private');
    expect(requests.filter((requested) => !requested.startsWith(url))).toEqual([]);
    await page.getByRole('button', { name: 'Sign out' }).click();
    await page.getByLabel('Admin key').waitFor();
  });

  test('one key gives a verdict', async () => {
    const served = await withDisagreement({ environment: {}, gateway: { audit: { keepText: true } } });
    const { page } = await openPage(served.url);
    expect(await pageFaults(page)).toEqual([]);
    await Promise.all([page.waitForEvent('load'), page.getByRole('link', { name: /^Review/ }).click()]);
    expect(await page.locator('.grid').innerText()).toContain('<b>41</b>');
    expect(await pageFaults(page)).toEqual([]);
    const before = await served.metric('daa_ungraded_disagreements');
    await Promise.all([page.waitForEvent('load'), page.keyboard.press('3')]);
    expect(await served.metric('daa_ungraded_disagreements')).toBe(before - 1);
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
