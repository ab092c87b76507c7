import { createHash } from 'node:crypto';
import { html, Html, type Content } from './html.ts';
import { pageStyle } from './style.ts';

export interface PageOptions {
  /** For a served page: fetches it again this often, keeping the scroll and whatever the reader has opened. */
  refreshSeconds?: number;
  /** Lets a key press the control that names it in `aria-keyshortcuts`. */
  shortcuts?: boolean;
}

// A reload would lose the reader's place. The page waits while they type or select text.
const REFRESH_SCRIPT = `setInterval(async () => {
  const isBusy = () => document.hidden || String(getSelection()) || document.activeElement.matches('input, textarea, select');
  if (isBusy()) return;
  const response = await fetch(location.href).catch(() => undefined);
  const fresh = response && new DOMParser().parseFromString(await response.text(), 'text/html').querySelector('main');
  document.getElementById('stale').hidden = Boolean(fresh);
  if (!fresh || isBusy()) return;
  const main = document.querySelector('main');
  const nameOf = (details) => details.id || details.firstElementChild.textContent;
  const opened = new Set([...main.querySelectorAll('details[open]')].map(nameOf));
  for (const details of fresh.querySelectorAll('details')) details.open = opened.has(nameOf(details));
  const controls = (root) => [...root.querySelectorAll('a, button, summary')];
  const focused = controls(main).find((control) => control === document.activeElement);
  const top = scrollY;
  main.replaceWith(fresh);
  scrollTo(0, top);
  if (focused) controls(fresh).find((control) => control.isEqualNode(focused))?.focus({ preventScroll: true });
}, document.currentScript.dataset.seconds * 1000);`;

const SHORTCUT_SCRIPT = `addEventListener('keydown', ({ key, repeat, ctrlKey, altKey, metaKey, target }) => {
  if (repeat || ctrlKey || altKey || metaKey || target.matches('input, textarea, select')) return;
  const isPressed = (control) => control.ariaKeyShortcuts.toLowerCase() === key.toLowerCase();
  [...document.querySelectorAll('[aria-keyshortcuts]')].find(isPressed)?.click();
});`;

const SEALED = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'";

/** A whole document. It loads nothing and runs no script but those above, so it is safe to open and to pass on. */
export function page(title: string, body: Content, { refreshSeconds, shortcuts }: PageOptions = {}): string {
  const scripts = [...(refreshSeconds ? [REFRESH_SCRIPT] : []), ...(shortcuts ? [SHORTCUT_SCRIPT] : [])];
  const hashes = scripts.map((script) => `'sha256-${createHash('sha256').update(script).digest('base64')}'`);
  const policy = scripts.length > 0 ? `${SEALED}; connect-src 'self'; script-src ${hashes.join(' ')}` : SEALED;
  const notice =
    Boolean(refreshSeconds) &&
    html`<p id="stale" class="callout bad" role="alert" hidden>The server is not answering, so this page is out of date.</p>`;
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta http-equiv="Content-Security-Policy" content="${policy}" />
        <link rel="icon" href="data:," />
        <title>${title}</title>
        ${new Html(`<style>${pageStyle}</style>`)}
      </head>
      <body>
        ${notice} ${scripts.map((script) => new Html(`<script data-seconds="${Number(refreshSeconds)}">${script}</script>`))}
        <main>
          <h1>${title}</h1>
          ${body}
        </main>
      </body>
    </html>`.toString();
}
