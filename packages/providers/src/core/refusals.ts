// The one place that reads a vendor's refusal of a request, and says what the next attempt should go without.
import type { Api, ModelRequest } from '@daa/spec';
import { effortOf, mapExtended, withinLimits, type Feature } from './features.ts';
import { isRecord } from './json.ts';

export interface Refusal {
  message: string;
  request: ModelRequest;
  api: Api;
  without: ReadonlySet<Feature>;
}

/** Tells a refusal of a feature from one of a wrong value, which is the caller's to mend. */
const UNSUPPORTED =
  /unsupported|(not|n't) (be |yet |currently )?(support|allow|permit|enabled|compatible|available|implemented|accept)|unavailable|deprecated|unknown|unrecognized|unexpected|extra.(inputs|forbidden)|cannot (both|be used)|must contain the word|may (only|not) be|only .{0,40}(allowed|supported)|must be (verified|unset)|no endpoints found|requires? /i;

/** In order: the first that a message matches, and that changes the request, is tried. */
const RULES: [feature: Feature, names: RegExp, onlyIfUnsupported?: true][] = [
  ['chatApi', /v1\/responses|responses (api|endpoint)|not a chat model|not supported.{0,80}chat\/completions/i],
  ['legacyMaxTokens', /use .?max_completion_tokens/i],
  ['modernMaxTokens', /max_completion_tokens/, true],
  ['logprobs', /log_?probs/i],
  ['streamUsage', /stream_options|include_usage/],
  ['stream', /verified to stream|stream(ing)?\W{1,4}(is |does )?not support|not support stream/i],
  ['markOptions', /cache_control.{0,30}(scope|ttl)/, true],
  ['cacheMarks', /cache_control(?!.{0,30}(scope|ttl))/, true],
  ['addedMarks', /cache_control/],
  ['theseMarks', /cache_control/],
  ['optionalBlocks', /tool_reference|tool reference|configuration_update|reasoning_deadline|current_time_reminder/i],
  [
    'prefill',
    /prefill|expected last role|final assistant content|must end with a user|ending with a model turn|last message.{0,40}user/i,
  ],
  ['userAfterTool', /role .?user.? after role .?tool/i],
  [
    'laterSystem',
    /system.{0,40}(beginning|first|message|role)|role.{0,40}system|only one system|messages\.\d+\.role|input tag .system/i,
  ],
  ['systemRole', /(system|developer).{0,30}not (support|enabled)|not support .?system/i],
  ['repeatedRoles', /must alternate|should alternate|successive (user|assistant)|first message must/i],
  ['longCallIds', /tool.call.id.{0,120}(length of 9|9 (letters|char)|too long)/i],
  ['rootUnions', /(any|one|all)Of.{0,60}top.level|top.level.{0,60}(any|one|all)Of|schema must (be|have).{0,40}object/i],
  ['strictTools', /\bstrict\b|invalid schema for function|grammar is too large|schema is too complex/i],
  [
    'richSchemas',
    /invalid (json )?schema for (function|tool)|input_schema|function_?declarations|tools.{0,30}parameters|schema conversion|missing field .parameters/i,
  ],
  ['names', /messages.{0,40}\bname\b/, true],
  ['textParts', /content.{0,60}(must be a|valid|expected a?) ?string|sequence, expected a string/i],
  ['brokenArguments', /arguments.{0,60}(valid json|json format|parse)|(invalid|parse).{0,40}arguments/i],
  ['emptyMessages', /(message|content).{0,80}(not be empty|non-empty|is empty|either content or)/i],
  ['nullContent', /content.{0,60}(null|none|required|missing)|missing field .content/i],
  ['unsignedCalls', /missing.{0,20}thought.?signature/i],
  ['unsignedDetails', /missing.{0,20}thought.?signature|reasoning.details to be preserved/i],
  ['turnsWithoutReasoning', /missing .?reasoning_content|reasoning_content.{0,60}(must be passed|is missing)/i],
  ['reasoningFields', /reasoning_(content|details)|messages.{0,60}\breasoning\b/, true],
  ['encryptedReasoning', /encrypted.content/i, true],
  ['thinking', /must start with a thinking block|expected .thinking. or/i],
  ['thinkingBudget', /thinking\.type\.enabled|budget_tokens/, true],
  ['topP', /top_?p\b/i, true],
  ['temperature', /temperature/i, true],
  ['stop', /\bstop(_?sequences)?\b/i, true],
  ['stop', /\bstop(_?sequences)?\b.{0,80}(too long|maximum|at most|more than|exceed)/i],
  ['parallelToolCalls', /parallel_tool_calls/, true],
  ['forcedTool', /tool.choice/i, true],
  ['responseFormat', /response.?format|json.?schema|output_config\.format|text\.format|response mime/i, true],
];

/** The objection may be to this request's content alone, so the next request tries again. */
const PASSING = /^(responseFormat|nativeTurns|thinking|strictTools|addedMarks|theseMarks|room:.*)$/;

export function isLasting(feature: Feature): boolean {
  return !PASSING.test(feature);
}

/** What a refusal may be asking for, the likeliest first. Each entry is to be left out as a whole. */
export function* remediesFor(refusal: Refusal): Generator<Feature[]> {
  const { message } = refusal;
  const isUnsupported = UNSUPPORTED.test(message);
  yield outputLimit(refusal);
  for (const [feature, names, onlyIfUnsupported] of RULES)
    if (names.test(message) && (isUnsupported || !onlyIfUnsupported)) yield [feature];
  // A Gemini client's own settings for thinking stand in place of the effort, and so must go with it.
  const ownThinking: Feature[] = refusal.api === 'google' && NAMES_EFFORT.test(message) ? ['field:thinkingConfig'] : [];
  yield ownThinking;
  for (const features of efforts(refusal, isUnsupported)) yield [...ownThinking, ...features];
  yield betas(refusal);
  if (isUnsupported) yield* fields(refusal);
  if (/signature|thinking|encrypted|reasoning|not persisted/i.test(message)) yield ['nativeTurns'];
}

const OUTPUT_LIMIT = /max_?(completion_|output_?|new_)?tokens|in the (completion|output)/i;
const PROMPT_AND_WINDOW = [
  /must be <= (?<window>\d+)\. Given: (?<prompt>\d+)/,
  /(?<prompt>\d+) \+ \d+ > (?<window>\d+)/,
  /context length (?:is|of) (?:only )?(?<window>\d+)\D.{0,160}?\b(?<prompt>\d+) (?:in the messages|input tokens|of text input|tokens from the input)/s,
];
/** A smaller number is a status or a lower bound, and less room than this is an overflow. */
const SMALLEST_LIMIT = 1000;

export function namesOutputLimit(message: string): boolean {
  return OUTPUT_LIMIT.test(message) && !/context.(length|size|limit)|prompt|input/i.test(message);
}

function outputLimit({ message, request, without }: Refusal): Feature[] {
  if (!OUTPUT_LIMIT.test(message)) return [];
  const { prompt, window } = PROMPT_AND_WINDOW.map((form) => form.exec(message)?.groups).find(Boolean) ?? {};
  const room = Number(window) - Number(prompt);
  if (room >= SMALLEST_LIMIT) return [`room:${room}`];
  if (!namesOutputLimit(message)) return [];
  const asked = withinLimits(request.maxOutputTokens ?? Infinity, without);
  const numbers = [...message.matchAll(/(?<![\w.-])(\d{1,3}(?:,\d{3})+|\d+)(?![\w-])( \(exclusive)?/g)].map(
    ([, digits = '', isExclusive]) => Number(digits.replaceAll(',', '')) - (isExclusive ? 1 : 0),
  );
  const limits = numbers.filter((number) => number >= SMALLEST_LIMIT && number < asked);
  return limits.length > 0 ? [`limit:${Math.min(...limits)}`] : [];
}

const EFFORTS = ['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max'];
const NAMES_EFFORT =
  /effort|think(ing)?.?(level|budget|config)|support thinking|budget \d+ is invalid|reasoning is mandatory/i;

/** An effort that the model lacks becomes the nearest that it has, since its default may cost far more. */
function* efforts({ message, request, without }: Refusal, isUnsupported: boolean): Generator<Feature[]> {
  const asked = effortOf(request, without);
  const rank = EFFORTS.indexOf(asked ?? '');
  if (!asked || !NAMES_EFFORT.test(message) || (rank < 0 && !isUnsupported)) return;
  const distance = (effort: string): number => Math.abs(EFFORTS.indexOf(effort) - rank);
  const named = EFFORTS.filter((effort) => new RegExp(`\\b${effort}\\b`, 'i').test(message));
  const offered = named
    .filter((effort) => effort !== asked)
    .sort((first, second) => distance(first) - distance(second));
  const isOfValue = named.length > 0 || /invalid|mandatory/i.test(message);
  const usual = rank < EFFORTS.indexOf('low') ? 'low' : rank > EFFORTS.indexOf('high') ? 'high' : undefined;
  if (rank >= 0 && isOfValue) for (const effort of [offered[0], usual]) if (effort) yield [`effort:${effort}`];
  yield ['reasoningEffort'];
}

function betas({ message, request, api }: Refusal): Feature[] {
  const given = (request.vendorFields?.[api]?.betas ?? []) as string[];
  const named = given.filter((beta) => message.includes(beta));
  const isOfBetas = /anthropic.beta|beta (flag|header)|\bbeta is not/i.test(message);
  return (named.length > 0 || !isOfBetas ? named : given).map((beta) => `beta:${beta}` as const);
}

/** Vendors spell a field in snake case or camel case, whichever it was sent in. Google calls both penalties "Penalty". */
function isNamed(name: string, message: string): boolean {
  const plain = (word: string): string => word.replaceAll('_', '').toLowerCase();
  const isName = (word: string): boolean =>
    plain(word) === plain(name) || (word === 'Penalty' && /penalty$/i.test(name));
  return message.split(/[^\w-]+/).some(isName);
}

/** Words that errors use for their own ends, and fields whose parts are not dispensable by their names. */
const NEVER_DROPPED = new Set(['type', 'id', 'name', 'model', 'tools', 'tool_choice', 'function', 'response', 'betas']);

/** The client's own fields that the message names and the answer can do without: the inner ones first. */
function* fields({ message, request, api }: Refusal): Generator<Feature[]> {
  const [inner, outer] = [new Set<string>(), new Set<string>()];
  const isRequired = (name: string): boolean => request.source?.requires?.includes(name) === true;
  mapExtended(request, (thing) => {
    for (const [name, value] of Object.entries(thing.vendorFields?.[api] ?? {})) {
      if (isRequired(name)) continue;
      // Anthropic names a strategy of `context_management` by its type alone.
      const types = name === 'tools' ? [] : (JSON.stringify(value)?.match(/(?<="type":")\w+_\d{8}/g) ?? []);
      const holdsRequired =
        (isRecord(value) && Object.keys(value).some(isRequired)) || (name === 'include' && isRequired('logprobs'));
      if (!holdsRequired && (isNamed(name, message) || types.some((type) => message.includes(type)))) outer.add(name);
      if (isRecord(value)) for (const key of Object.keys(value)) if (isNamed(key, message)) inner.add(key);
    }
    return thing;
  });
  for (const names of [inner, outer])
    yield [...names]
      .filter((name) => !NEVER_DROPPED.has(name) && !isRequired(name))
      .map((name) => `field:${name}` as const);
}

/** The required field of the request, if any, that the message refuses. */
export function refusedRequirement({ message, request, api }: Refusal): string | undefined {
  const given = request.vendorFields?.[api] ?? {};
  if (!UNSUPPORTED.test(message)) return undefined;
  return request.source?.requires?.find((name) => Object.hasOwn(given, name) && isNamed(name, message));
}
