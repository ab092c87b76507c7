import { formatPercent, formatUsd, html, page, table, tiles, type Content, type Html } from '@daa/report';
import type { Counter, Gauge } from 'prom-client';
import type { Mode, Steering } from '../learning/steering.ts';
import type { Service } from '../service.ts';
import type { Budgets } from '../state/budgets.ts';
import type { Metrics } from './metrics.ts';
import type { RecentDecision } from './observer.ts';

const MODE_TEXTS: Record<Mode, string> = {
  untrained: 'The untrained default is serving: cheap models are believed only when they agree.',
  policy: 'A policy is serving.',
  shadow: 'Shadow mode: the premium model is serving, and a sample of requests also goes to the cheap models.',
  drift: 'The policy has broken its certified bound. The premium model is serving until a new policy is loaded.',
};

type Labels = Partial<Record<string, string | number>>;

/** A page with no script and no text of any prompt or answer. */
export async function dashboard({ metrics, observer, routes: [{ steering }], budgets }: Service): Promise<string> {
  const recent = observer.recent.toReversed().map(decisionRow);
  return page('DAA gateway', [
    policyStatus(steering),
    await headline(metrics),
    html`<div class="grid">${await strategies(metrics)}${await models(metrics)}</div>`,
    await budgetTable(budgets),
    section(
      'Recent decisions',
      ['Time (UTC)', 'Client', 'Reasons', 'Answer from', 'Cost', 'Saved', 'Took'],
      recent,
      'left',
    ),
  ]);
}

function policyStatus({ mode, loaded, reloadError }: Steering): Content {
  const drift = loaded?.drift;
  const audits = drift
    ? `${drift.disagreements} of ${drift.audits} audited answers differed from the premium model's. The certified bound is ${formatPercent(drift.bound)}.`
    : 'It has no certificate, so it is not audited.';
  return [
    mode === 'drift' ? alert(MODE_TEXTS.drift) : html`<p>${MODE_TEXTS[mode]}</p>`,
    loaded && html`<p class="note">Policy <code>${loaded.id}</code> (${loaded.name}). ${audits}</p>`,
    reloadError && alert(`The policy file was not loaded. ${reloadError}`),
  ];
}

async function headline(metrics: Metrics): Promise<Content> {
  const [spent, saved, baseline, unpriced] = [
    await sum(metrics.cost),
    await sum(metrics.saved),
    await sum(metrics.baseline),
    await sum(metrics.unpriced),
  ];
  const figures = tiles({
    Answers: count(await sum(metrics.answers)),
    Spent: formatUsd(spent),
    'Spent on shadow calls and audits': formatUsd(await sum(metrics.cost, { client: '' })),
    Saved: formatUsd(saved),
    'Saved on arbitrated requests': formatPercent(saved / baseline),
  });
  return [
    figures,
    html`<p class="note">Since this process started. The saving counts every call, and is an estimate where the premium model was not asked.</p>`,
    unpriced > 0 &&
      alert(`${count(unpriced)} steps called a model that has no price, and are missing from these amounts.`),
  ];
}

async function strategies(metrics: Metrics): Promise<Html> {
  const total = await sum(metrics.decisions);
  const rows = (await metrics.decisions.get()).values
    .toSorted((first, second) => second.value - first.value)
    .map(({ labels, value }) => [labels.strategy, labels.reason, count(value), share(value / total)]);
  return section('Strategies', ['Strategy', 'Reason', 'Decisions', 'Share'], rows, 'left');
}

async function models({ calls, answers, comparisons }: Metrics): Promise<Html> {
  const shadowed = (await sum(comparisons)) > 0;
  const rows = (await calls.get()).values.map(async ({ labels, value }) => {
    const agreement = (await sum(comparisons, { ...labels, agrees: 'true' })) / (await sum(comparisons, labels));
    return [
      labels.model,
      count(value),
      count(await sum(answers, labels)),
      ...(shadowed ? [formatPercent(agreement)] : []),
    ];
  });
  return section(
    'Models',
    ['Model', 'Calls', 'Answers', ...(shadowed ? ['Shadow agreement'] : [])],
    await Promise.all(rows),
  );
}

async function budgetTable(budgets: Budgets): Promise<Content> {
  const standings = await budgets.statuses().catch(() => undefined);
  if (!standings) return alert('The budgets cannot be read, so requests that have one are refused.');
  const rows = standings.map(({ name, period, remainingUsd, limitUsd }) => [
    name,
    period,
    formatUsd(limitUsd - remainingUsd),
    formatUsd(limitUsd),
    share(1 - remainingUsd / limitUsd),
  ]);
  return rows.length > 0 && section('Budgets', ['Budget', 'Period', 'Spent or held', 'Limit', 'Used'], rows, 'left');
}

function decisionRow({ payer: { client }, record }: RecentDecision): Content[] {
  const reasons = [
    ...record.decisions.map(
      ({ strategy, reason, models: asked }) => `${[strategy, asked.join(', ')].join(' ').trim()}: ${reason}`,
    ),
    ...Object.entries(record.masked).map(([model, reason]) => `${model} left out: ${reason}`),
  ];
  return [
    new Date(record.startedAt).toISOString().slice(11, 19),
    client,
    reasons.join('\n'),
    record.chosen ?? `failed: ${record.error}`,
    formatUsd(record.costUsd),
    formatUsd(record.savedUsd),
    `${count(Math.round(record.latencyMs))}\u00a0ms`,
  ];
}

function section(title: string, head: string[], rows: Content[][], align?: 'left'): Html {
  return html`<section><h2>${title}</h2>${rows.length > 0 ? table(head, rows, align) : html`<p class="note">None yet.</p>`}</section>`;
}

function alert(text: string): Html {
  return html`<p role="alert" style="padding: .7rem 1rem; border-radius: 6px; background: #fdecea; color: #8a1c12">${text}</p>`;
}

function share(fraction: number): Html {
  return html`<span style="white-space: nowrap"><meter value="${fraction}"></meter> ${formatPercent(fraction, 0)}</span>`;
}

function count(value: number): string {
  return value.toLocaleString('en-US');
}

async function sum(metric: Counter | Gauge, wanted: Labels = {}): Promise<number> {
  const matches = (labels: Labels): boolean => Object.entries(wanted).every(([name, value]) => labels[name] === value);
  return (await metric.get()).values.reduce((total, { labels, value }) => total + (matches(labels) ? value : 0), 0);
}
