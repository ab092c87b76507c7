import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { root } from '../release/workspaces.ts';
import { referencePages } from './reference.ts';

for (const [page, text] of Object.entries(referencePages())) {
  mkdirSync(join(root, dirname(page)), { recursive: true });
  writeFileSync(join(root, page), text);
  console.log(`Wrote ${page}`);
}
