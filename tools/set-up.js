// Runs on whichever Node is installed, before anything else is: plain JavaScript and no dependencies.
import { execSync } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';

const installed = 'node_modules/.package-lock.json';
const isCurrent = existsSync(installed) && statSync(installed).mtimeMs >= statSync('package-lock.json').mtimeMs;

// The `node` package brings the pinned Node in an install script, so scripts must be on.
if (!isCurrent || !existsSync('node_modules/.bin/node')) {
  execSync('npm ci --include=dev --ignore-scripts=false --loglevel=error', { stdio: 'inherit' });
}
