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
const period = z.enum(['day', 'month', 'ever']).default('ever');

const key = z.strictObject({
  env: z.string().regex(/^\w+$/, 'must be the name of an environment variable, not the key itself'),
  budgetUsd: usd.optional(),
  period,
  admin: z.boolean().default(false),
});

const shadow = z
  .strictObject({
    budgetUsd: usd,
    period,
    sampleRate: share.default(0.1),
    recordPrompts: z.boolean().default(false),
    recording: z
      .string()
      .refine((path) => !isGzipPath(path), 'is appended to, so it cannot be compressed')
      .optional(),
  })
  .refine(({ recordPrompts, recording }) => recordPrompts || recording === undefined, {
    path: ['recordPrompts'],
    error: 'must be true for a recording to be written, since a recording holds prompts and answers',
  });

const settingsSchema = z.strictObject({
  keys: z.record(z.string().regex(/^[\w.@-]{1,64}$/), key).default({}),
  aliases: z.record(z.string(), z.string()).default({}),
  stateFolder: z.string().default('.daa'),
  shadow: shadow.optional(),
  audit: z
    .strictObject({ sampleRate: share.default(0.02), falseAlarmRate: z.number().gt(0).max(0.5).default(0.01) })
    .prefault({}),
  maxBodyBytes: z
    .int()
    .min(1)
    .max(256 * MEGABYTE)
    .default(32 * MEGABYTE),
  maxConcurrency: z.int().min(1).default(1024),
  memoryBytes: z
    .int()
    .min(1)
    .default(64 * MEGABYTE),
  memoryTtlMs: z
    .int()
    .min(1)
    .default(24 * HOUR_MS),
  keepAliveMs: timerMs.default(10_000),
  drainMs: timerMs.default(30_000),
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
