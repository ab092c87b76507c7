import { appendFileSync, existsSync } from 'node:fs';
import { mkdir, readFile, rm, truncate } from 'node:fs/promises';
import { dirname } from 'node:path';
import { fileError, readJsonLines, recordedSampleSchema } from '@daa/spec/files';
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

export type JournalEntry = Omit<z.output<typeof entrySchema>, 'version'>;

/** Holds each paid result from the moment that it arrives until the recording is complete. */
export class Journal {
  readonly #path: string;

  constructor(recordingPath: string) {
    this.#path = `${recordingPath}.journal`;
  }

  async read(): Promise<JournalEntry[]> {
    if (!existsSync(this.#path)) return [];
    // A kill may have cut the last line short.
    await truncate(this.#path, (await readFile(this.#path)).lastIndexOf('\n') + 1);
    const entries: JournalEntry[] = [];
    for await (const { value } of readJsonLines(this.#path, entrySchema)) entries.push(value);
    return entries;
  }

  /** Finds out that the folder cannot be written before any money is spent. */
  async open(): Promise<void> {
    try {
      await mkdir(dirname(this.#path), { recursive: true });
      appendFileSync(this.#path, '');
    } catch (cause) {
      throw fileError(this.#path, cause);
    }
  }

  add(entry: JournalEntry): void {
    appendFileSync(this.#path, `${JSON.stringify({ version: 1, ...entry })}\n`);
  }

  remove(): Promise<void> {
    return rm(this.#path, { force: true });
  }
}
