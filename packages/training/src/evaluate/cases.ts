import { describe } from '@daa/engine';
import { premiumAttempt, type Attempt, type Outcome, type Row } from '@daa/router/fit';
import { textOf, type Message } from '@daa/spec';

export interface CaseAnswer {
  model: string;
  text: string;
  correct: boolean;
}

/** One question and what the policy did with it, with every text whole. */
export interface Case {
  id: string;
  /** The start of the task, after whatever all the tasks open with. */
  title: string;
  messages: { role: string; text: string }[];
  expected?: string;
  called: string[];
  /** Left out when no answer could be used. */
  served?: CaseAnswer;
  premium: CaseAnswer;
  /** The other answers that the policy saw. */
  others: CaseAnswer[];
}

export interface Cases {
  /** Every question on which the policy was wrong and the premium model right. */
  losses: Case[];
  /** How many went the other way. */
  wins: number;
  /** One question for each of the commonest ways of deciding. */
  samples: Case[];
}

const MAX_SAMPLES = 5;
const TITLE_LENGTH = 110;

/** `outcomes` has one entry for each of `rows`. */
export function casesOf(rows: readonly Row[], outcomes: readonly Outcome[]): Cases {
  const opening = sharedOpening(rows.map(({ trace }) => trace.task));
  const caseAt = (index: number): Case => caseOf(rows[index]!, outcomes[index]!, opening.length);
  const leadAt = (index: number): number =>
    Number(outcomes[index]!.correct) - Number(premiumAttempt(rows[index]!).correct);
  const indices = [...rows.keys()];
  const kinds = Map.groupBy(indices, (index) => JSON.stringify([outcomes[index]!.called, outcomes[index]!.chosen]));
  const commonest = [...kinds.values()].sort((first, second) => second.length - first.length).slice(0, MAX_SAMPLES);
  return {
    losses: indices.filter((index) => leadAt(index) < 0).map(caseAt),
    wins: indices.filter((index) => leadAt(index) > 0).length,
    samples: commonest.map(([index]) => caseAt(index!)),
  };
}

function caseOf(row: Row, { asked, called, chosen, correct }: Outcome, titleStart: number): Case {
  const { id, messages, expected } = row.question;
  const premium = premiumAttempt(row);
  const served = asked.find((attempt) => attempt.candidate.model === chosen && attempt.correct === correct);
  const title = row.trace.task.slice(titleStart).replace(/\s+/g, ' ').trim();
  return {
    id,
    title: title.length > TITLE_LENGTH ? `${title.slice(0, TITLE_LENGTH).toWellFormed()}…` : title,
    messages: messages.map((message) => ({ role: message.role, text: wholeText(message) })),
    expected: typeof expected === 'string' ? expected : JSON.stringify(expected, null, 2),
    called,
    served: served && answerOf(served),
    premium: answerOf(premium),
    others: asked.filter((attempt) => attempt !== served && attempt !== premium).map(answerOf),
  };
}

function answerOf({ candidate: { model, answer }, correct }: Attempt): CaseAnswer {
  return { model, text: answer ? describe(answer) : '', correct };
}

function wholeText(message: Message): string {
  const calls = message.role === 'assistant' ? (message.tool_calls ?? []) : [];
  return [textOf(message), ...calls.map(({ function: call }) => `${call.name}(${call.arguments})`)].join('\n').trim();
}

/** The whole lines that every task starts with, which would crowd the question out of a title. */
function sharedOpening(tasks: readonly string[]): string {
  let opening = tasks[0]?.trimEnd() ?? '';
  do opening = opening.slice(0, opening.slice(0, -1).lastIndexOf('\n') + 1);
  while (!tasks.every((task) => task.startsWith(opening)));
  return opening;
}
