import { createHash } from 'node:crypto';
import { validate } from '@daa/io';
import {
  InputError,
  toolSettingsResolver,
  type Agreement,
  type AnswerFormat,
  type ArbitratorOptions,
  type Diversity,
  type LikenessSignal,
  type ModelRequest,
  type Reading,
  type Reply,
  type ToolSettingsByName,
} from '@daa/spec';
import { answerFormatSchema, toolSettingsSchema } from '@daa/spec/files';
import { z } from 'zod';
import { readInFormat } from './answer-format.ts';
import { entropy } from './jensen-shannon.ts';
import { canonicalJson } from './json.ts';
import { builtInSignals } from './likeness/signals.ts';
import { promptFormatOf } from './prompt-format.ts';
import { readAnswer, readText } from './read-text.ts';
import { cuesOf } from './request-cues.ts';
import { spokenText } from './text.ts';
import { readToolCalls } from './tool-calls.ts';

type Extracted = string | null | undefined;

/** Returns a reply's final answer, or nothing to leave the reply to the general rules. */
export type Extractor = (text: string, request?: ModelRequest) => Extracted | Promise<Extracted>;

export interface DiversityOptions {
  /** Where the answer is in a reply: one of some labels, some JSON fields, or the text after a marker. */
  answerFormat?: AnswerFormat;
  /** Which tools only read, and which of their arguments are not compared. */
  tools?: ToolSettingsByName;
  extract?: Extractor;
  /** Further likeness signals, beside the built-in ones. */
  signals?: readonly LikenessSignal[];
  /** What policies pin. By default it follows the settings and the source text of functions, so name it if you minify. */
  id?: string;
}

const RULES_ID = 'rules-2';
const FINGERPRINT_LENGTH = 8;
const EMPTY: Reading = { kind: 'empty', value: '', key: '' };

const settingsSchema = z.object({ answerFormat: answerFormatSchema.optional(), tools: toolSettingsSchema.optional() });
const optionsOf = new WeakMap<Diversity, DiversityOptions>();

export function createDiversity(options: DiversityOptions = {}): Diversity {
  validate(settingsSchema, options, 'Diversity options');
  const { answerFormat, extract, id = idOf(options) } = options;
  const settingsOf = toolSettingsResolver(options.tools);
  const signals = [...builtInSignals, ...(options.signals ?? [])];
  const twin = signals.find(({ name }, index) => signals.findIndex((other) => other.name === name) !== index);
  if (twin) throw new InputError(`signals: two are named "${twin.name}"`);

  function readWith(extracted: unknown, reply: Reply, request: ModelRequest | undefined): Reading {
    if (reply.toolCalls.length > 0) return readToolCalls(reply.toolCalls, request?.tools, settingsOf);
    if (extracted != null && typeof extracted !== 'string')
      throw new InputError(`extract: expected text or nothing, but it returned a ${typeof extracted}`);
    const cues = cuesOf(request);
    if (extracted?.trim()) return readAnswer(extracted, cues);
    const text = spokenText(reply.text);
    if (text === '') return EMPTY;
    const format = answerFormat ?? labelsOf(request);
    return (format && readInFormat(text, format, cues)) ?? readText(text, cues, promptFormatOf(request));
  }

  const extractFrom = ({ text, toolCalls }: Reply, request?: ModelRequest): ReturnType<Extractor> =>
    toolCalls.length > 0 || text.trim() === '' ? undefined : extract?.(text, request);

  function read(reply: Reply, request?: ModelRequest): Reading {
    const extracted = extractFrom(reply, request);
    if (!(extracted instanceof Promise)) return readWith(extracted, reply, request);
    // Nobody waits for it, and an unhandled rejection would end the process.
    extracted.catch(() => undefined);
    throw new InputError('extract: is async, so call readAsync in place of read');
  }

  const variants = new WeakMap<AnswerFormat, Diversity>();
  const diversity: Diversity = {
    id,
    signals,
    read,
    ...(extract && {
      readAsync: async (reply, request) => readWith(await extractFrom(reply, request), reply, request),
    }),
    withFormat(format) {
      if (answerFormat) return diversity;
      if (!variants.has(format)) variants.set(format, createDiversity({ ...options, id, answerFormat: format }));
      return variants.get(format)!;
    },
    compare,
    divergence,
  };
  optionsOf.set(diversity, options);
  return diversity;
}

/** A comparison with an arbitrator's or a configuration's settings added. By default, the built-in one. */
export function diversityWith({
  diversity,
  tools,
  answerFormat,
}: Pick<ArbitratorOptions, 'diversity' | 'tools' | 'answerFormat'>): Diversity {
  if (diversity && !tools && !answerFormat) return diversity;
  const own = diversity ? optionsOf.get(diversity) : {};
  if (!own)
    throw new InputError(
      '"tools" and "answerFormat" are settings of createDiversity(), and cannot change your own "diversity"',
    );
  return createDiversity({ ...own, tools: { ...own.tools, ...tools }, answerFormat: answerFormat ?? own.answerFormat });
}

/** The labels of a response schema that is one `enum`. */
function labelsOf(request: ModelRequest | undefined): AnswerFormat | undefined {
  const labels = request?.responseFormat?.schema?.enum;
  return Array.isArray(labels) ? { labels: labels.filter((label) => typeof label === 'string') } : undefined;
}

function idOf({ extract, answerFormat, tools = {}, signals = [] }: DiversityOptions): string {
  const sourceOf = (code: unknown): string => String(code).replace(/\s+/g, '');
  const settings = [
    extract && sourceOf(extract),
    answerFormat && canonicalJson(answerFormat),
    // As a list, since the order of patterns decides which wins.
    Object.keys(tools).length > 0 && canonicalJson(Object.entries(tools)),
    ...signals.map((signal) => signal.name),
  ].filter(Boolean);
  if (settings.length === 0) return RULES_ID;
  return `${RULES_ID}+${createHash('sha256').update(settings.join('\n')).digest('hex').slice(0, FINGERPRINT_LENGTH)}`;
}

function compare(first: Reading, second: Reading): Agreement {
  if (first.key === second.key) return 'same';
  const kinds = [first.kind, second.kind];
  return kinds.includes('prose') && !kinds.includes('tool-calls') && !kinds.includes('empty') ? 'unknown' : 'different';
}

// Each answer is a point mass on its key, so the divergence is the entropy of the keys' shares.
function divergence(readings: readonly Reading[]): number {
  const counts = new Map<string, number>();
  for (const { key } of readings) counts.set(key, (counts.get(key) ?? 0) + 1);
  return entropy([...counts.values()].map((count) => count / readings.length));
}
