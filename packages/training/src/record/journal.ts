import { existsSync } from 'node:fs';
import { Journal } from '@daa/io';
import { recordedSampleSchema } from '@daa/spec/files';
import { z } from 'zod';

const entrySchema = z.object({
  version: z.literal(1),
  /** Names the request, the model and the sample. */
  slot: z.string(),
  /** What the call cost, whether or not it gave anything. */
  spentUsd: z.number().nonnegative(),
  answer: recordedSampleSchema.optional(),
  verdict: z.object({ reference: z.string(), correct: z.boolean() }).optional(),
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
