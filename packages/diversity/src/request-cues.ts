import { textOf, type Message, type ModelRequest } from '@daa/spec';
import { endsOf, wordsIn } from './text.ts';
import { knownUnit, unitWords } from './units.ts';

/** What the question says about how its answer is written. Where no cue is found, more of the answer counts. */
export interface Cues {
  /** The task is about code or exact strings, where spacing and the form of a number carry meaning. */
  literal: boolean;
  /** The task asks for an amount, so `2.50` is not a version and `1/2` is not a date. */
  asksAmount: boolean;
  /** The task asks for a person, a place or a class, whose capitals say nothing. */
  asksName: boolean;
  /** The task asks two things, which one marked answer may not cover. */
  asksSeveral: boolean;
  /** Units that the question asks for, and that an answer may therefore leave out. */
  impliedUnits: readonly string[];
  /** The X of "What is X?", without spaces or capitals, since a reply may restate it. */
  subject: string | undefined;
  /** The text of each lettered option. */
  options: ReadonlyMap<string, string>;
  /** The task asks for a piece of work, such as an email, which no answer line can stand for. */
  asksWork: boolean;
  /** English number formats apply. Elsewhere `1,200` is one and a fifth. */
  isEnglish: boolean;
  task: string;
  words: ReadonlySet<string>;
}

export const PROMPT_END_LENGTH = 8000;

const CODE = /```(?!json)[a-z]|\b(?:def|function|fn|func) \w{1,80}\(|\b(?:print|console\.log)\(|\) => /;
const EXACT_STRINGS =
  /\b(?:case[- ]sensitive|(?:upper|lower|title|camel|snake)[- _]?case|capitali[sz]|whitespace|password|regex|base64|identifier|file ?name|user ?name|(?:shell|bash|terminal) command|(?:which|what|latest) (?:\w{1,20} )?version|version number)/i;
const ASKS_AMOUNT =
  /\bhow (?:many|much|long|far|old|fast|tall)\b|\b(?:calculate|compute|solve|evaluate|simplify|decimal)\b|\bthe (?:total|sum|value|cost|price|average|probability)\b|\d ?[+*×÷] ?\d/i;
const ASKS_NAME =
  /(?:^|[.?:] )who\b|\b(?:what|which) (?:city|country|planet|animal|colou?r)\b|\b(?:capital of|sentiment|classify|relationship)\b/im;
const ASKS_SEVERAL =
  /\band (?:by |in |at |for )?(?:who|what|when|where|which|why|whether|how)\b|\b(?:find|solve for|what (?:is|are)) (?:the )?\w{1,20} and\b/i;
const ASKED_UNIT = /\b(?:in|into) (?!total|all\b)(\p{L}{1,30})\?/u;
const COUNTED =
  /\bhow many (?:(?:more|total) )?((?:\p{L}{1,30} ){0,3}?\p{L}{1,30})(?= (?:do|does|did|is|are|was|were|will|would|can|could|should|must|has|have|had|in|of)\b|\?)/giu;
const ASKS_PERCENT = /\bwhat(?: is the)? percent(?:age)?\b(?! point)/i;
const UNIT_OR_WORD = /[$€£¥₹¢]|(?<!['’\p{L}])\p{L}+/gu;
const SCALE = /\b(?:thousands|millions|billions|pence|pennies)\b/;
const ASKS_WORK = new RegExp(
  String.raw`(?:^|[.!?:,] |\b(?:please|and|then|also|you|you to) )` +
    String.raw`(?:write (?:me |us )?(?:an?|some|code|tests)|` +
    String.raw`(?:create|generate|produce) (?:\w{1,20} ){0,3}(?:e-?mail|letter|report|summary|code|script|program|query)|` +
    String.raw`draft|compose|implement|rewrite|refactor|translate|summari[sz]e|(?:fix|debug|reply to) (?:this|the|my))\b`,
  'im',
);
const ENGLISH = /\b(?:the|what|which|how|who|when|many|much|does|and|with|this|that|you|calculate|compute)\b/i;
const OTHER_LANGUAGE = /\b(?:[Aa]nswer|[Rr]eply|[Rr]espond|[Ww]rite) in (?!English)\p{Lu}\p{Ll}/u;
const SUBJECT = /\b(?:what|who)(?: is| are| was| were|'s) ([^?\n]{1,120})\?/i;
const OPTION = /(?:^|\s)\(?([A-J])[).:] ([^\n]{1,200}?)(?=,? \(?[B-J][).:] |$)/gm;

const NO_CUES: Cues = { ...findCues(''), asksAmount: true, asksName: true };
const cuesByMessage = new WeakMap<Message, Cues>();

export function cuesOf(request: ModelRequest | undefined): Cues {
  const task = request?.messages.findLast(({ role }) => role === 'user');
  if (!task) return NO_CUES;
  const cues = cuesByMessage.get(task) ?? findCues(endsOf(textOf(task), PROMPT_END_LENGTH));
  cuesByMessage.set(task, cues);
  return cues;
}

export function squeeze(text: string): string {
  return text.replace(/\s+/g, '').toLowerCase();
}

function findCues(task: string): Cues {
  const isOneQuestion = task.indexOf('?') === task.lastIndexOf('?');
  const subject = isOneQuestion ? SUBJECT.exec(task)?.[1] : undefined;
  const options = new Map(Array.from(task.matchAll(OPTION), ([, letter, text]) => [letter!, text!.trim()]));

  let words: Set<string> | undefined;
  return {
    literal: CODE.test(task) || EXACT_STRINGS.test(task),
    asksAmount: (ASKS_AMOUNT.test(task) || ASKS_PERCENT.test(task)) && !/\b(?:version|clause)\b/i.test(task),
    asksSeveral: ASKS_SEVERAL.test(task),
    asksName: ASKS_NAME.test(task),
    impliedUnits: isOneQuestion ? impliedUnitsOf(task) : [],
    subject: subject && squeeze(subject),
    options: options.has('A') && options.has('B') ? options : new Map(),
    asksWork: ASKS_WORK.test(task),
    isEnglish: (ENGLISH.test(task) || !/\p{L}{2}/u.test(task)) && !OTHER_LANGUAGE.test(task),
    task,
    get words() {
      return (words ??= new Set(wordsIn(task)));
    },
  };
}

function impliedUnitsOf(task: string): string[] {
  const counted = [...task.matchAll(COUNTED)].map(([, phrase]) => unitWords(phrase!));
  // To "How many dozen eggs?", "3 dozen" says 3, and "3 eggs" does not.
  if (counted.length > 0) return counted.length === 1 ? [counted[0]!.join(' '), counted[0]![0]!] : [];
  if (ASKS_PERCENT.test(task)) return ['%'];
  const asked = ASKED_UNIT.exec(task)?.[1];
  if (asked) return unitWords(asked);
  // A question that speaks in one currency, or in one unit throughout, leaves no doubt of its answer's.
  const units = new Set(task.match(UNIT_OR_WORD)?.flatMap((word) => knownUnit(word) ?? []));
  const currencies = [...units].filter((unit) => /\p{Sc}/u.test(unit));
  const implied = currencies.length > 0 ? currencies : [...units];
  return implied.length === 1 && !SCALE.test(task) ? implied : [];
}
