import { createInterface } from 'node:readline/promises';
import { formatUsd } from '@daa/report';
import { countImages, textOf, type ModelRequest } from '@daa/spec';
import { totalEstimate, type Checkpoint, type CostRange, type ModelEstimate, type RecordingPlan } from '@daa/training';
import { note, table } from '../../output.ts';
import type { RecordFlags } from './define.ts';

const SHOWN_CHARACTERS = 600;
const SHOWN_MESSAGES = 8;
const TRIFLING_USD = 0.01;

/** Undefined where there is no terminal, and so nobody to ask. */
export async function confirm(question: string): Promise<boolean | undefined> {
  if (!process.stdin.isTTY || !process.stderr.isTTY) return undefined;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  // Ctrl+C and Ctrl+D reject, and mean no.
  const reply = await terminal.question(`${question} [y/N] `).catch(() => '');
  terminal.close();
  return /^y/i.test(reply.trim());
}

export async function mayProceed(checkpoint: Checkpoint, { yes, budget, trustGrades }: RecordFlags): Promise<boolean> {
  if (checkpoint.type === 'grading')
    return trustGrades ?? (!yes && (await confirm(`${checkpoint.problem}\nGo on anyway?`)) === true);
  const { type, spentUsd, rest, models } = checkpoint;
  const lead = type === 'estimate' ? 'The first questions cost' : 'The spend has passed the estimate, at';
  note(`${estimateTable(models)}\n${lead} ${formatUsd(spentUsd)}. The rest should cost ${rangeOf(rest)}.`);
  if (yes || rest.highUsd < TRIFLING_USD) return true;
  // A script that gave a budget has already said how far to go.
  return (await confirm('Go on?')) ?? (type === 'estimate' || budget !== undefined);
}

export function whyStopped(checkpoint: Checkpoint): string {
  if (checkpoint.type === 'grading') return `${checkpoint.problem} If the grades are right, pass --trust-grades.`;
  return checkpoint.type === 'estimate'
    ? 'It stopped after the first questions.'
    : 'It stopped because the spend passed the estimate; --budget or --yes lets it go on.';
}

export function describePlan(
  plan: RecordingPlan,
  models: readonly ModelEstimate[],
  {
    firstRequest,
    budgetUsd,
    paysForGrades,
  }: { firstRequest?: ModelRequest; budgetUsd?: number; paysForGrades: boolean },
): string {
  const isGuess = models.some(({ calls, measured }) => calls > 0 && !measured);
  const cost = `${rangeOf(totalEstimate(models))}${paysForGrades ? ', and any calls of the judge or the verifier' : ''}`;
  return [
    firstRequest && describeRequest(firstRequest),
    estimateTable(models),
    `${plan.questions.length} questions. Estimated cost: ${cost}.`,
    isGuess && 'That is a guess. The first few questions will give a better one.',
    plan.outdated > 0 &&
      `${plan.outdated} recorded answers are of another model id, prompt or setting, or were cut off. They will be replaced, and kept in a copy.`,
    budgetUsd !== undefined && `Budget: ${formatUsd(budgetUsd)}, of which ${formatUsd(plan.spentUsd)} is spent.`,
  ]
    .filter((line) => typeof line === 'string')
    .join('\n');
}

function describeRequest({ messages, tools, ...settings }: ModelRequest): string {
  const lines = messages.map((message) => {
    const calls = message.role === 'assistant' && message.tool_calls ? JSON.stringify(message.tool_calls) : '';
    return `${message.role}: ${shortened(textOf(message) + calls)}${' [image]'.repeat(countImages([message]))}`;
  });
  const hidden = lines.length - SHOWN_MESSAGES;
  if (hidden > 1) lines.splice(SHOWN_MESSAGES / 2, hidden, `[${hidden} more messages]`);
  if (tools) lines.push(`tools: ${shortened(tools.map((tool) => tool.function.name).join(', '))}`);
  for (const [name, value] of Object.entries(settings))
    if (value !== undefined) lines.push(`${name}: ${shortened(JSON.stringify(value))}`);
  return ['The first request:', ...lines].join('\n').replaceAll('\n', '\n  ');
}

function shortened(text: string): string {
  const hidden = text.length - 2 * SHOWN_CHARACTERS;
  return hidden > 0
    ? `${text.slice(0, SHOWN_CHARACTERS)} [${hidden} more characters] ${text.slice(-SHOWN_CHARACTERS)}`
    : text;
}

function rangeOf({ costUsd, lowUsd, highUsd }: CostRange): string {
  return highUsd === 0 ? formatUsd(0) : `${formatUsd(costUsd)} (${formatUsd(lowUsd)} to ${formatUsd(highUsd)})`;
}

function estimateTable(models: readonly ModelEstimate[]): string {
  return table(
    ['Model', 'Calls', 'Already paid', 'Tokens an answer', 'Estimate'],
    models.map(({ model, calls, reused, outputTokens, costUsd }) => [
      model,
      calls,
      reused,
      `~${outputTokens}`,
      formatUsd(costUsd),
    ]),
  );
}
