// Packs the chosen packages with all the DAA packages that they need.
// Installed together, the tarballs satisfy each other, so npm never looks for an @daa name on a registry.
import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { root, withDependencies } from './workspaces.ts';

const [destination, ...names] = process.argv.slice(2);
if (!destination || names.length === 0) {
  console.error('Usage: npm run pack -- FOLDER PACKAGE...   (such as: npm run pack -- ../vendor core providers)');
  process.exit(2);
}

const folder = resolve(process.env.INIT_CWD ?? '.', destination);
const workspaces = withDependencies(names.map((name) => `@daa/${name}`)).map((name) => `--workspace=${name}`);
mkdirSync(folder, { recursive: true });
execFileSync('npm', ['pack', '--loglevel=warn', `--pack-destination=${folder}`, ...workspaces], {
  cwd: root,
  stdio: 'inherit',
});
