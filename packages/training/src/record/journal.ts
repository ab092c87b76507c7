import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { Journal, writeJsonLines } from '@daa/io';
import { recordedSampleSchema } from '@daa/spec/files';
import { z } from 'zod';

const entrySchema = z.object({
  version: z.literal(1),
  /** Names the request, the model and the sample. */
  slot: z.string(),
  /** What the call cost, whether or not it gave anything. */
  spentUsd: z.number().nonnegative(),
  modelId: z.string().optional(),
  answer: recordedSampleSchema.optional(),
  /** A digest of the answer that `verdict` or `check` is about. */
  reply: z.string().optional(),
  verdict: z.object({ reference: z.string(), correct: z.boolean() }).optional(),
  check: recordedSampleSchema.pick({ passedCheck: true, checkCostUsd: true, checkDigest: true }).optional(),
});

export type JournalEntry = z.output<typeof entrySchema>;
export type Purchases = Journal<JournalEntry>;

/** Holds each paid result from the moment that it arrives until the recording is complete. */
export function purchasesFor(recordingPath: string): Purchases {
  return new Journal(`${recordingPath}.journal`, { kind: "a recorder's journal", firstKey: 'version' });
}

export async function readPurchases(recordingPath: string): Promise<JournalEntry[]> {
  const journal = purchasesFor(recordingPath);
  return existsSync(journal.path) ? Array.fromAsync(journal.read(entrySchema)) : [];
}

/** Ends a job. Answers to an earlier form of it, which no recording may hold, stay for the day that it comes back. */
export function closePurchases({ path }: Purchases, unused: readonly JournalEntry[]): Promise<void> {
  const kept = unused.map((entry) => ({ ...entry, spentUsd: 0 }));
  return kept.length > 0 ? writeJsonLines(path, kept) : rm(path, { force: true });
}
