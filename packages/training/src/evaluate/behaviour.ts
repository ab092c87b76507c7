import { formatPercent } from '@daa/report';
import { premiumAttempt, type Attempt, type Dataset, type Outcome, type Row } from '@daa/router/fit';
import { mean } from '@daa/stats';
import { summaryOf, type Summary } from './compare.ts';

export interface Spending {
  model: string;
  /** Means over all the questions. */
  calls: number;
  costUsd: number;
  /** The share of questions on which its answer was the one used. */
  chosen: number;
}

/** The questions that were put to the same models in the same order. */
export interface Route extends Summary {
  called: string[];
  share: number;
  premiumAccuracy: number;
}

export interface SampleDecision {
  id: string;
  task: string;
  calls: { model: string; answer: string }[];
  chosen: string;
  correct: boolean;
  premiumCorrect: boolean;
}

/** What a policy did on a set of questions. */
export interface Behaviour {
  words: string[];
  spending: Spending[];
  routes: Route[];
  tags: (Summary & { tag: string; questions: number; premium: Summary })[];
}

interface Step {
  row: Row;
  outcome: Outcome;
  calls: Attempt[];
}

const MAX_ROUTES = 8;
const MAX_TAGS = 200;
const MAX_SAMPLES = 8;
const EXCERPT_LENGTH = 240;

/** `outcomes` has one entry for each of `rows`. */
export function behaviourOf(dataset: Dataset, rows: readonly Row[], outcomes: readonly Outcome[]): Behaviour {
  const steps = stepsOf(rows, outcomes);
  const own = (list: readonly Step[]): Summary => summaryOf(list.map(({ outcome }) => outcome));
  const premium = (list: readonly Step[]): Summary => summaryOf(list.map(({ row }) => premiumAttempt(row)));
  const routes = largestFirst(steps, ({ outcome }) => JSON.stringify(outcome.called))
    .slice(0, MAX_ROUTES)
    .map(([, list]) => ({
      called: list[0]!.outcome.called,
      share: list.length / steps.length,
      ...own(list),
      premiumAccuracy: premium(list).accuracy,
    }));
  const tagged = steps.flatMap((step) => [...new Set(step.row.question.tags)].map((tag) => ({ ...step, tag })));
  const tags = largestFirst(tagged, ({ tag }) => tag)
    .slice(0, MAX_TAGS)
    .map(([tag, list]) => ({ tag, questions: list.length, ...own(list), premium: premium(list) }));
  return { words: wordsFor(steps, dataset.premium), spending: spendingOf(steps), routes, tags };
}

/** One decision of each kind, the commonest first, and always a loss and a win if there were any. */
export function sampleDecisions(dataset: Dataset, outcomes: readonly Outcome[]): SampleDecision[] {
  const steps = stepsOf(dataset.rows, outcomes);
  const lead = ({ row, outcome }: Step): number => Number(outcome.correct) - Number(premiumAttempt(row).correct);
  const upsets = [-1, 1].flatMap((wanted) => steps.find((step) => lead(step) === wanted) ?? []);
  const usual = largestFirst(steps, ({ outcome }) => JSON.stringify([outcome.called, outcome.chosen]))
    .slice(0, MAX_SAMPLES - upsets.length)
    .map(([, list]) => list[0]!);
  const opening = sharedOpening(dataset.rows.map(({ trace }) => trace.task));
  return [...new Set([...usual, ...upsets])].map(({ row, outcome, calls }) => ({
    id: row.question.id,
    task: shorten(row.trace.task.slice(opening.length)),
    calls: calls.map(({ candidate }) => ({
      model: candidate.model,
      answer: shorten(candidate.reading.value) || '(blank)',
    })),
    chosen: outcome.chosen,
    correct: outcome.correct,
    premiumCorrect: premiumAttempt(row).correct,
  }));
}

function stepsOf(rows: readonly Row[], outcomes: readonly Outcome[]): Step[] {
  return rows.map((row, index) => ({ row, outcome: outcomes[index]!, calls: outcomes[index]!.asked }));
}

function largestFirst<Item>(items: readonly Item[], keyOf: (item: Item) => string): [string, Item[]][] {
  return [...Map.groupBy(items, keyOf)].sort(([, first], [, second]) => second.length - first.length);
}

/** The whole lines that every task starts with, which would crowd the question out of an excerpt. */
function sharedOpening(tasks: readonly string[]): string {
  let opening = tasks[0]!.trimEnd();
  do opening = opening.slice(0, opening.slice(0, -1).lastIndexOf('\n') + 1);
  while (!tasks.every((task) => task.startsWith(opening)));
  return opening;
}

function shorten(text: string): string {
  const line = text.replace(/\s+/g, ' ').trim();
  return line.length > EXCERPT_LENGTH ? `${line.slice(0, EXCERPT_LENGTH).toWellFormed()}…` : line;
}

function spendingOf(steps: readonly Step[]): Spending[] {
  const calls = Map.groupBy(
    steps.flatMap(({ outcome }) => outcome.calls),
    ({ model }) => model,
  );
  return [...calls.keys()]
    .map((model) => ({
      model,
      calls: calls.get(model)!.length / steps.length,
      costUsd: calls.get(model)!.reduce((sum, { costUsd }) => sum + costUsd, 0) / steps.length,
      chosen: mean(steps.map(({ outcome }) => Number(outcome.chosen === model))),
    }))
    .sort((first, second) => second.costUsd - first.costUsd);
}

function wordsFor(steps: readonly Step[], premium: string): string[] {
  const share = (part: readonly Step[], whole: readonly Step[]): string => formatPercent(part.length / whole.length, 0);
  const askedAt = (turn: number, list: readonly Step[]): string =>
    largestFirst(list, ({ outcome }) => outcome.called[turn] ?? 'no model')
      .slice(0, 3)
      .map(([model, part]) => `${model} (${share(part, list)})`)
      .join(', ');
  const words = [`It first asks ${askedAt(0, steps)}.`];

  const probed = steps.filter(({ outcome }) => outcome.called[0] !== premium);
  const continued = probed.filter(({ calls }) => calls.length > 1);
  const stopped = probed.filter(({ calls }) => calls.length <= 1);
  if (probed.length > 0)
    words.push(`It takes a cheaper model's first answer as it is ${share(stopped, probed)} of the time.`);
  if (continued.length > 0) words.push(`Otherwise it goes on to ${askedAt(1, continued)}.`);

  const paired = continued.filter(({ outcome }) => outcome.called[1] !== premium);
  const byAgreement = Map.groupBy(paired, ({ calls: [first, second] }) =>
    first!.group >= 0 && first!.group === second!.group ? 'agree' : 'do not agree',
  );
  for (const verdict of ['agree', 'do not agree'] as const) {
    const list = byAgreement.get(verdict);
    if (!list) continue;
    const further = list.filter(({ calls }) => calls.length > 2);
    words.push(`When two cheaper answers ${verdict}, it asks for a third ${share(further, list)} of the time.`);
  }
  const escalated = steps.filter(({ outcome }) => outcome.called.includes(premium));
  const meanCalls = mean(steps.map(({ calls }) => calls.length)).toFixed(1);
  return [
    ...words,
    `In all it makes ${meanCalls} calls a question, and asks ${premium} on ${share(escalated, steps)}.`,
  ];
}
