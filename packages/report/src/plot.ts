import type * as ObservablePlot from '@observablehq/plot';
import { isolate } from './format.ts';
import { html, Html } from './html.ts';
import { SERIES_COLOURS } from './style.ts';

export type Plot = typeof ObservablePlot;

/** Titles and captions belong in the page around the chart. `ariaLabel` says what it shows. */
export type ChartOptions = Omit<ObservablePlot.PlotOptions, 'title' | 'subtitle' | 'caption'>;

/** A chart for a page, and the same as an SVG file. */
export type Chart = Html & { readonly file: string };

type Drawing = ReturnType<Plot['plot']>;

const WIDTHS = { wide: 760, narrow: 356 };
const MAX_NARROW_HEIGHT = 320;
const LEGEND = { rowHeight: 20, swatch: 11, gap: 18, characterWidth: 7.4, left: 8 };
const FONT = 'font-size: 13px';

/**
 * Draws an Observable Plot twice, for wide and narrow screens, so that its text keeps its size on both. Categories of
 * colour get a legend. Plot loads on first use, as it is slow to import.
 */
export async function plot(describe: (Plot: Plot, screen: { narrow: boolean }) => ChartOptions): Promise<Chart> {
  const [Plot, { parseHTML }] = await Promise.all([import('@observablehq/plot'), import('linkedom')]);
  const { document } = parseHTML('<!doctype html><html></html>');
  const [wide, narrow] = (['wide', 'narrow'] as const).map((screen) => {
    const { height = 400, ...options } = describe(Plot, { narrow: screen === 'narrow' });
    const size = { width: WIDTHS[screen], height: screen === 'narrow' ? Math.min(height, MAX_NARROW_HEIGHT) : height };
    const svg = draw(Plot, { ...options, ...size, document });
    svg.classList.add(screen);
    svg.setAttribute('style', `${FONT}; --plot-background: var(--page)`);
    return svg;
  });
  const chart = html`<div class="chart">${new Html(wide!.outerHTML + narrow!.outerHTML)}</div>`;
  wide!.setAttribute('style', `${FONT}; color: #1a2130; background: #fff`);
  return Object.assign(chart, { file: wide!.outerHTML });
}

function draw(Plot: Plot, { color, ...options }: ChartOptions & { width: number; height: number }): Drawing {
  const range = color?.scheme ? undefined : SERIES_COLOURS;
  const chart = Plot.plot({
    marginLeft: 56,
    marginTop: 28,
    marginBottom: 44,
    grid: true,
    ...options,
    color: { range, ...color, legend: false },
  });

  const scale = chart.scale('color');
  const categories = scale?.type === 'ordinal' ? [...(scale.domain as Iterable<unknown>)] : [];
  const entries = layOutLegend(categories.map(String), options.width);
  const top = Math.max(0, ...entries.map((entry) => entry.y + LEGEND.rowHeight));
  const add = (tag: string, attributes: Record<string, string | number>): { textContent: string | null } => {
    const element = chart.ownerDocument.createElementNS('http://www.w3.org/2000/svg', tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
    return chart.appendChild(element);
  };
  for (const [index, { label, x, y }] of entries.entries()) {
    const fill = String(scale!.apply(categories[index]));
    add('rect', { x, y: y - top + 3, width: LEGEND.swatch, height: LEGEND.swatch, fill });
    add('text', { x: x + LEGEND.swatch + 5, y: y - top + 13, 'text-anchor': 'start' }).textContent = isolate(label);
  }
  // To a screen reader the chart is one image, and the page's tables hold its figures.
  for (const part of chart.querySelectorAll('[aria-label]')) part.removeAttribute('aria-label');
  const axes = [options.y?.label, options.x?.label].filter(Boolean).join(' against ');
  chart.setAttribute('role', 'img');
  chart.setAttribute('aria-label', options.ariaLabel ?? (axes || 'Chart'));
  chart.setAttribute('viewBox', `0 ${-top} ${options.width} ${options.height + top}`);
  chart.setAttribute('height', String(options.height + top));
  chart.setAttribute('xmlns', 'http://www.w3.org/2000/svg');
  return chart;
}

// Plot's own legend is HTML beside the chart, which an SVG file cannot hold.
function layOutLegend(labels: readonly string[], width: number): { label: string; x: number; y: number }[] {
  let [x, y] = [LEGEND.left, 0];
  return labels.map((label) => {
    const entryWidth = LEGEND.swatch + LEGEND.gap + label.length * LEGEND.characterWidth;
    if (x > LEGEND.left && x + entryWidth > width) [x, y] = [LEGEND.left, y + LEGEND.rowHeight];
    x += entryWidth;
    return { label, x: x - entryWidth, y };
  });
}
