import type { Extractor } from '@daa/diversity';
import { partWith } from '@daa/io';
import type { ArbitratorOptions, Diversity, Encoder, Model, Verifier } from '@daa/spec';
import type { Grader } from '@daa/training';
import { z } from 'zod';

function callback<Callback>(): z.ZodType<Callback> {
  return z.custom<Callback>(
    (value) => typeof value === 'function',
    'expected a function, which needs a .ts or .js configuration',
  );
}

const usd = z.number().nonnegative();
const count = z.number().int().positive();
const rates = {
  input: usd,
  output: usd,
  cachedInput: usd.optional(),
  cacheWrite: usd.optional(),
  longCacheWrite: usd.optional(),
};
const PROVIDERS = ['openai', 'anthropic', 'google', 'openai-compatible', 'local'] as const;

export const modelSchema = z
  .strictObject({
    provider: z.string().toLowerCase().pipe(z.enum(PROVIDERS)),
    model: z.string().min(1),
    baseUrl: z.url({ protocol: /^https?$/, error: 'expected a URL that starts with http:// or https://' }).optional(),
    apiKey: z.never('keys come from the environment; name the variable in "apiKeyEnv"').optional(),
    apiKeyEnv: z
      .string()
      .regex(/^[A-Z_][A-Z\d_]*$/, 'expected the name of an environment variable, in capitals')
      .optional(),
    dtype: z.string().optional(),
    api: z.enum(['chat', 'responses']).optional(),
    price: z
      .strictObject({ ...rates, tiers: z.array(z.strictObject({ ...rates, aboveTokens: count })).optional() })
      .optional(),
    capabilities: z
      .strictObject({
        tools: z.boolean(),
        images: z.boolean(),
        structuredOutput: z.boolean(),
        contextTokens: count,
        maxOutputTokens: count,
      })
      .partial()
      .optional(),
    timeoutMs: count.optional(),
    maxRetries: z.number().int().nonnegative().optional(),
  })
  .refine((model) => model.provider !== 'openai-compatible' || model.baseUrl, {
    path: ['baseUrl'],
    error: "is missing; an openai-compatible model needs its server's URL",
  });

type ModelConfig = z.output<typeof modelSchema>;

/** All that commands on recordings need, so a file for them may leave out the models. */
export const partsSchema = z.object({
  encoder: z
    .union(
      [z.string().min(1), partWith<Encoder>('encode')],
      'expected "lexical", "minilm", a weights file, or an Encoder',
    )
    .optional(),
  diversity: partWith<Diversity>('compare').optional(),
  extract: callback<Extractor>().optional(),
});

export const configSchema = z.strictObject({
  ...partsSchema.shape,
  premium: z.string(),
  // Each entry is checked by itself, since it is either settings or a ready Model.
  models: z.record(z.string().min(1), z.unknown()),
  policy: z.string().min(1).optional(),
  strategy: z.enum(['hybrid', 'verify']).optional(),
  judge: z.unknown().optional(),
  verifier: z
    .union(
      [
        partWith<Verifier>('verify'),
        z.literal('judge'),
        z.strictObject({ criteria: z.string() }),
        z.strictObject({ schema: z.record(z.string(), z.unknown()) }),
      ],
      'expected "judge", { "criteria": ... }, { "schema": ... }, or a Verifier',
    )
    .optional(),
  budget: z.strictObject({ stepUsd: usd, runUsd: usd, totalUsd: usd }).partial().optional(),
  deadlineMs: count.optional(),
  bestEffort: z
    .boolean()
    .optional()
    .describe(
      'Serves the likeliest answer, marked as best effort, where a step would fail for want of a confirmed one.',
    ),
  parallel: z.boolean().optional(),
  irreversibleTools: z.array(z.string()).optional(),
  doubtThreshold: z.number().positive().optional(),
  log: z.string().min(1).optional(),
  logText: z.boolean().optional(),
  onEscalate: callback<ArbitratorOptions['onEscalate']>().optional(),
  grade: callback<Grader>().optional(),
  gateway: z.unknown().optional(),
});

/** What a `.ts` or `.js` configuration exports as its default. */
export interface Config extends Omit<z.output<typeof configSchema>, 'models' | 'judge'> {
  models: Record<string, ModelConfig | Model>;
  /** The name of a pool model, or a model of its own. */
  judge?: string | ModelConfig | Model;
}
