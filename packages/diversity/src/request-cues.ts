import { textOf, type Message, type ModelRequest } from '@daa/spec';

/** What the question says about how its answer should be read. */
export interface Cues {
  /** The task is about code or exact strings, where case, spacing and the form of a number carry meaning. */
  literal: boolean;
  /** The task is one question, and asks for an amount. */
  asksQuantity: boolean;
  /** The X of "What is X?", without spaces or capitals, since a reply may restate it. */
  subject: string | undefined;
  /** The text of each lettered option. */
  options: ReadonlyMap<string, string>;
  /** The prompt asks for answer tags, so the caller's parser would miss an answer without them. */
  asksTags: boolean;
}

const NO_CUES: Cues = { literal: false, asksQuantity: false, subject: undefined, options: new Map(), asksTags: false };
const EDGE_CHARACTERS = 8000;

const CODE = /```(?!json)[a-z]|\b(?:def|function|fn|func) \w{1,80}\(|\b(?:print|console\.log)\(|\) => /;
const EXACT_STRINGS =
  /\b(?:case[- ]sensitive|(?:upper|lower|title|camel|snake)[- _]?case|capitali[sz]|whitespace|password|regex|base64|identifier|file ?name|user ?name|(?:shell|bash|terminal) command|(?:which|what|latest) (?:\w{1,20} )?version|version number)/i;
const ASKS_QUANTITY =
  /\bhow (?:many|much|long|far|old|fast|tall)\b|\b(?:calculate|compute)\b|\bwhat(?: is|'s| was) the (?:total|sum|number|cost|price|average)\b/i;
const ASKS_MORE = /\b(?:who|whom|why|explain|describe|compare|list|write|each of)\b/i;
const SUBJECT = /\b(?:what|who)(?: is| are| was| were|'s) ([^?\n]{1,120})\?/i;
const OPTION = /(?:^|\s)\(?([A-J])[).:] ([^\n]{1,200}?)(?=,? \(?[B-J][).:] |$)/gm;

const cuesByMessage = new WeakMap<Message, Cues>();

export function cuesOf(request: ModelRequest | undefined): Cues {
  const messages = request?.messages ?? [];
  const task = messages.findLast(({ role }) => role === 'user');
  if (!task) return NO_CUES;
  const cues = cuesByMessage.get(task) ?? findCues(textOf(task));
  cuesByMessage.set(task, cues);
  const instructions = messages.filter(({ role }) => role === 'system' || role === 'developer');
  return instructions.some((message) => asksTags(textOf(message))) ? { ...cues, asksTags: true } : cues;
}

function asksTags(prompt: string): boolean {
  return prompt.includes('<answer>') && prompt.includes('</answer>');
}

export function squeeze(text: string): string {
  return text.replace(/\s+/g, '').toLowerCase();
}

function findCues(whole: string): Cues {
  // A long message is a document with a question at one end.
  const task =
    whole.length > 2 * EDGE_CHARACTERS ? `${whole.slice(0, EDGE_CHARACTERS)}\n${whole.slice(-EDGE_CHARACTERS)}` : whole;
  const isOneQuestion = task.indexOf('?') === task.lastIndexOf('?');
  const subject = isOneQuestion ? SUBJECT.exec(task)?.[1] : undefined;
  const options = new Map(Array.from(task.matchAll(OPTION), ([, letter, text]) => [letter!, text!.trim()]));
  return {
    literal: CODE.test(task) || EXACT_STRINGS.test(task),
    asksQuantity: isOneQuestion && ASKS_QUANTITY.test(task) && !ASKS_MORE.test(task),
    subject: subject && squeeze(subject),
    options: options.has('A') && options.has('B') ? options : NO_CUES.options,
    asksTags: asksTags(task),
  };
}
