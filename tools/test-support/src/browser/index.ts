import { chromium, type Page } from 'playwright-core';
import { onTestFinished } from 'vitest';
import { findProgram } from '../index.ts';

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
