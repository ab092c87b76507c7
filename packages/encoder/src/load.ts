import { readJson } from '@daa/io';
import { errorMessage, InputError } from '@daa/spec';
import type { Embedder } from './embedder.ts';
import { createEncoder, type TraceEncoder } from './encoder.ts';
import { lexicalEmbedder } from './lexical.ts';
import { weightsSchema } from './weights.ts';

/** The built-in embedder whose name, `lexical` or `minilm`, begins the id. */
export async function builtInEmbedder(id: string): Promise<Embedder> {
  if (id.startsWith('lexical')) return lexicalEmbedder();
  if (id.startsWith('minilm')) return (await import('./minilm/index.ts')).miniLmEmbedder();
  throw new InputError(`embedder: "${id}" is not built in, so pass it to loadEncoder() as "embedder"`);
}

/** Opens weights that `daa encoder train` wrote. The file names its embedder; pass one only if it is your own. */
export async function loadEncoder(
  weightsPath: string,
  { embedder }: { embedder?: Embedder } = {},
): Promise<TraceEncoder> {
  const weights = await readJson(weightsPath, weightsSchema);
  try {
    return createEncoder({ embedder: embedder ?? (await builtInEmbedder(weights.embedder)), weights });
  } catch (cause) {
    throw new InputError(`${weightsPath}: ${errorMessage(cause)}`, { cause });
  }
}
