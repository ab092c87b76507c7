import { once } from 'node:events';
import { cpSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { runServer } from 'verdaccio';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { install, newProject, run } from './shell.ts';
import { published, root } from './workspaces.ts';

const copy = newProject();
let server, npmrc;

beforeAll(async () => {
  // With no uplink, a package that was not published here cannot come from anywhere else.
  const access = { access: '$all', publish: '$all' };
  const storage = newProject();
  const app = await runServer({
    storage,
    configPath: join(storage, 'config.yaml'),
    packages: { '@daa/*': access },
    max_body_size: '50mb',
    web: { enable: false },
    log: { type: 'stdout', level: 'fatal' },
  });
  server = app.listen(0, '127.0.0.1');
  await once(server, 'listening');
  const address = `//127.0.0.1:${server.address().port}/`;
  npmrc = `@daa:registry=http:${address}\n${address}:_authToken=local\n`;

  const filter = (path) => !['node_modules', 'src', 'test'].includes(basename(path));
  for (const path of ['.changeset', 'packages', 'apps'])
    cpSync(join(root, path), join(copy, path), { recursive: true, filter });
  const everyPackage = published.map(({ name }) => `'${name}': patch`).join('\n');
  writeFileSync(join(copy, '.changeset/rehearsal.md'), `---\n${everyPackage}\n---\n\nA rehearsal.\n`);
  writeFileSync(join(copy, 'package.json'), JSON.stringify({ private: true, workspaces: ['packages/*', 'apps/*'] }));
  writeFileSync(join(copy, 'package-lock.json'), '{}');
  writeFileSync(join(copy, '.npmrc'), npmrc);
  await run(copy, 'git', 'init', '--quiet', '--initial-branch=main');
  await run(copy, 'changeset', 'version');
  await run(copy, 'changeset', 'publish', '--no-git-tag');
});

afterAll(() => server?.close());

const projects = new Map();

/** A project with nothing installed but the package, from the local registry. */
function projectWith(name) {
  const create = async () => {
    const project = newProject();
    writeFileSync(join(project, '.npmrc'), npmrc);
    await install(project, name);
    return project;
  };
  if (!projects.has(name)) projects.set(name, create());
  return projects.get(name);
}

test.each(published)(
  "$name is versioned and published, and its README's example runs on it alone",
  async ({ name, folder }) => {
    const project = await projectWith(name);
    const installed = join(project, 'node_modules', name);
    const { version } = JSON.parse(readFileSync(join(installed, 'package.json'), 'utf8'));
    expect(readFileSync(join(copy, folder, 'CHANGELOG.md'), 'utf8')).toContain(`## ${version}`);
    expect(existsSync(join(installed, 'dist/LICENSE'))).toBe(true);

    const [, example] = /```ts\n(.*?)```/s.exec(readFileSync(join(installed, 'README.md'), 'utf8'));
    writeFileSync(join(project, 'example.ts'), example);
    expect(await run(project, process.execPath, 'example.ts')).toMatch(/\S/);
  },
);

test('@daa/core installs in under 15 MB, with no install script and no native code', async () => {
  const project = await projectWith('@daa/core');
  const files = readdirSync(join(project, 'node_modules'), { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  const megabytes = files.reduce((sum, file) => sum + statSync(join(file.parentPath, file.name)).size, 0) / 1e6;
  console.log(`@daa/core installs ${megabytes.toFixed(1)} MB`);
  expect(megabytes).toBeLessThan(15);
  expect(files.filter((file) => /\.(node|gyp)$/.test(file.name))).toEqual([]);
  expect(readFileSync(join(project, 'package-lock.json'), 'utf8')).not.toContain('hasInstallScript');
});

const ask = `.generate({ messages: [{ role: 'user', content: 'Hi' }] })`;
const unused = `{ apiKey: 'none', baseUrl: 'http://127.0.0.1:1' }`;

test.each([
  ['@daa/providers/openai', `openai('m', ${unused})${ask}`, 'openai'],
  ['@daa/providers/anthropic', `anthropic('m', ${unused})${ask}`, '@anthropic-ai/sdk'],
  ['@daa/providers/google', `google('m', ${unused})${ask}`, '@google/genai'],
  ['@daa/providers/local', `local('owner/model')${ask}`, '@huggingface/transformers'],
  [
    '@daa/encoder/minilm',
    `miniLmEncoder().encode({ task: 'Hi', steps: ['Hi'], context: '' })`,
    '@huggingface/transformers',
  ],
  [
    '@daa/policy-ppo/train',
    `trainPpo({ seed: 1, totalSteps: 10, createEnv: () => ({ featureCount: 1, actionCount: 2, reset: () => ({ features: new Float32Array(1) }) }) })`,
    '@tensorflow/tfjs-core',
  ],
])('%s names the command that installs its missing dependency', async (entry, call, dependency) => {
  const project = await projectWith(entry.split('/', 2).join('/'));
  const program = `const entry = await import('${entry}'); await entry.${call}.catch((error) => console.log(error.message));`;
  expect(await run(project, process.execPath, '--input-type=module', '--eval', program)).toMatch(
    new RegExp(`npm install.* ${dependency}`),
  );
});
