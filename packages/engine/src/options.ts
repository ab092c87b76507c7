import { partWith, validate } from '@daa/io';
import { InputError, type Message, type ModelRequest } from '@daa/spec';
import { z } from 'zod';

/** The longest delay that a timer can hold. */
const MAX_DEADLINE_MS = 2 ** 31 - 1;
const ROLES = new Set<unknown>(['system', 'developer', 'user', 'assistant', 'tool']);

const callback = z.custom((value) => typeof value === 'function', 'expected a function').optional();
const amount = z.number().nonnegative();
const model = partWith('generate', 'a model').pipe(
  z.object({
    name: z.string().min(1),
    capabilities: z.object({}),
    price: z.object({ input: amount, output: amount }).optional(),
  }),
);

const optionsSchema = z.strictObject({
  premium: model,
  economy: z.array(model).optional(),
  fallbacks: z.array(model).optional(),
  policy: partWith('decide', 'a policy (for a file, pass `await loadPolicy(path)`)').optional(),
  encoder: partWith('encode', 'an encoder').optional(),
  diversity: partWith('compare', 'a diversity measure'),
  // The diversity measure checks these two.
  answerFormat: z.unknown().optional(),
  tools: z.unknown().optional(),
  verifier: partWith('verify', 'a verifier (for a function, pass `codeVerifier(check)`)').optional(),
  judge: model.optional(),
  executor: partWith('execute', 'an executor').optional(),
  warmth: partWith('get', 'a warmth store').optional(),
  budget: z.strictObject({ stepUsd: amount, runUsd: amount, totalUsd: amount }).partial().optional(),
  deadlineMs: z.number().positive().max(MAX_DEADLINE_MS).optional(),
  parallel: z.boolean().optional(),
  logText: z.boolean().optional(),
  irreversibleTools: z.array(z.string()).optional(),
  doubtThreshold: z.custom((value) => typeof value === 'number' && value > 0, 'expected a number above 0').optional(),
  onEscalate: callback,
  onDecision: callback,
  onWarning: callback,
  bestEffort: z.boolean().optional(),
  clock: callback,
  maxLoss: z.number().min(0).lt(1, 'expected a fraction below 1, such as 0.02 for two points').optional(),
  grade: callback,
  learn: z.boolean().optional(),
  audit: z
    .strictObject({
      sampleRate: z.number().min(0).max(1),
      falseAlarmRate: z.number().gt(0).max(0.5),
      keepText: z.boolean(),
    })
    .partial()
    .optional(),
  store: partWith('swap', 'a store for the autopilot').optional(),
  random: callback,
  trial: z.strictObject({ premiumShare: z.number().min(0).max(0.5).optional() }).optional(),
});

const runSchema = z.object({
  messages: z.array(z.unknown()).optional(),
  plannedSteps: z.int().positive().optional(),
  budgetUsd: amount.optional(),
});

export function checkOptions(options: unknown): void {
  validate(optionsSchema, options, 'Arbitrator options');
}

export function checkRunOptions(options: unknown): void {
  validate(runSchema, options, 'Run options');
}

export function quoted(names: readonly string[]): string {
  return names.map((name) => JSON.stringify(name)).join(', ');
}

export function userMessage(text: string): Message {
  if (text.trim() === '') throw new InputError('The prompt is empty');
  return { role: 'user', content: text };
}

// Written out, as it runs on every step over the whole history.
export function checkRequest(request: ModelRequest): void {
  const messages: unknown = request?.messages;
  if (!Array.isArray(messages) || messages.length === 0)
    throw new InputError('request: messages: expected at least one message');
  (messages as (Partial<Message> | null)[]).forEach((message, index) => {
    if (!message || !ROLES.has(message.role))
      throw new InputError(`request: messages[${index}].role: expected one of ${[...ROLES].join(', ')}`);
    const { role, content } = message;
    if (typeof content !== 'string' && !Array.isArray(content) && !(role === 'assistant' && content == null))
      throw new InputError(`request: messages[${index}].content: expected text or a list of parts`);
  });
  const { tools = [], maxOutputTokens = 1 } = request;
  const unnamed = Array.isArray(tools)
    ? request.tools?.findIndex((tool) => typeof tool?.function?.name !== 'string')
    : 0;
  if (unnamed !== undefined && unnamed !== -1)
    throw new InputError(`request: tools[${unnamed}]: expected { type: 'function', function: { name } }`);
  if (!Number.isInteger(maxOutputTokens) || maxOutputTokens < 1)
    throw new InputError('request: maxOutputTokens: expected a whole number of at least 1');
}
