/** Colours for series, which stand out on both the light and the dark background. */
export const SERIES_COLOURS: readonly string[] = [
  '#3b7df0',
  '#d9820b',
  '#1f9e74',
  '#b565d1',
  '#838da0',
  '#e0566b',
  '#1aa3c4',
  '#9a8f1d',
  '#a8754f',
  '#e06fb4',
];

/** The classes `grid`, `note` and `text` (a model's or a user's words, whole) are for pages' own use. */
export const pageStyle: string = `
:root {
  color-scheme: light dark;
  --text: light-dark(#1a2130, #e4e8f0); --muted: light-dark(#535d70, #a3adbf); --link: light-dark(#1857c9, #8ab4ff);
  --page: light-dark(#fff, #12161e); --panel: light-dark(#f3f5f9, #1c222e); --line: light-dark(#dce1ea, #323b4c);
  --good: light-dark(#0b7048, #5fd3a0); --warning: light-dark(#8a5300, #f0b955); --bad: light-dark(#b42336, #ff909c);
}
* { box-sizing: border-box }
body { font: 16px/1.55 system-ui, sans-serif; color: var(--text); background: var(--page); margin: 0 }
main { max-width: 60rem; margin: 0 auto; padding: 1.5rem 1rem 4rem; overflow-wrap: anywhere }
h1 { font-size: 1.5rem; line-height: 1.25; margin: .5rem 0 1rem }
h2 { font-size: 1.2rem; line-height: 1.3; margin: 2.5rem 0 .6rem }
h3 { font-size: 1rem; margin: 1.4rem 0 .3rem }
p, ul { max-width: 46rem; margin: .6rem 0 }
ul { padding-left: 1.2rem }
a { color: var(--link) }
code, pre { font: .875em ui-monospace, monospace; background: var(--panel); border-radius: 4px }
code { padding: .1em .3em }
pre, .text { white-space: pre-wrap; unicode-bidi: plaintext }
pre, div.text { padding: .6rem .8rem; margin: .3rem 0; background: var(--panel); border-radius: 6px }
div.text { font-size: .9rem }
.note, figcaption { color: var(--muted); font-size: .9rem }
.good { --tone: var(--good) } .warning { --tone: var(--warning) } .bad { --tone: var(--bad) }
.badge { color: var(--tone, var(--muted)); font-weight: 600 }
.callout { margin: 1rem 0; padding: .8rem 1.1rem; background: var(--panel); border-left: 5px solid var(--tone, var(--link)); border-radius: 6px }
.callout > strong { display: block; font-size: 1.25rem; line-height: 1.3 }
.callout code { background: var(--page) }
.grid { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(22rem, 100%), 1fr)); gap: 0 1.5rem }
.tiles { display: flex; flex-wrap: wrap; gap: .7rem; margin: 1rem 0 }
.tiles > div { flex: 1 1 9.5rem; padding: .7rem .9rem; border: 1px solid var(--line); border-radius: 6px; color: var(--muted); font-size: .9rem; line-height: 1.35 }
.tiles b { display: block; margin-bottom: .15rem; color: var(--text); font-size: 1.4rem }
#stale { position: fixed; inset: auto 1rem 0; z-index: 1 }
details { border-bottom: 1px solid var(--line) }
details[open] { padding-bottom: .8rem }
summary { padding: .55rem 0; cursor: pointer }
button, input, select, textarea { font: inherit; max-width: 100%; padding: .45rem .8rem; color: inherit; background: var(--page); border: 1px solid var(--muted); border-radius: 6px }
button { background: var(--panel); cursor: pointer }
figure { margin: 1rem 0 }
.chart, .table { container-type: inline-size; margin: 1rem 0 }
.chart svg { display: block; height: auto; max-width: 100% }
.chart .narrow { display: none }
table { width: 100%; border-collapse: collapse; font-size: .92rem; font-variant-numeric: tabular-nums }
th, td { padding: .4rem .6rem; border-bottom: 1px solid var(--line); text-align: right; vertical-align: top; unicode-bidi: plaintext; overflow-wrap: break-word }
th { color: var(--muted); font-weight: 600; vertical-align: bottom }
th:first-child, td:first-child { padding-left: 0 }
th:first-child, td:first-child, .left th, .left td { text-align: left }
td:first-child, .left td { overflow-wrap: anywhere; min-width: 6em }
.left td { white-space: pre-wrap }
@container (width < 680px) {
  .chart .wide { display: none }
  .chart .narrow { display: block }
}
${stacked('.some', 430)}
${stacked('.many', 760)}
`;

/** Where the columns would not fit, each row becomes a block of labelled values. */
function stacked(table: string, width: number): string {
  return `@container (width < ${width}px) {
  ${table} thead { position: absolute; clip-path: inset(50%); width: 1px; height: 1px; overflow: hidden; display: block }
  ${table}, ${table} tbody { display: block }
  ${table} tr { display: grid; grid-template-columns: repeat(auto-fill, minmax(9.5rem, 1fr)); gap: .3rem .7rem; padding: .6rem 0; border-bottom: 1px solid var(--line) }
  ${table} td { padding: 0; border: 0; text-align: left; overflow-wrap: anywhere }
  ${table} td:first-child { grid-column: 1 / -1; font-weight: 600 }
  ${table} td:empty { display: none }
  ${table} td + td::before { content: attr(data-label); display: block; color: var(--muted); font-size: .8rem; line-height: 1.25 }
}`;
}
