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
  /** The task asks for a piece of work, such as code or an email, which no answer line can stand for. */
  asksWork: boolean;
  /** The prompt shows a way to mark the answer, such as a box or an "Answer:" line. */
  showsMark: boolean;
  /** How many things the task asks. One marked answer does not cover two. */
  parts: number;
  /** The words and the number formats that the rules know apply. */
  isEnglish: boolean;
}

const NO_CUES: Cues = {
  literal: false,
  asksQuantity: false,
  subject: undefined,
  options: new Map(),
  asksTags: false,
  asksWork: false,
  showsMark: false,
  parts: 1,
  isEnglish: true,
};
const EDGE_CHARACTERS = 8000;

const CODE = /```(?!json)[a-z]|\b(?:def|function|fn|func) \w{1,80}\(|\b(?:print|console\.log)\(|\) => /;
const EXACT_STRINGS =
  /\b(?:case[- ]sensitive|(?:upper|lower|title|camel|snake)[- _]?case|capitali[sz]|whitespace|password|regex|base64|identifier|file ?name|user ?name|(?:shell|bash|terminal) command|(?:which|what|latest) (?:\w{1,20} )?version|version number)/i;
const ASKS_QUANTITY =
  /\bhow (?:many|much|long|far|old|fast|tall)\b|\b(?:calculate|compute)\b|\bwhat(?: is|'s| was) the (?:total|sum|number|cost|price|average)\b/i;
const ASKS_MORE = /\b(?:who|whom|why|explain|describe|compare|list|write|each of)\b/i;
const ASKS_WORK = new RegExp(
  String.raw`(?:^|[.!?:,] |\b(?:please|and|then|also|you|you to) )` +
    String.raw`(?:write (?:me |us )?(?:an?|some|code|tests)|` +
    String.raw`(?:create|generate|produce) (?:\w{1,20} ){0,3}(?:e-?mail|letter|report|summary|code|script|program|query)|` +
    String.raw`draft|compose|implement|rewrite|refactor|translate|summari[sz]e|(?:fix|debug|reply to) (?:this|the|my))\b` +
    String.raw`|\bhow (?:do|can|should) (?:I|we)\b`,
  'im',
);
const FURTHER_QUESTION =
  /[?？](?=\s|$)|\band (?:by |in |at |for )?(?:who|what|when|where|which|why|how)\b(?=[^.?]{0,200}\?)/gi;
const LABELLED_PART = /(?:^|\s)\(?[a-h]\) (?:who|what|when|where|which|why|how|find|give|name|compute|calculate)\b/gim;
const SHOWS_MARK = /\\boxed|\banswer(?: is\b|["'*]{0,2}:|>)/i;
const ENGLISH = /\b(?:the|what|which|how|who|when|many|much|does|and|with|this|that|you|calculate|compute)\b/i;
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
    asksWork: ASKS_WORK.test(task),
    showsMark: SHOWS_MARK.test(task),
    parts: Math.max(task.match(FURTHER_QUESTION)?.length ?? 1, task.match(LABELLED_PART)?.length ?? 1),
    isEnglish: ENGLISH.test(task) || !/\p{L}{2}/u.test(task),
  };
}
