import { readFileSync } from 'node:fs';
import { copyFile } from 'node:fs/promises';
import { defineConfig } from 'tsup';

type Targets = Record<string, Record<string, string>>;

// Each package's manifest is the only list of its entry points.
const manifest = JSON.parse(readFileSync('package.json', 'utf8')) as { exports?: Targets; imports?: Targets };
const sources = Object.values({ ...manifest.exports, ...manifest.imports }).flatMap(
  (target) => target['@daa/source'] ?? [],
);

export default defineConfig({
  entry: Object.fromEntries(sources.map((source) => [source.replace(/^\.\/src\/|\.ts$/g, ''), source])),
  format: 'esm',
  target: 'node22',
  dts: true,
  clean: true,
  silent: true,
  removeNodeProtocol: false,
  onSuccess: () => copyFile('../../LICENSE', 'dist/LICENSE'),
});
