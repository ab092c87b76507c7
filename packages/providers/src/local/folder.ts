import { existsSync, readFileSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { parseJson } from '@daa/io';
import type { Capabilities } from '@daa/spec';
import { supportsTools } from './template.ts';

/** What a model's folder says that it can do. A hub model's files are not at hand before its first call. */
export function folderCapabilities(model: string): Partial<Capabilities> {
  const [configPath, tokenizerPath] = [join(model, 'config.json'), join(model, 'tokenizer_config.json')];
  if (!isAbsolute(model) || !existsSync(configPath) || !existsSync(tokenizerPath)) return {};
  const config = parseJson(readFileSync(configPath, 'utf8'), configPath) as { max_position_embeddings?: number };
  return { tools: supportsTools(readFileSync(tokenizerPath, 'utf8')), contextTokens: config.max_position_embeddings };
}
