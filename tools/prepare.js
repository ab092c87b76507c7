// npm runs this when it installs the repository as a git dependency, which then needs a build.
// In a checkout it does nothing, so that `npm ci` stays quick.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { relative } from 'node:path';

const isDependency = relative(process.cwd(), process.env.INIT_CWD ?? '.').startsWith('..');

if (isDependency && !existsSync('apps/cli/dist')) execSync('npm run build', { stdio: 'inherit' });
