import { isGzipPath, validate } from '@daa/io';
import { z } from 'zod';

const MEGABYTE = 2 ** 20;
const HOUR_MS = 3_600_000;

const usd = z.number().min(0).max(1e6);
const share = z.number().min(0).max(1);
const timerMs = z
  .int()
  .min(1)
  .max(24 * HOUR_MS);
const period = z
  .enum(['day', 'month', 'ever'])
  .default('ever')
  .describe('When the budget starts again: each UTC day, each UTC month, or never.');
const label = z.string().regex(/^[\w.@-]{1,64}$/);

const key = z.strictObject({
  env: z
    .string()
    .regex(/^\w+$/, 'must be the name of an environment variable, not the key itself')
    .describe("The environment variable that holds this client's key, of 16 characters or more."),
  budgetUsd: usd.optional().describe('What the key may spend in a period, its audits included.'),
  period,
  admin: z.boolean().default(false).describe('Whether the key opens the dashboard and the metrics.'),
});

const route = z.strictObject({
  premium: z.string().optional().describe("The route's premium model. By default, the configuration's."),
  economy: z
    .array(z.string())
    .optional()
    .describe("The route's cheap models. By default, the configuration's, less the route's premium model."),
  policy: z.string().min(1).optional().describe('A policy file, which is loaded again whenever it changes.'),
  maxLoss: share.optional().describe("The accuracy that the route may lose. By default, the configuration's."),
});

const shadow = z
  .strictObject({
    budgetUsd: usd.describe('What shadow calls may spend in a period.'),
    period,
    sampleRate: share.default(0.1).describe('The share of requests that also go to the cheap models.'),
    recordPrompts: z.boolean().default(false).describe('Whether to write the recording that training needs.'),
    recording: z
      .string()
      .refine((path) => !isGzipPath(path), 'is appended to, so it cannot be compressed')
      .optional()
      .describe('Where to write the recording. By default, shadow.jsonl in the state folder.'),
  })
  .refine(({ recordPrompts, recording }) => recordPrompts || recording === undefined, {
    path: ['recordPrompts'],
    error: 'must be true for a recording to be written, since a recording holds prompts and answers',
  });

export const settingsSchema = z.strictObject({
  keys: z.record(label, key).default({}).describe('Client keys by name. With none, the gateway serves only localhost.'),
  routes: z
    .record(label, route)
    .refine((routes) => routes.daa?.policy === undefined, {
      path: ['daa', 'policy'],
      error: 'belongs in the "policy" field at the top of the configuration',
    })
    .default({})
    .describe('Arbitrated models by name, each with its own pool, policy and bound. The route "daa" always exists.'),
  aliases: z
    .record(z.string(), z.string())
    .default({})
    .describe('Further names for a route or a model, for clients whose model name is fixed. A * matches any text.'),
  stateFolder: z
    .string()
    .default('.daa')
    .describe('Holds ledger.db, with the budgets and the books, and autopilot.db, with the audits.'),
  shadow: shadow
    .optional()
    .describe('Until there is a policy, the premium model serves, and a sample also goes to the cheap models.'),
  audit: z
    .strictObject({
      sampleRate: share
        .optional()
        .describe(
          'The least share of cheap answers that is audited. 0 turns the autopilot off, and its bound with it.',
        ),
      falseAlarmRate: z
        .number()
        .gt(0)
        .max(0.5)
        .default(0.01)
        .describe('About the chance that 200 audits of sound work send it back to the premium model.'),
      keepText: z
        .boolean()
        .default(false)
        .describe('Keeps the text of the last 200 ungraded disagreements for review.'),
    })
    .describe('How the autopilot audits cheap answers.')
    .prefault({}),
  maxBodyBytes: z
    .int()
    .min(1)
    .max(256 * MEGABYTE)
    .default(32 * MEGABYTE)
    .describe('A larger body gets 413.'),
  maxBytesInFlight: z
    .int()
    .min(1)
    .default(96 * MEGABYTE)
    .describe('The size of all requests in progress. One that would take over a third of what is left gets 429.'),
  maxConcurrency: z.int().min(1).default(1024).describe('Requests past this many at once get 429.'),
  memoryBytes: z
    .int()
    .min(1)
    .default(64 * MEGABYTE)
    .describe('The memory for remembered turns and stored responses, without Redis.'),
  memoryTtlMs: z
    .int()
    .min(1)
    .default(24 * HOUR_MS)
    .describe('How long turns and stored responses are remembered.'),
  keepAliveMs: timerMs.default(10_000).describe("The interval between a stream's keep-alive comments."),
  drainMs: timerMs.default(30_000).describe('How long requests get to finish after SIGTERM or SIGINT.'),
});

/** The `gateway` section of a configuration. */
export type GatewaySettings = z.input<typeof settingsSchema>;
export type Settings = z.output<typeof settingsSchema>;
export type Environment = Readonly<Record<string, string | undefined>>;
export type Log = (message: string) => void;

export interface Allowance {
  budgetUsd?: number;
  /** Days and months are those of UTC. */
  period: z.output<typeof period>;
}

export function readSettings(given: unknown): Settings {
  return validate(settingsSchema, given ?? {}, 'gateway');
}
