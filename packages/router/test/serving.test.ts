import { readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { expect, it } from 'vitest';

const SOURCE = join(import.meta.dirname, '../src');

/** Every module that an entry point loads, each after the chain of imports that led to it. */
function chainsFrom(path, chain = [], chains = new Map()) {
  expect(chain, 'an import circle').not.toContain(path);
  if (chains.has(path)) return chains;
  chains.set(path, chain);
  if (!path.startsWith(SOURCE)) return chains;
  for (const [, name] of readFileSync(path, 'utf8').matchAll(/^(?:import|export) (?!type)[^;]*? from '(.+)';$/gm))
    chainsFrom(name.startsWith('.') ? join(dirname(path), name) : name, [...chain, path], chains);
  return chains;
}

const fittingCode = (entry) =>
  [...chainsFrom(join(SOURCE, entry)).keys()]
    .map((path) => (path.startsWith(SOURCE) ? relative(SOURCE, path) : path))
    .filter((name) => /\bfit\b|\/train$|\/replay$|^@daa\/stats$/.test(name));

it('serving loads no fitting code', () => {
  expect(fittingCode('index.ts')).toEqual([]);
  expect(fittingCode('fit.ts')).toContain('@daa/policy-ppo/train');
});
