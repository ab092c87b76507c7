import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from '@daa/test-support';

export const model = (name, modelId) => ({ name, modelId, price: { input: 2, cachedInput: 1, output: 10 } });

export const pool = { premium: model('big', 'gpt-4o'), economy: [model('small', 'gpt-4o-mini')] };

/** Saves text or bytes as they are, and a list as JSON Lines. */
export function saved(content, name = 'log.jsonl') {
  const path = join(scratchFolder(), name);
  writeFileSync(path, Array.isArray(content) ? content.map((row) => JSON.stringify(row)).join('\n') : content);
  return path;
}
