import { isSystem, textOf, type Message, type ModelRequest } from '@daa/spec';
import { isObject } from './json.ts';
import { BOX, STATEMENT, type Marker } from './marks.ts';
import { PROMPT_END_LENGTH } from './request-cues.ts';
import { endsOf } from './text.ts';

/** The format that a prompt lays down. Only this lets a part of a reply go uncompared. */
export interface PromptFormat {
  markers: readonly Marker[];
  /** Labels of sections that hold the model's working, such as `Explanation:`. */
  workingLabels: readonly string[];
  /** JSON fields that hold the model's working. */
  workingFields: readonly string[];
  /** The prompt shows a JSON object with an answer or working in it, so the object is the reply. */
  showsJson: boolean;
}

const WORKING_NAMES =
  'reason(?:ing)?|explanation|rationale|justification|thoughts?|think(?:ing)?|scratchpad|chain_of_thought';
const WORKING = new RegExp(String.raw`^\W*(?:${WORKING_NAMES})\W*$`, 'i');
const WORKING_FIELD = new RegExp(String.raw`["'\x60](${WORKING_NAMES})["'\x60]`, 'gi');
/** These are working beside an `answer` field. Beside a `result`, they may be the finding itself. */
const MAY_BE_CONTENT = /^(?:reason|explanation|justification)$/;
const ANSWER_FIELD = /["'`](?:final_?)?answer["'`](?: ?:| field| key)/i;

const PLACEHOLDER = String.raw`\[\p{L}[^\][\n]{0,60}\]|<[^<>\n]{1,60}>|\{{1,2}[^{}\n"]{1,60}\}{1,2}|\$[A-Z_]{1,20}|\b[XN]\b|\.{3}|…|_{3,9}`;
/** A line to fill in, in quotes or on a line of its own: `Action: Answer("[choice]")`, `#### <number>`. */
const TEMPLATE = new RegExp(
  String.raw`(?:^|(?<=[\s:(])["'\x60“]|(?<=(?:format|form|with|line):? ))` +
    String.raw`(?<before>(?:\p{L}[\p{L} _]{0,30}(?::|=>?| is)|#{3,4}) ?(?:\w{1,20}(?=\())?[("'[*]{0,3}?)` +
    String.raw`(?:${PLACEHOLDER})(?<after>["']?[)\]]{1,2}|)`,
  'gmu',
);
const QUOTED_LABEL = /(?<=[\s:(])["'`“](?<before>\p{L}[\p{L} _]{0,30}(?::|answer is)|#{3,4}) ?["'`”]/gu;
const TAG =
  /<(?<name>[\p{L}_][\p{L}\d_-]{0,30})>(?:(?<inside>[^<]{0,80})<\/\k<name>>)?(?<named>`? (?:xml )?tags?\b)?/giu;
const STANDS_IN = new RegExp(String.raw`^\s*(?:${PLACEHOLDER}|your .*|.* here)?\s*$`, 'iu');
const BLOCK_EDGE = /(?<![=<[#*-])[=<[#*-]{1,5}(?:(?<opens>START|BEGIN)|END|DONE)(?:[_ ][A-Z]{1,20})?[=>\]#*-]{1,5}/g;
/** Words that set a format apart from data that only looks like one. */
const INSTRUCTS =
  /\b(?:format\w*|form|end|finish|conclude|last line|final line|reply|respond|answer|output|put|mark|wrap|enclose|return|give|provide)\b/i;
const INSTRUCTION_REACH = 200;
const MAX_MARKERS = 20;
const WORKED_EXAMPLE = /(?:^|[.:] )The answer is [^\n]{1,40}\n/m;

const ANSWER_TAGS: Marker = { before: '<answer>', after: '</answer>' };
/** The marks that models use unasked. */
export const USUAL_FORMAT: PromptFormat = {
  markers: [ANSWER_TAGS, { before: '<final_answer>', after: '</final_answer>' }, BOX, STATEMENT],
  workingLabels: [],
  workingFields: ['reasoning'],
  showsJson: true,
};

const formatByMessage = new WeakMap<Message, PromptFormat>();

/** With no request there is no prompt to ask, and the usual marks are taken at their word. */
export function promptFormatOf(request: ModelRequest | undefined): PromptFormat {
  if (!request) return USUAL_FORMAT;
  const { messages, responseFormat } = request;
  const task = messages.findLast(({ role }) => role === 'user');
  const formats = messages
    .filter((message) => message === task || isSystem(message))
    .map((message) => {
      const format = formatByMessage.get(message) ?? findFormat(endsOf(textOf(message), PROMPT_END_LENGTH));
      formatByMessage.set(message, format);
      return format;
    });
  const markers = new Map(formats.flatMap((format) => format.markers).map((marker) => [marker.before, marker]));
  return {
    // Beside answer tags, a line to fill in shows what goes inside them.
    markers: [...markers.values()]
      .filter(({ before }) => !markers.has(ANSWER_TAGS.before) || before.startsWith('<'))
      .slice(0, MAX_MARKERS),
    workingLabels: formats.flatMap((format) => format.workingLabels),
    workingFields: [...formats.flatMap((format) => format.workingFields), ...workingFieldsOf(responseFormat?.schema)],
    showsJson: formats.some((format) => format.showsJson),
  };
}

export function isWorkingName(name: string): boolean {
  return WORKING.test(name);
}

function workingFieldsOf(schema: unknown): string[] {
  const properties = isObject(schema) && isObject(schema.properties) ? Object.entries(schema.properties) : [];
  return properties
    .filter(([name, property]) => isWorkingName(name) && isObject(property) && !('enum' in property))
    .map(([name]) => name.toLowerCase());
}

function findFormat(prompt: string): PromptFormat {
  const isInstructed = ({ index }: RegExpExecArray): boolean =>
    INSTRUCTS.test(prompt.slice(Math.max(0, index - INSTRUCTION_REACH), index));
  const lines = [...prompt.matchAll(TEMPLATE), ...prompt.matchAll(QUOTED_LABEL)]
    .filter(isInstructed)
    .map(({ groups }): Marker => ({ before: groups!.before!.trim(), after: groups!.after || undefined }));
  const tags = [...prompt.matchAll(TAG)].flatMap((match): Marker[] => {
    const { name = '', inside, named } = match.groups!;
    const isShown = named !== undefined || (inside !== undefined && STANDS_IN.test(inside));
    const isAsked = /answer$/i.test(name) ? prompt.includes(`</${name}>`) || isShown : isShown && isInstructed(match);
    return isAsked ? [{ before: `<${name}>`, after: `</${name}>` }] : [];
  });
  const edges = [...prompt.matchAll(BLOCK_EDGE)].filter(isInstructed);
  const [opens, closes] = [edges.find(({ groups }) => groups!.opens), edges.find(({ groups }) => !groups!.opens)];
  const markers = [
    ...tags,
    ...(opens && closes ? [{ before: opens[0], after: closes[0] }] : []),
    ...(/\\boxed|\bin a box\b/.test(prompt) ? [BOX] : []),
    ...lines.map((line) => (/^(?:the |final )*answer(?::| is)\W*$/i.test(line.before) ? STATEMENT : line)),
    ...(WORKED_EXAMPLE.test(prompt) ? [STATEMENT] : []),
  ];
  const workingFields = Array.from(prompt.matchAll(WORKING_FIELD), ([, name]) => name!.toLowerCase()).filter(
    (name) => ANSWER_FIELD.test(prompt) || !MAY_BE_CONTENT.test(name),
  );
  if (/\bjson\b/i.test(prompt) && /\breasoning\b/i.test(prompt)) workingFields.push('reasoning');
  return {
    markers: markers.filter(({ before }) => !isWorkingName(before)),
    workingLabels: lines.map(({ before }) => before).filter(isWorkingName),
    workingFields,
    showsJson: ANSWER_FIELD.test(prompt) || workingFields.some((name) => prompt.includes(`"${name}":`)),
  };
}
