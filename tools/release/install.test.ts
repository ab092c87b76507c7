import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { startVendorServer } from '@daa/test-support/vendors';
import { createProject } from '../docs/examples/project.ts';
import { reply } from '../docs/examples/simulation.ts';
import { install, newProject, run } from './shell.ts';
import { published, root } from './workspaces.ts';

const nodes = { 24: process.execPath };
const tarballs = newProject();

beforeAll(async () => {
  const project = newProject();
  await install(project, 'node@22.24.0');
  nodes[22] = join(project, 'node_modules/.bin/node');
  await run(root, process.execPath, 'tools/release/pack.ts', tarballs, 'cli');
});

const packed = () =>
  readdirSync(tarballs)
    .filter((name) => name.endsWith('.tgz'))
    .map((name) => join(tarballs, name));

// npm leaves such a dependency out of a git install. Listing it in the root's devDependencies hoists it.
test("no workspace's dependency is nested in the workspace", () => {
  const { packages } = JSON.parse(readFileSync(join(root, 'package-lock.json'), 'utf8'));
  const nested = Object.keys(packages).filter((path) => /^(packages|apps)\/.*node_modules/.test(path));
  expect(nested.filter((path) => !packages[path].dev)).toEqual([]);
});

describe.each([
  ['packed tarballs', packed],
  ['a git URL', () => [`git+${pathToFileURL(root).href}`]],
])('installed from %s', (_source, packages) => {
  const project = newProject();
  beforeAll(() => install(project, ...packages()));

  test.each([22, 24])('daa trains and evaluates on Node %i', async (major) => {
    expect(await run(project, nodes[major], '--version')).toMatch(`v${major}.`);
    const daa = async (...args) =>
      JSON.parse(await run(project, nodes[major], 'node_modules/.bin/daa', ...args, '--json'));
    await daa('demo', '--seed', '2', '--questions', '1500', '--save', 'seen.jsonl');
    await daa('demo', '--seed', '3', '--questions', '300', '--save', 'unseen.jsonl');
    await daa('train', 'seen.jsonl', '--premium', 'premium', '--out', 'policy.json');
    const { accuracy, costUsd, premium } = await daa(
      'eval',
      'unseen.jsonl',
      '--policy',
      'policy.json',
      '--report',
      'report.html',
    );
    expect(accuracy).toBeGreaterThan(premium.accuracy - 0.04);
    expect(costUsd).toBeLessThan(0.8 * premium.costUsd);
  });

  test('daa goes from logs to a verdict, and reads a workbook', async () => {
    const vendor = await startVendorServer(reply);
    onTestFinished(() => vendor.close());
    const folder = join(project, 'work');
    createProject(folder, vendor.url);
    const daa = async (...args) =>
      JSON.parse(await run(folder, join(project, 'node_modules/.bin/daa'), ...args, '--json'));
    const { methods, premium } = await daa('assess', 'logs');
    expect(methods.daa.points.at(-1).costUsd).toBeLessThan(premium.costUsd / 2);
    const workbook = join(root, 'packages/training/test/task-files/tasks.xlsx');
    expect(await daa('record', workbook, '--out', 'workbook.jsonl')).toMatchObject({ questions: 2 });
  });
});

test.each(published)('$name passes publint and attw', async ({ name }) => {
  const tarball = packed().find((path) => new RegExp(`daa-${name.slice('@daa/'.length)}-\\d`).test(path));
  await expect(run(root, 'publint', '--strict', tarball)).resolves.toBeDefined();
  await expect(run(root, 'attw', '--profile', 'esm-only', '--no-definitely-typed', tarball)).resolves.toBeDefined();
});
