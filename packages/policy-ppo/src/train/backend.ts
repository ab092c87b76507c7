import { createRequire } from 'node:module';
import { DaaError, errorMessage, importOptional } from '@daa/spec';
import { nativeKernels, wasmKernels, type Kernels, type TensorFlow } from './kernels.ts';

/** `node` is `@tensorflow/tfjs-node`. */
export type Backend = 'wasm' | 'node';

const NATIVE_PACKAGE = '@tensorflow/tfjs-node';
const require = createRequire(import.meta.url);

/** The native back end where it is installed, and otherwise wasm. */
export function defaultBackend(): Backend {
  try {
    require.resolve(NATIVE_PACKAGE);
    return 'node';
  } catch {
    return 'wasm';
  }
}

export async function loadKernels(backend: Backend): Promise<Kernels> {
  const tf = backend === 'node' ? loadNative() : await loadWasm();
  if (!(await tf.setBackend(backend === 'node' ? 'tensorflow' : 'wasm'))) {
    throw new DaaError('missing-dependency', `TensorFlow.js could not start its ${backend} back end.`);
  }
  return backend === 'node' ? nativeKernels(tf) : wasmKernels(tf);
}

function loadWasm(): Promise<TensorFlow> {
  return importOptional(async () => {
    const tf = await import('@tensorflow/tfjs-core');
    await import('@tensorflow/tfjs-backend-wasm');
    return tf;
  }, 'npm install @tensorflow/tfjs-core @tensorflow/tfjs-backend-wasm');
}

function loadNative(): TensorFlow {
  // tfjs-node 4.22 calls two functions that Node 23 removed.
  const util = require('node:util') as Record<string, unknown>;
  util.isNullOrUndefined ??= (value: unknown) => value === null || value === undefined;
  util.isArray ??= Array.isArray;
  try {
    return require(NATIVE_PACKAGE) as TensorFlow;
  } catch (cause) {
    const reason = errorMessage(cause).split('\n')[0];
    const message = `${NATIVE_PACKAGE} did not load (${reason}). Install it, or choose the wasm back end.`;
    throw new DaaError('missing-dependency', message, { cause });
  }
}
