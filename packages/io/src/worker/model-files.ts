import { existsSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import { errorMessage, InputError } from '../errors.ts';

/** The variable skips a download of CUDA libraries, which running on the CPU does not need. */
export const INSTALL_TRANSFORMERS = 'ONNXRUNTIME_NODE_INSTALL=skip npm install @huggingface/transformers';

/** A folder's absolute path, or else the text as it is: a Hugging Face model id. */
export function locateModel(idOrFolder: string): string {
  return idOrFolder.startsWith('.') || existsSync(idOrFolder) ? resolve(idOrFolder) : idOrFolder;
}

/** Runs `load`, and names the model in the error if it fails. */
export async function loadingModel<Loaded>(model: string, load: () => Promise<Loaded>): Promise<Loaded> {
  if (isAbsolute(model) && !existsSync(model)) throw new InputError(`${model}: no such model folder`);
  try {
    return await load();
  } catch (cause) {
    throw new InputError(`${model}: the model could not be loaded: ${errorMessage(cause)}`, { cause });
  }
}
