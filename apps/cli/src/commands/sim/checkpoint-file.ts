import { existsSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { readJson, writeAtomically } from '@daa/io';
import { checkpointSchema, type PpoOptions } from '@daa/policy-ppo/train';
import { simOptionsSchema, type SimOptions } from '@daa/sim';
import { InputError } from '@daa/spec';
import { z } from 'zod';
import type { SimFlags } from './define.ts';

const fileSchema = z.object({ version: z.literal(1), simulator: simOptionsSchema, training: checkpointSchema });

/** The trainer's options for saving to the `--checkpoint` file, and for `--resume`. */
export async function checkpointing(
  { checkpoint: path, resume }: SimFlags,
  simulator: SimOptions,
): Promise<Pick<PpoOptions, 'onCheckpoint' | 'resume'>> {
  if (path === undefined) {
    if (resume) throw new InputError('--resume needs --checkpoint FILE.');
    return {};
  }
  const onCheckpoint: PpoOptions['onCheckpoint'] = (training) =>
    writeAtomically(path, JSON.stringify({ version: 1, simulator, training }));
  if (!resume) {
    if (existsSync(path)) throw new InputError(`${path}: already exists. Add --resume to carry on from it.`);
    return { onCheckpoint };
  }

  const saved = await readJson(path, fileSchema);
  for (const name of simOptionsSchema.keyof().options) {
    const [before, now] = [saved.simulator[name], simulator[name]];
    if (isDeepStrictEqual(before, now)) continue;
    const show = (value: unknown): string => JSON.stringify(value) ?? 'unset';
    throw new InputError(`${path}: it was made with ${name} ${show(before)}, but this run has ${show(now)}.`);
  }
  return { onCheckpoint, resume: saved.training };
}
