import type { Extractor } from '@daa/diversity';
import { partWith } from '@daa/io';
import type { ArbitratorOptions, Diversity, Encoder, Model, Verifier } from '@daa/spec';
import { answerFormatSchema, toolSettingsSchema } from '@daa/spec/files';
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
  input: usd.describe('Prompt tokens.'),
  output: usd.describe('Answer and reasoning tokens.'),
  cachedInput: usd.optional().describe('Prompt tokens read from a cache. By default, the input rate.'),
  cacheWrite: usd.optional().describe('Prompt tokens written to a cache. By default, the input rate.'),
  longCacheWrite: usd
    .optional()
    .describe('Prompt tokens written to a one-hour cache. By default, the cacheWrite rate.'),
};
const PROVIDERS = ['openai', 'anthropic', 'google', 'openai-compatible', 'local'] as const;

export const modelSchema = z
  .strictObject({
    provider: z.string().toLowerCase().pipe(z.enum(PROVIDERS)).describe('Whose API the model speaks.'),
    model: z.string().min(1).describe("The vendor's id. For local, a Hugging Face id or a folder."),
    baseUrl: z
      .url({ protocol: /^https?$/, error: 'expected a URL that starts with http:// or https://' })
      .optional()
      .describe("The server's address, which openai-compatible needs."),
    apiKey: z
      .never('keys come from the environment; name the variable in "apiKeyEnv"')
      .optional()
      .describe('Refused: a key never goes in this file.'),
    apiKeyEnv: z
      .string()
      .regex(/^[A-Z_][A-Z\d_]*$/, 'expected the name of an environment variable, in capitals')
      .optional()
      .describe(
        'The variable that holds the key. By default OPENAI_API_KEY, ANTHROPIC_API_KEY or GEMINI_API_KEY; openai-compatible sends no key without it.',
      ),
    dtype: z.string().optional().describe('For local: which ONNX file to run, such as q4.'),
    api: z
      .enum(['chat', 'responses'])
      .optional()
      .describe(
        "Which of OpenAI's two APIs to call. By default chat, unless the model or the request needs responses.",
      ),
    price: z
      .strictObject({
        ...rates,
        tiers: z
          .array(
            z.strictObject({
              ...rates,
              aboveTokens: count.describe('The prompt length past which these rates apply.'),
            }),
          )
          .optional()
          .describe('Rates for the whole call once its prompt is long, in rising order.'),
      })
      .optional()
      .describe('USD per million tokens. By default it is looked up.'),
    capabilities: z
      .strictObject({
        tools: z.boolean().describe('Whether it calls tools.'),
        images: z.boolean().describe('Whether it reads images.'),
        structuredOutput: z.boolean().describe('Whether it follows a JSON schema.'),
        contextTokens: count.describe('The length of its context window.'),
        maxOutputTokens: count.describe('Its longest answer.'),
      })
      .partial()
      .optional()
      .describe('What the model can take. It is not asked a request that is beyond it.'),
    timeoutMs: count
      .optional()
      .describe('The longest wait for a reply, or for the next piece of a stream. Ten minutes by default.'),
    maxRetries: z
      .number()
      .int()
      .nonnegative()
      .optional()
      .describe('How often a call that was turned away unbilled is sent again. Two by default.'),
    cacheMarks: z.boolean().optional().describe("Set to false to add no cache marks to Claude's requests."),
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
    .optional()
    .describe(
      '"lexical", "minilm", a file from daa encoder train, or an Encoder. By default, the one that the policy was trained with.',
    ),
  diversity: partWith<Diversity>('compare')
    .optional()
    .describe('In a module: a Diversity, in place of all the rules of agreement.'),
  extract: callback<Extractor>()
    .optional()
    .describe('In a module: (text, request) => answer, to find the final answer your way.'),
  answerFormat: answerFormatSchema
    .optional()
    .describe('Where the answer is in a reply, so that the rest is not compared'),
  tools: toolSettingsSchema
    .optional()
    .describe('Which tools only read and which arguments are not compared, by name or * pattern'),
});

export const configSchema = z.strictObject({
  ...partsSchema.shape,
  premium: z.string().describe('The name of the model that you would use without DAA.'),
  fallbacks: z
    .array(z.string())
    .optional()
    .describe(
      'Models that answer in turn when the premium model is down, such as the same model at another vendor. They are not economy models.',
    ),
  // Each entry is checked by itself, since it is either settings or a ready Model.
  models: z
    .record(z.string().min(1), z.unknown())
    .describe('The models by name. All but the premium one and its fall-backs are economy models.'),
  policy: z.string().min(1).optional().describe('A file from daa train. Without one, the untrained default applies.'),
  strategy: z.enum(['hybrid', 'verify']).optional().describe('Uses this strategy on every step, in place of a policy.'),
  judge: z
    .unknown()
    .optional()
    .describe("A model's name, or a model entry. It compares prose answers, and grades in daa record and daa bench."),
  verifier: z
    .union(
      [
        partWith<Verifier>('verify'),
        z.literal('judge'),
        z.strictObject({ criteria: z.string() }),
        z.strictObject({ schema: z.record(z.string(), z.unknown()) }),
        z.strictObject({
          command: z
            .string()
            .trim()
            .min(1)
            .describe(
              "A shell command, run in the configuration's folder with the answer on standard input; exit code 0 passes",
            ),
          timeoutMs: count.optional().describe('How long the command may run; 30 seconds by default'),
        }),
      ],
      'expected "judge", { "criteria": ... }, { "schema": ... }, { "command": ... }, or a Verifier',
    )
    .optional()
    .describe(
      'Checks answers: "judge", { "criteria": ... }, { "schema": ... }, { "command": ... }, or a Verifier. The first two ask the judge, or else the premium model.',
    ),
  budget: z
    .strictObject({
      stepUsd: usd.describe('The most for one step.'),
      runUsd: usd.describe('The most for one conversation.'),
      totalUsd: usd.describe('The most for everything. A gateway keeps the count across restarts.'),
    })
    .partial()
    .optional()
    .describe('Limits on spending, in USD.'),
  deadlineMs: count.optional().describe('The time that a step may take. Thirty minutes by default.'),
  bestEffort: z
    .boolean()
    .optional()
    .describe(
      'Serves the likeliest answer, marked as best effort, where a step would fail for want of a confirmed one.',
    ),
  parallel: z
    .boolean()
    .optional()
    .describe("Asks all of a policy's economy models at once, which is faster and dearer."),
  irreversibleTools: z
    .array(z.string())
    .optional()
    .describe(
      'Tools that only the premium model, or an answer that a verifier passed, may call. A * matches any text.',
    ),
  doubtThreshold: z
    .number()
    .positive()
    .optional()
    .describe('How much doubt may build up over unverified steps before the premium model reviews the run.'),
  maxLoss: z
    .number()
    .min(0)
    .lt(1, 'expected a fraction below 1, such as 0.02 for two points')
    .optional()
    .describe('The accuracy that may be lost against the premium model, as a fraction. The default is 0.02.'),
  learn: z.boolean().optional().describe('False stops refitting, but not the audits or the moves along the ladder.'),
  trial: z
    .strictObject({
      premiumShare: z
        .number()
        .min(0)
        .max(0.5)
        .optional()
        .describe(
          'The least share of named runs that the premium model serves alone. The default is 0.05; 0 is no trial.',
        ),
    })
    .optional()
    .describe('Compares whole runs under DAA with runs under the premium model alone.'),
  log: z.string().min(1).optional().describe('A file to append decision records to.'),
  logText: z.boolean().optional().describe("Puts the task's and the answer's text in that log."),
  onEscalate: callback<ArbitratorOptions['onEscalate']>()
    .optional()
    .describe('In a module: puts a step that no model could settle to a person.'),
  grade: callback<Grader>()
    .optional()
    .describe(
      'In a module: (answer, question) => boolean. It grades answers in daa record, and the audits in daa serve.',
    ),
  gateway: z.unknown().optional().describe("The gateway's settings."),
});

/** What a `.ts` or `.js` configuration exports as its default. */
export interface Config extends Omit<z.output<typeof configSchema>, 'models' | 'judge'> {
  models: Record<string, ModelConfig | Model>;
  /** The name of a pool model, or a model of its own. */
  judge?: string | ModelConfig | Model;
}
