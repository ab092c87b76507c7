import { isDeepStrictEqual } from 'node:util';
import { parseArguments, textOf, type Answer, type Message } from '@daa/spec';

/** How many of the latest assistant turns are searched for repeats. */
const RECENT_TURNS = 12;
const FAILURES_WHEN_STUCK = 2;
const SAME_RESULTS_WHEN_STUCK = 3;

/** A tool call, or the text of a turn that called no tool, with what came back. */
interface Act {
  tool: string | undefined;
  input: string;
  result: Message | undefined;
}

export interface ErrorSignals {
  /** The latest turn's actions that failed or changed nothing. */
  fruitless: Act[];
  /** The run keeps repeating such an action. */
  stuck: boolean;
}

/** Reads from the end of a conversation whether its latest actions got anywhere. */
export function readErrorSignals(messages: readonly Message[]): ErrorSignals {
  const [latest = [], ...earlier] = recentTurns(messages);
  const signals: ErrorSignals = { fruitless: [], stuck: false };
  for (const act of latest) {
    // An action in plain text counts only in an unbroken row, since people do repeat themselves in a chat.
    const before = (act.tool === undefined ? earlier.slice(0, SAME_RESULTS_WHEN_STUCK - 1) : earlier).flat();
    const repeats = before.filter((other) => other.tool === act.tool && sameInput(other, act));
    const sameResults = 1 + repeats.filter((other) => sameResult(other, act)).length;
    const failures = failed(act) ? 1 + repeats.filter(failed).length : 0;
    if (failures > 0 || sameResults > 1) signals.fruitless.push(act);
    if (failures >= FAILURES_WHEN_STUCK || sameResults >= SAME_RESULTS_WHEN_STUCK) signals.stuck = true;
  }
  return signals;
}

/** Whether an answer would do again what has just failed or changed nothing. */
export function repeatsFailure({ text, toolCalls }: Answer, { fruitless }: ErrorSignals): boolean {
  return fruitless.some(({ tool, input }) =>
    tool === undefined
      ? toolCalls.length === 0 && text === input
      : toolCalls.some((call) => call.name === tool && isDeepStrictEqual(call.arguments, parseArguments(input))),
  );
}

/** The actions of each turn, the latest first. */
function recentTurns(messages: readonly Message[]): Act[][] {
  const turns: Act[][] = [];
  let results = new Map<string, Message>();
  for (let index = messages.length - 1; index >= 0 && turns.length < RECENT_TURNS; index--) {
    const message = messages[index]!;
    if (message.role === 'tool') results.set(message.tool_call_id, message);
    if (message.role !== 'assistant') continue;
    const calls = (message.tool_calls ?? []).map(({ id, function: call }) => ({
      tool: call.name,
      input: call.arguments,
      result: results.get(id),
    }));
    turns.push(calls.length > 0 ? calls : [{ tool: undefined, input: textOf(message), result: messages[index + 1] }]);
    results = new Map();
  }
  return turns;
}

function sameInput(first: Act, second: Act): boolean {
  if (first.input === second.input) return true;
  // Keys in another order, or other spacing.
  return first.tool !== undefined && isDeepStrictEqual(parseArguments(first.input), parseArguments(second.input));
}

function sameResult({ result: first }: Act, { result: second }: Act): boolean {
  return first !== undefined && second !== undefined && isDeepStrictEqual(partsOf(first), partsOf(second));
}

function partsOf({ content }: Message): string[] {
  if (!Array.isArray(content)) return [content ?? ''];
  return content.map((part) => (part.type === 'text' ? part.text : part.image_url.url));
}

function failed({ result }: Act): boolean {
  return result !== undefined && 'is_error' in result && result.is_error === true;
}
