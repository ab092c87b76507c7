// Converts Llama-architecture chat models from the Hugging Face hub for transformers.js and llama.cpp.
// Usage: npm exec -- node --conditions=@daa/source tools/local-models/convert.ts HUB_ID...
import { copyFile, mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { download, openCheckpoint, TEXT_FILES } from './checkpoint.ts';
import { writeGguf } from './gguf.ts';
import { writeOnnx } from './onnx-llama.ts';

const MODELS_FOLDER = resolve(import.meta.dirname, '../../.cache/models');

async function convert(hubId: string): Promise<string> {
  const name = basename(hubId);
  const source = join(MODELS_FOLDER, 'downloads', name);
  await download(hubId, source);
  const checkpoint = await openCheckpoint(source);

  // The folder appears only once it is whole.
  const folder = join(MODELS_FOLDER, name);
  const draft = `${folder}.partial`;
  await mkdir(join(draft, 'onnx'), { recursive: true });
  for (const file of TEXT_FILES) await copyFile(join(source, file), join(draft, file));
  const runtime = { dtype: 'q8', use_external_data_format: true };
  await writeFile(
    join(draft, 'config.json'),
    JSON.stringify({ ...checkpoint.config, 'transformers.js_config': runtime }),
  );
  writeOnnx(checkpoint, join(draft, 'onnx/model_quantized.onnx'));
  await writeGguf(checkpoint, join(draft, 'model.gguf'));
  await rm(folder, { recursive: true, force: true });
  await rename(draft, folder);
  return folder;
}

const hubIds = process.argv.slice(2);
if (hubIds.length === 0) throw new Error('Name a model, such as HuggingFaceTB/SmolLM2-135M-Instruct.');
for (const hubId of hubIds) console.log(await convert(hubId));
