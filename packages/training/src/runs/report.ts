import { callout, details, formatPercent, html, isolate, page, table, tiles, type Html } from '@daa/report';
import { frontierChart, formatGap, methodName, methodsTable, summaryTable, type TextTable } from '../report/index.ts';
import { TOO_FEW_TASKS, type RunComparison } from './cross-validate.ts';
import type { CheckFacts, RunBehaviour } from './dataset.ts';
import type { RunEvaluation } from './evaluate-policy.ts';
import type { RunTraining } from './train.ts';

const STATUSES = {
  certified: ['good', 'This policy is certified.'],
  uncertified: ['warning', 'This policy has no bound.'],
  'premium-only': ['plain', 'Keep the premium model for now.'],
} as const;

/** What a reader must know before trusting a figure. It always begins with how the check's verdicts were made. */
export function runCaveatsOf(result: {
  check: CheckFacts;
  skipped: number;
  seenInTraining?: number;
  premium: { model: string };
}): string[] {
  const { check, skipped, seenInTraining = 0, premium } = result;
  return [
    `Replayed from recorded runs, with every attempt paid for. Accuracy is the share of tasks solved. ${check.note}`,
    skipped > 0 && `Left out, as ${isolate(premium.model)} did not run them: ${skipped} of the tasks.`,
    seenInTraining > 0 &&
      `The policy was fitted to ${seenInTraining} of these tasks, so it looks better here than it is.`,
  ].filter((caveat) => caveat !== false);
}

/** A headline, and then its reasons. */
export function runVerdictOf({ verdict, featured, premium, methods, bestBaseline, tasks }: RunComparison): string[] {
  const [name, share] = [isolate(premium.model), formatPercent(featured.costUsd / premium.costUsd)];
  const gap = `Its success differs from the premium model's by ${formatGap(featured.accuracyGap)} points.`;
  const { costWithinOnePoint, daaGap } = methods[bestBaseline]!;
  const standing =
    daaGap.high < 0 ? 'DAA is cheaper' : daaGap.low > 0 ? 'DAA is dearer' : 'the difference is within the noise';
  const rival = `By the estimates, one point takes ${formatPercent(methods.daa!.costWithinOnePoint.value)} of the premium cost with DAA, and ${formatPercent(costWithinOnePoint.value)} with the best baseline (${methodName(bestBaseline).toLowerCase()}); ${standing}.`;
  if (verdict === 'saves') return [`DAA stays within one point of ${name} at ${share} of its cost.`, gap, rival];
  if (verdict === 'no-saving') return [`With this check, nothing saves within one point of ${name}.`, rival];
  const cause =
    tasks <= TOO_FEW_TASKS
      ? `${tasks} tasks are too few for a claim of one point, which takes over ${TOO_FEW_TASKS} different ones.`
      : 'No setting that saves has its whole interval within one point.';
  return [`Cannot tell whether DAA saves within one point of ${name}.`, cause, rival];
}

export function attemptsTable({ attempts }: RunBehaviour): TextTable {
  return [['Model', 'Attempts a task'], attempts.map(({ model, perTask }) => [model, perTask.toFixed(2)])];
}

export function endingsOf({ gaveUp, falsePass }: RunBehaviour): string {
  return `${formatPercent(gaveUp)} of tasks end with no pass, and ${formatPercent(falsePass)} on a pass that is bad.`;
}

function behaviourSection(heading: string, behaviour: RunBehaviour, check: CheckFacts): Html {
  return html`<h2>${heading}</h2>
    ${table(...attemptsTable(behaviour))}
    <p class="note">${endingsOf(behaviour)} ${check.note}</p>`;
}

export async function runComparisonPage(result: RunComparison, recording: string): Promise<string> {
  const { methods, bestBaseline, premium, featured, tasks, folds, seed, check, verdict } = result;
  const [headline, ...reasons] = runVerdictOf(result);
  const settings = Object.entries(methods).map(([method, { points }]) =>
    details(methodName(method), table(...summaryTable('Setting', points, premium))),
  );
  const body = html`
    ${callout(({ saves: 'good', 'no-saving': 'bad', 'cannot-tell': 'warning' } as const)[verdict], headline, ...reasons, check.note)}
    ${tiles({
      'of premium cost for DAA, within one point': formatPercent(methods.daa!.costWithinOnePoint.value),
      'for the best baseline': formatPercent(methods[bestBaseline]!.costWithinOnePoint.value),
      'premium success': formatPercent(premium.accuracy),
    })}
    <p class="note">${tasks} tasks in ${folds} folds, with seed ${seed}. ${runCaveatsOf(result).join(' ')}</p>
    <h2>The frontier</h2>
    <figure>
      ${await frontierChart(result)}
      <figcaption>Each dot is one setting, scored on tasks it was not tuned on. ${check.note}</figcaption>
    </figure>
    ${table(...methodsTable(result))}
    <p class="note">Brackets hold 95% intervals. These are estimates; <code>daa train</code> gives a bound.</p>
    ${behaviourSection(`What DAA does at ${featured.label}`, featured, check)}
    <h2>Every setting</h2>
    <p class="note">${check.note}</p>
    ${settings}
  `;
  return page(`DAA on the runs in ${isolate(recording)}`, body);
}

export function runPolicyPage(result: RunEvaluation, recording: string): string {
  const body = html`
    <p class="note">${result.tasks} tasks. ${runCaveatsOf(result).join(' ')}</p>
    ${table(...summaryTable('Policy', [{ ...result, label: 'DAA' }], result.premium))}
    ${behaviourSection('What it does', result, result.check)}
  `;
  return page(`A run policy on ${isolate(recording)}`, body);
}

export function runTrainingPage(result: Omit<RunTraining, 'policy'>, recording: string): string {
  const { status, note, tasks, check, behaviour, premium } = result;
  const [tone, headline] = STATUSES[status];
  const heading = tasks.heldOut > 0 ? `On ${tasks.heldOut} held-out tasks` : `Estimated on ${tasks.fitted} tasks`;
  const body = html`
    ${callout(tone, headline, note)}
    ${table(...summaryTable(heading, [{ ...result, label: 'DAA' }], premium))}
    <p class="note">${runCaveatsOf({ ...result, skipped: tasks.skipped }).join(' ')}</p>
    ${behaviourSection('What it does', behaviour, check)}
  `;
  return page(`A run policy from ${isolate(recording)}`, body);
}
