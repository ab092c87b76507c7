import type * as ObservablePlot from '@observablehq/plot';
import { Html } from './html.ts';

export type Plot = typeof ObservablePlot;

/** Titles and captions belong in the page around the chart. */
export type ChartOptions = Omit<ObservablePlot.PlotOptions, 'title' | 'subtitle' | 'caption'>;

const LEGEND = { rowHeight: 20, swatch: 11, gap: 18, characterWidth: 6.8, left: 8 };

/**
 * Draws an Observable Plot as one SVG element, which can also stand alone as a file.
 * Categories of colour get a legend. Plot loads on first use, as it is slow to import.
 */
export async function plot(describe: (Plot: Plot) => ChartOptions): Promise<Html> {
  const [Plot, { parseHTML }] = await Promise.all([import('@observablehq/plot'), import('linkedom')]);
  const { document } = parseHTML('<!doctype html><html></html>');
  const { color, ...described } = describe(Plot);
  const options = { width: 760, height: 400, marginLeft: 56, marginBottom: 42, grid: true, ...described, document };
  const chart = Plot.plot({ ...options, color: { ...color, legend: false } });

  const scale = chart.scale('color');
  const categories = scale?.type === 'ordinal' ? [...(scale.domain as Iterable<unknown>)] : [];
  const entries = layOutLegend(categories.map(String), options.width);
  const top = Math.max(0, ...entries.map((entry) => entry.y + LEGEND.rowHeight));
  const add = (tag: string, attributes: Record<string, string | number>): { textContent: string | null } => {
    const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
    return chart.appendChild(element);
  };
  for (const [index, { label, x, y }] of entries.entries()) {
    const fill = String(scale!.apply(categories[index]));
    add('rect', { x, y: y - top + 3, width: LEGEND.swatch, height: LEGEND.swatch, fill });
    add('text', { x: x + LEGEND.swatch + 5, y: y - top + 13, 'text-anchor': 'start' }).textContent = label;
  }
  chart.setAttribute('viewBox', `0 ${-top} ${options.width} ${options.height + top}`);
  chart.setAttribute('height', String(options.height + top));
  chart.setAttribute('xmlns', 'http://www.w3.org/2000/svg');
  chart.setAttribute('style', 'font-size: 12px; color: #1c2330; background: #fff');
  return new Html(chart.outerHTML);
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
