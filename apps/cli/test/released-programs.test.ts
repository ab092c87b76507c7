import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify, stripVTControlCharacters } from 'node:util';
import { repositoryRoot, scratchFolder } from '@daa/test-support';
import { runDaa } from '@daa/test-support/cli';
import { expect, test } from 'vitest';
import flags from './released/flags.json';
import names from './released/names.json';

const programs = join(import.meta.dirname, 'released/programs');
/** These need a vendor or a model from the hub, or train for long. They are type-checked with the rest. */
const NOT_RUN = [
  'readme.ts',
  'docs-providers-1.ts',
  'docs-encoder.ts',
  'docs-local-models.ts',
  'policy-ppo-2.ts',
  'custom-encoder',
];

async function runScript(script, args, options) {
  const node = ['--conditions=@daa/source', '--input-type=module', '--eval', script, ...args];
  const { stdout } = await promisify(execFile)(process.execPath, node, { maxBuffer: 2 ** 24, ...options });
  return stripVTControlCharacters(stdout);
}

test('every name that the docs showed is still exported', async () => {
  const script = `for (const [entry, names] of Object.entries(${JSON.stringify(names)})) {
    const exported = await import(entry);
    for (const name of names) if (!(name in exported)) console.log(entry, name);
  }`;
  expect(await runScript(script, [], { cwd: repositoryRoot })).toBe('');
});

test.each(Object.entries(flags))('daa %s still has its flags', async (command, wanted) => {
  const { stdout } = await runDaa([...command.split(' '), '--help']);
  expect(stdout.match(/--[\w-]+/g)).toEqual(expect.arrayContaining(wanted));
});

test('the examples still run', async () => {
  const files = [...readdirSync(programs).filter((name) => !NOT_RUN.includes(name)), 'custom-encoder/check.ts'];
  // One process runs them all, since loading the packages is most of the work.
  const script = files
    .map((name) => `console.log('@@ ${name}'); await import('${pathToFileURL(join(programs, name))}');`)
    .join('\n');
  const recording = join(repositoryRoot, 'packages/training/test/stored/recording.jsonl.gz');
  const stdout = await runScript(script, ['program', recording, 'premium'], { cwd: scratchFolder() });
  const printed = Object.fromEntries(stdout.split('@@ ').map((part) => part.split(/\n(.*)/s, 2)));

  // What the docs said that they print.
  for (const [name, output] of Object.entries({
    'docs-agreement.ts': /^spam\n/,
    'docs-learning.ts': /^0\.1 [\d.]+ [\d.]+\n0\.5 /,
    'docs-strategies.ts': /^\[ 'small', 'big' \]/,
    'diversity.ts': /^same\ndifferent\n0\.637\n0\.693/,
    'engine.ts': /^42 \[ 'small', 'other', 'big' \]/,
    'benchmarks.ts': /^true\n1\n/,
    'policy-ppo-1.ts': /^0\n1\n/,
    'retry.ts': /^approved 6 × 7 = 42/,
    'training.ts': /^certified at/,
    'custom-verifier.ts': /^83 and 97\n/,
    'ai-sdk-agent.ts': /412 bolts/,
  }))
    expect(printed[name], name).toMatch(output);
});
