import { isDeepStrictEqual } from 'node:util';
import { parseArguments, textOf, type Answer, type Diversity, type Message, type ToolCall } from '@daa/spec';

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
  /** The keys of the latest turn's actions that failed or changed nothing. */
  fruitless: Set<string>;
  /** The run keeps repeating such an action. */
  stuck: boolean;
}

const NO_SIGNALS: ErrorSignals = { fruitless: new Set(), stuck: false };

/** Reads from the end of a conversation whether its latest actions got anywhere. */
export function readErrorSignals(messages: readonly Message[], diversity: Diversity): ErrorSignals {
  const turns = recentTurns(messages);
  if (turns.length === 0) return NO_SIGNALS;
  const tools = new Set(turns[0]?.map(({ tool }) => tool));
  const keyOf = ({ tool, input }: Act): string =>
    tool === undefined ? input : callKey({ name: tool, arguments: parseArguments(input) }, diversity);
  // An action in plain text counts only when it recurs at once, since people do repeat themselves in a chat.
  const [latest = [], ...earlier] = (tools.has(undefined) ? turns.slice(0, SAME_RESULTS_WHEN_STUCK) : turns).map(
    (acts) => new Map(acts.filter(({ tool }) => tools.has(tool)).map((act) => [keyOf(act), act])),
  );

  const signals: ErrorSignals = { fruitless: new Set(), stuck: false };
  for (const [key, act] of latest) {
    const repeats = earlier.flatMap((acts) => acts.get(key) ?? []);
    const sameResults = 1 + repeats.filter((other) => sameResult(other, act)).length;
    const failures = failed(act) ? 1 + repeats.filter(failed).length : 0;
    if (failures > 0 || sameResults > 1) signals.fruitless.add(key);
    if (failures >= FAILURES_WHEN_STUCK || sameResults >= SAME_RESULTS_WHEN_STUCK) signals.stuck = true;
  }
  return signals;
}

/** Whether an answer would do again what has just failed or changed nothing. */
export function repeatsFailure(
  { text, toolCalls }: Answer,
  { fruitless }: ErrorSignals,
  diversity: Diversity,
): boolean {
  if (fruitless.size === 0) return false;
  return toolCalls.length === 0
    ? fruitless.has(text)
    : toolCalls.some((call) => fruitless.has(callKey(call, diversity)));
}

/** The same for calls that differ only in spacing or in the order of their keys. */
function callKey(call: Pick<ToolCall, 'name' | 'arguments'>, diversity: Diversity): string {
  return diversity.read({ text: '', toolCalls: [call] }).key;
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

function sameResult({ result: first }: Act, { result: second }: Act): boolean {
  return first !== undefined && second !== undefined && isDeepStrictEqual(partsOf(first), partsOf(second));
}

function partsOf({ content }: Message): string[] {
  if (!Array.isArray(content)) return [content ?? ''];
  return content.map((part) => (part.type === 'text' ? part.text : part.image_url.url));
}

function failed({ result }: Act): boolean {
  return (result?.role === 'tool' || result?.role === 'user') && result.is_error === true;
}
