import { html, Html, type Content } from './html.ts';

/** The classes `tiles`, `grid` and `note` are for reports' own use. */
export const pageStyle: string = `
body { font: 15px/1.55 system-ui, sans-serif; color: #1c2330; background: #fff; max-width: 980px; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.7rem; margin-bottom: .3rem }
h2 { font-size: 1.2rem; margin-top: 2.2rem; padding-bottom: .2rem; border-bottom: 1px solid #dde2ea }
.table { overflow-x: auto; margin: 1rem 0 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .3rem .75rem; border-bottom: 1px solid #e8ebf0; text-align: right; vertical-align: top }
th { background: #f4f6f9 }
th:first-child, td:first-child, .left th, .left td { text-align: left }
.left td, pre { white-space: pre-wrap; overflow-wrap: break-word }
code, pre { font: 13px ui-monospace, monospace; background: #f4f6f9 }
pre { padding: .6rem }
figure { margin: 1rem 0 }
svg { max-width: 100%; height: auto }
.note, figcaption { color: #586274; font-size: .9rem }
.grid { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(380px, 100%), 1fr)); gap: 1rem }
.tiles { display: flex; flex-wrap: wrap; gap: .8rem; margin: 1rem 0 }
.tiles > div { flex: 1 1 140px; padding: .7rem 1rem; background: #f4f6f9; border-radius: 6px }
.tiles b { display: block; font-size: 1.4rem }
`;

/** A whole document. It can run no script and load nothing, so it is safe to open and to pass on. */
export function page(title: string, body: Content): string {
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:" />
        <link rel="icon" href="data:," />
        <title>${title}</title>
        ${new Html(`<style>${pageStyle}</style>`)}
      </head>
      <body>
        <h1>${title}</h1>
        ${body}
      </body>
    </html>`.toString();
}

/** The first column is aligned left, and the others right unless `align` says otherwise. */
export function table(
  head: readonly Content[],
  rows: readonly (readonly Content[])[],
  align: 'left' | 'right' = 'right',
): Html {
  const headCells = head.map((cell) => html`<th>${cell}</th>`);
  const bodyRows = rows.map((row) => html`<tr>${row.map((cell) => html`<td>${cell}</td>`)}</tr>`);
  return html`<div class="table"><table class="${align}"><thead><tr>${headCells}</tr></thead><tbody>${bodyRows}</tbody></table></div>`;
}

/** A row of headline figures, by label. */
export function tiles(figures: Record<string, Content>): Html {
  const cells = Object.entries(figures).map(([label, value]) => html`<div><b>${value}</b>${label}</div>`);
  return html`<div class="tiles">${cells}</div>`;
}
