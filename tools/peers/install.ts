// Installs what the comparisons need under .cache/peers, once.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

const CACHE = resolve(import.meta.dirname, '../../.cache/peers');

function run(program: string, args: string[], cwd?: string): void {
  execFileSync(program, args, { cwd, stdio: ['ignore', process.stderr, process.stderr] });
}

/** Runs `install` unless it has run to its end before. */
function once(folder: string, install: () => void): void {
  const marker = join(folder, 'installed');
  if (existsSync(marker)) return;
  mkdirSync(folder, { recursive: true });
  install();
  writeFileSync(marker, '');
}

/** Returns the path of a Python that has the package. */
export function installPython(folder: string, requirement: string): string {
  const venv = join(CACHE, folder);
  const python = join(venv, 'bin/python');
  once(venv, () => {
    run('python3', ['-m', 'venv', venv]);
    run(python, ['-m', 'pip', 'install', '--quiet', requirement]);
  });
  return python;
}

/**
 * Builds tfjs-node against conda-forge's libtensorflow, which needs Linux, micromamba and a C++ compiler. It stays out
 * of the workspace, where it would become the default back end. Returns the variables with which Node finds it.
 */
export function installNativeBackend(): Record<string, string> {
  const library = join(CACHE, 'libtensorflow');
  const project = join(CACHE, 'tfjs-node');
  const addon = join(project, 'node_modules/@tensorflow/tfjs-node');
  once(project, () => {
    if (!existsSync(join(library, 'lib'))) {
      run('micromamba', ['create', '-y', '-p', library, '-c', 'conda-forge', 'libtensorflow=2.19.1=cpu*']);
    }
    writeFileSync(join(project, 'package.json'), '{ "private": true }\n');
    run('npm', ['install', '--ignore-scripts', '@tensorflow/tfjs-node@4.22.0'], project);
    rmSync(join(addon, 'deps'), { recursive: true, force: true });
    mkdirSync(join(addon, 'deps'));
    for (const folder of ['include', 'lib']) symlinkSync(join(library, folder), join(addon, 'deps', folder));
    run('npm', ['exec', '--no', '--', 'node-pre-gyp', 'rebuild', '--build-from-source'], addon);
  });
  return {
    NODE_PATH: join(project, 'node_modules'),
    LD_PRELOAD: join(library, 'lib/libstdc++.so.6'),
    TF_CPP_MIN_LOG_LEVEL: '2',
  };
}
