/// <reference lib="dom" />
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import axe from 'axe-core';
import { chromium, type Page } from 'playwright-core';
import { onTestFinished } from 'vitest';
import { findProgram, scratchFolder } from '../index.ts';

const executablePath = findProgram('chromium', 'chromium-browser', 'google-chrome');

export const hasBrowser: boolean = executablePath !== undefined;

export interface OpenedPage {
  page: Page;
  /** Script errors and console errors so far. */
  errors: string[];
  /** Every URL requested so far, the page's own included. */
  requests: string[];
}

/** Opens a URL in headless Chromium, which closes when the test ends. */
export async function openPage(url: string): Promise<OpenedPage> {
  const browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
  onTestFinished(() => browser.close());
  const opened: OpenedPage = { page: await browser.newPage(), errors: [], requests: [] };
  opened.page.on('pageerror', (error) => opened.errors.push(error.message));
  opened.page.on('console', (message) => message.type() === 'error' && opened.errors.push(message.text()));
  opened.page.on('request', (request) => opened.requests.push(request.url()));
  await opened.page.goto(url);
  return opened;
}

const SCREENS = [
  { width: 1280, height: 900 },
  { width: 390, height: 844 },
];
const MIN_TEXT_PIXELS = 11;

/**
 * What is wrong with an open page, on a desktop and a phone and in both colour schemes: axe's violations, anything
 * that runs off the screen, chart text that is too small, and a background that ignores the scheme. Expect `[]`.
 */
export async function pageFaults(page: Page): Promise<string[]> {
  // Evaluated, since the page's own policy would refuse a script tag.
  await page.evaluate(axe.source);
  await page.evaluate(() => document.querySelectorAll('details').forEach((details) => (details.open = true)));
  const faults: string[] = [];
  for (const [index, colorScheme] of (['light', 'dark'] as const).entries()) {
    await page.emulateMedia({ colorScheme });
    // The schemes differ only in colour, so each is checked on one screen.
    await page.setViewportSize(SCREENS[index]!);
    const found = await page.evaluate(
      async ([isDark, minPixels]) => {
        const { violations } = await (globalThis as unknown as { axe: typeof axe }).axe.run({
          resultTypes: ['violations'],
        });
        const isTiny = (text: SVGTextElement): boolean =>
          text.getBoundingClientRect().width > 0 &&
          parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM()!.a < minPixels;
        const [red = 0] = getComputedStyle(document.body).backgroundColor.match(/\d+/g)!.map(Number);
        return [
          ...violations.map(({ id, nodes }) => `${id}: ${nodes[0]!.html.slice(0, 200)}`),
          ...(document.documentElement.scrollWidth > innerWidth ? ['runs off the screen'] : []),
          ...([...document.querySelectorAll('text')].some(isTiny) ? ['has tiny chart text'] : []),
          ...(red < 128 === isDark ? [] : ['has the wrong background']),
        ];
      },
      [colorScheme === 'dark', MIN_TEXT_PIXELS] as const,
    );
    faults.push(...found.map((fault) => `${colorScheme}, ${SCREENS[index]!.width} px: ${fault}`));
  }
  return faults;
}

/** Opens a page's markup, as a reader would open its file. */
export function openMarkup(markup: string): Promise<OpenedPage> {
  const path = join(scratchFolder(), 'page.html');
  writeFileSync(path, markup);
  return openPage(pathToFileURL(path).href);
}
