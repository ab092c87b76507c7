import { formatPercent, isolate } from '@daa/report';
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

const MAX_NAMED_MODELS = 3;

/** `outcomes` has one entry for each of `rows`. */
export function behaviourOf(dataset: Dataset, rows: readonly Row[], outcomes: readonly Outcome[]): Behaviour {
  const steps = stepsOf(rows, outcomes);
  const own = (list: readonly Step[]): Summary => summaryOf(list.map(({ outcome }) => outcome));
  const premium = (list: readonly Step[]): Summary => summaryOf(list.map(({ row }) => premiumAttempt(row)));
  const routes = largestFirst(steps, ({ outcome }) => JSON.stringify(outcome.called)).map(([, list]) => ({
    called: list[0]!.outcome.called,
    share: list.length / steps.length,
    ...own(list),
    premiumAccuracy: premium(list).accuracy,
  }));
  const tagged = steps.flatMap((step) => [...new Set(step.row.question.tags)].map((tag) => ({ ...step, tag })));
  const tags = largestFirst(tagged, ({ tag }) => tag).map(([tag, list]) => ({
    tag,
    questions: list.length,
    ...own(list),
    premium: premium(list),
  }));
  return { words: wordsFor(steps, dataset.premium), spending: spendingOf(steps), routes, tags };
}

function stepsOf(rows: readonly Row[], outcomes: readonly Outcome[]): Step[] {
  return rows.map((row, index) => ({ row, outcome: outcomes[index]!, calls: outcomes[index]!.asked }));
}

function largestFirst<Item>(items: readonly Item[], keyOf: (item: Item) => string): [string, Item[]][] {
  return [...Map.groupBy(items, keyOf)].sort(([, first], [, second]) => second.length - first.length);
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
  const askedAt = (turn: number, list: readonly Step[]): string => {
    const models = largestFirst(list, ({ outcome }) => outcome.called[turn] ?? 'no model');
    const rest = models.splice(MAX_NAMED_MODELS).flatMap(([, part]) => part);
    if (rest.length > 0) models.push(['others', rest]);
    return models.map(([model, part]) => `${isolate(model)} (${share(part, list)})`).join(', ');
  };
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
    `In all it makes ${meanCalls} calls a question, and asks ${isolate(premium)} on ${share(escalated, steps)}.`,
  ];
}
