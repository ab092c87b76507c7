import { callout, details, formatPercent, formatUsd, html, table, type Content, type Tone } from '@daa/report';
import type { AutopilotStatus } from '@daa/spec';
import type { Route } from '../route.ts';
import { count, counted } from './words.ts';

/** The setting, the bound, the net saving, and the one thing that would save more. */
export async function autopilotStatus({ name, arbitrator, steering }: Route): Promise<Content> {
  const [status, reviews] = await Promise.all([arbitrator.status(), arbitrator.reviews()]);
  const policy = steering.loaded
    ? html`Policy <code>${steering.loaded.id}</code> is loaded.`
    : 'No trained policy is loaded.';
  if (status.mode === 'off')
    return callout('plain', `${name}: no answers are audited, so no bound on the loss is kept.`, [
      policy,
      ' ',
      status.advice.text,
    ]);
  if (status.steps === 0)
    return callout('plain', `${name}: waiting for its first request.`, [
      policy,
      ' ',
      html`Next, ask for the model <code>${name}</code>.`,
    ]);

  const fallen = status.kinds.filter(({ alarms, setting }) => alarms > 0 && setting === 0).map(({ label }) => label);
  const { steps, cheapSteps, advice, kinds } = status;
  const setting =
    kinds[0] && `The setting${kinds.length > 1 ? ' for the busiest kind of work' : ''} is “${kinds[0].settingName}”. `;
  return [
    callout(
      fallen.length > 0 ? 'bad' : toneOf(status),
      `${name}: ${savingOf(status)}, and lost at most ${formatPercent(status.lossBound)} in accuracy.`,
      fallen.length > 0 && `Losses rose suddenly, so the premium model has taken over this work: ${fallen.join('; ')}.`,
      boundOf(status),
      [`Cheap models served ${count(cheapSteps)} of ${counted(steps, 'step')}. `, setting, policy],
      html`<b>To save more:</b> ${advice.text}`,
      reviews.length > 0 && html`<a href="reviews">Review ${counted(reviews.length, 'disagreement')}</a>`,
    ),
    details(
      `The setting for each kind of work on ${name}`,
      table(
        ['Kind of work', 'Setting', 'Steps', 'Audited', 'Likely loss', 'Saved'],
        kinds.map((kind) => [
          kind.label,
          kind.settingName,
          count(kind.steps),
          formatPercent(kind.auditRate),
          formatPercent(kind.estimatedLoss),
          formatUsd(kind.savedUsd),
        ]),
      ),
    ),
  ];
}

function toneOf({ savedUsd = 0, lossBound, maxLoss }: AutopilotStatus): Tone {
  return savedUsd > 0 && lossBound <= maxLoss ? 'good' : 'warning';
}

function savingOf({ savedUsd, premiumCostUsd }: AutopilotStatus): string {
  if (savedUsd === undefined || !premiumCostUsd) return 'saved an unknown amount';
  if (savedUsd < 0) return `cost ${formatUsd(-savedUsd)} more than the premium model alone`;
  return `saved ${formatUsd(savedUsd)} (${formatPercent(savedUsd / premiumCostUsd, 0)}) after audits`;
}

function boundOf({ lossBound, estimatedLoss, maxLoss, confidence, audits }: AutopilotStatus): string {
  const allowed = `the ${formatPercent(maxLoss)} allowed`;
  return [
    `That bound holds at ${formatPercent(confidence, 0)} confidence, and is ${lossBound <= maxLoss ? 'within' : 'above'} ${allowed}.`,
    audits === 0
      ? 'No answer has been audited yet.'
      : `The likely loss is ${formatPercent(estimatedLoss)}, from ${counted(audits, 'audit')} of served answers.`,
  ].join(' ');
}
