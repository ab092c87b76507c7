import { formatPercent, formatUsd } from '@daa/report';
import type { DecisionRecord } from '@daa/spec';

/** What a program spent through its gateway, audits included. An amount is undefined if a model has no price. */
export interface Bill {
  steps: number;
  failedSteps: number;
  /** How many steps each model answered. */
  answers: Record<string, number>;
  costUsd: number | undefined;
  premiumCostUsd: number | undefined;
  savedUsd: number | undefined;
  /** The time that the program waited for its steps. */
  latencyMs: number;
  /** What the gateway logged. */
  notices: string[];
}

const AMOUNTS = ['costUsd', 'premiumCostUsd', 'savedUsd'] as const;
const UNASKED = ['audit', 'shadow'];

export function emptyBill(): Bill {
  const amounts = { costUsd: 0, premiumCostUsd: 0, savedUsd: 0 };
  return {
    steps: 0,
    failedSteps: 0,
    answers: Object.create(null) as Bill['answers'],
    ...amounts,
    latencyMs: 0,
    notices: [],
  };
}

export function addToBill(bill: Bill, record: DecisionRecord): void {
  for (const name of AMOUNTS) {
    const [sum, amount] = [bill[name], record[name]];
    bill[name] = sum === undefined || amount === undefined ? undefined : sum + amount;
  }
  if (UNASKED.includes(record.policy)) return;
  bill.steps++;
  bill.latencyMs += record.latencyMs;
  if (record.chosen === undefined) bill.failedSteps++;
  else bill.answers[record.chosen] = (bill.answers[record.chosen] ?? 0) + 1;
}

export function describeBill(bill: Bill): string {
  const { steps, failedSteps, answers, latencyMs, notices } = bill;
  const shares = Object.entries(answers).map(([model, count]) => `${count} by ${model}`);
  if (failedSteps > 0) shares.push(`${failedSteps} failed`);
  const summary =
    steps === 0
      ? ['No step went through DAA. If the program called a model, check whether its own settings name a base URL.']
      : [
          `${steps} ${steps === 1 ? 'step' : 'steps'} in ${(latencyMs / 1000).toFixed(1)} s: ${shares.join(', ')}.`,
          describeMoney(bill),
        ];
  return [...notices, ...summary].map((line) => `daa: ${line}`).join('\n');
}

function describeMoney({ costUsd, premiumCostUsd, savedUsd }: Bill): string {
  if (costUsd === undefined) return 'The cost is unknown, because a model has no price.';
  const spent = `Spent ${formatUsd(costUsd)}`;
  if (savedUsd === undefined || !premiumCostUsd) return `${spent}.`;
  const baseline = `about ${formatUsd(premiumCostUsd)} without DAA`;
  if (savedUsd < 0) return `${spent}, against ${baseline}: ${formatUsd(-savedUsd)} more, and nothing saved.`;
  return `${spent}, against ${baseline}: saved ${formatUsd(savedUsd)} (${formatPercent(savedUsd / premiumCostUsd, 0)}).`;
}
