import {
  argumentsText,
  costOf,
  estimatePromptTokens,
  estimateTextTokens,
  InputError,
  recordedSampleOf,
  usageOf,
  type Model,
  type ModelRequest,
  type RecordedAnswer,
} from '@daa/spec';
import type { LoggedAnswer } from './log-format.ts';

export interface Pool {
  premium: Model;
  economy?: readonly Model[];
  /** The pool's name for a logged model that does not match by itself. */
  modelNames?: Readonly<Record<string, string>>;
  /** The logged score that says whether an answer is right. */
  score?: string;
}

const SNAPSHOT = /[-@](\d{4}-?\d\d-?\d\d|\d{4}|00\d|latest)$/;
/** Scores that say whether an answer is right, where they are 0 or 1. */
const VERDICT_NAMES = /^(correct(ness)?|accuracy|pass(ed)?|exact.?match)$/i;

/** A model's id without what hosts, gateways and tools put around it. */
function bareId(id: string): string {
  return id
    .toLowerCase()
    .replace(/^.*\//, '')
    .replace(
      /^(openai|anthropic|azure|google|vertex|bedrock|ollama|groq|mistral|deepseek|xai):((chat|completion|responses|messages):)?/,
      '',
    )
    .replace(/^([a-z]+\.)?anthropic\./, '')
    .replace(/\[1m\]$|-v\d:\d$/, '')
    .replaceAll('.', '-');
}

/** An id without a date stands for any of the model's snapshots. Two different snapshots are different models. */
function isSameModel(logged: string, configured: string): boolean {
  const [first, second] = [bareId(logged), bareId(configured)].map((id) => id.replace(/-latest$/, '')) as [
    string,
    string,
  ];
  return first === second || first.replace(SNAPSHOT, '') === second || first === second.replace(SNAPSHOT, '');
}

/** Finds the pool's model for a logged answer. One that names no model is taken for the premium model's. */
export function modelMatcher({
  premium,
  economy = [],
  modelNames = {},
}: Pool): (answer: LoggedAnswer) => Model | undefined {
  const models = [premium, ...economy];
  const named = new Map<string, Model | undefined>();
  for (const [id, name] of Object.entries(modelNames)) {
    named.set(
      id,
      models.find((model) => model.name === name),
    );
    if (!named.get(id))
      throw new InputError(`--model ${id}=${name}: the pool has only ${models.map((model) => model.name).join(', ')}`);
  }
  const find = (id: string): Model | undefined =>
    models.find(({ modelId }) => modelId === id) ??
    models.find(({ name }) => name === id) ??
    [...named].find(([other]) => Object.hasOwn(modelNames, other) && isSameModel(id, other))?.[1] ??
    models.find(({ modelId }) => bareId(modelId) === bareId(id)) ??
    models.find(({ modelId, name }) => isSameModel(id, modelId) || isSameModel(id, name));
  const match = (id: string): Model | undefined => {
    if (!named.has(id)) named.set(id, find(id));
    return named.get(id);
  };
  return ({ model, alias }) =>
    model === undefined ? premium : (match(model) ?? (alias === undefined ? undefined : match(alias)));
}

/**
 * Logged tokens are priced as the pool prices them, like the answers that will be bought beside them. Otherwise a
 * batch's discount or an old price would tilt the comparison. The logged cost serves where there are no counts.
 */
export function recordedAnswerOf(
  answer: LoggedAnswer,
  request: ModelRequest,
  model: Model,
  score?: string,
): RecordedAnswer {
  const { text, toolCalls, finishReason = 'stop', latencyMs, scores = {} } = answer;
  const written = text + toolCalls.map((call) => call.name + argumentsText(call)).join('');
  const usage = usageOf(answer.usage ?? { input: estimatePromptTokens(request) });
  usage.output ||= estimateTextTokens(written);
  const priced = model.price && costOf(model.price, usage);
  const costUsd = answer.usage ? (priced ?? answer.costUsd) : answer.costUsd || priced;
  if (costUsd === undefined)
    throw new InputError(`${model.name}: has no price, and a recording needs each answer's cost. Set its "price".`);
  const calls = toolCalls.map((call) => ({ id: '', ...call }));
  const correct = (score === undefined ? answer.correct : undefined) ?? verdictIn(scores, score);
  return {
    ...recordedSampleOf({ text, toolCalls: calls, finishReason, usage, costUsd, latencyMs }),
    // The pool's own id, since a policy is pinned to it.
    modelId: model.modelId,
    ...(correct !== undefined && { correct, judged: true }),
    ...(Object.keys(scores).length > 0 && { scores }),
  };
}

function verdictIn(scores: NonNullable<LoggedAnswer['scores']>, chosen: string | undefined): boolean | undefined {
  const [, value] =
    Object.entries(scores).find(([name]) => (chosen === undefined ? VERDICT_NAMES.test(name) : name === chosen)) ?? [];
  if (typeof value === 'number' && chosen !== undefined) return value >= 0.5;
  const word = String(value).toLowerCase();
  return /^(1|true|yes|correct|pass(ed)?)$/.test(word)
    ? true
    : /^(0|false|no|incorrect|fail(ed)?)$/.test(word)
      ? false
      : undefined;
}
