import { execSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readRunRecording } from '@daa/spec/files';
import { scratchFolder } from '@daa/test-support';
import { runDaa, spawnDaa } from '@daa/test-support/cli';
import { describe, expect, test } from 'vitest';
import { applyChanges } from '../src/commands/exec/check/apply.ts';
import { watchChanges } from '../src/commands/exec/check/changes.ts';
import { findCheckout, removeAbandonedWorktrees, withWorktree } from '../src/commands/exec/check/worktree.ts';

const shell = (cwd, script) => execSync(script, { cwd, encoding: 'utf8', stdio: 'pipe' });
const read = (...path) => readFileSync(join(...path), 'utf8');
/** Every file, the index, the refs and the stash. */
const stateOf = (root) =>
  shell(root, 'find . -name .git -prune -o -type f -print | sort | xargs cksum; git ls-files -s; git show-ref');

function repository() {
  const root = join(scratchFolder(), 'my project');
  mkdirSync(root);
  shell(
    root,
    `git init -q; git config user.name a; git config user.email a@example.com
    seq 20 > list; echo wrong > answer; echo old > staged; echo old > unstaged; echo old > removed; echo node_modules > .gitignore
    git add .; git commit -qm first; echo shelved > staged; git stash -q
    echo mine > staged; git add staged; echo mine > unstaged; echo mine > untracked; rm removed
    mkdir node_modules lib; echo dependency > node_modules/dep; echo code > lib/code; ln -s "$PWD/lib" node_modules/lib`,
  );
  return root;
}

async function changesOf(root, script) {
  const options = { leaveOut: [], signal: new AbortController().signal };
  return withWorktree(await findCheckout(root), options, async (worktree, scratch) => {
    const changesSince = await watchChanges(worktree, scratch);
    shell(worktree, script);
    return changesSince();
  });
}

describe('a worktree', () => {
  test("starts as the user's checkout, and no write in it reaches theirs", async () => {
    const root = repository();
    const [before, status] = [stateOf(root), shell(root, 'git status --short')];
    const script =
      'git status --short > ../s; mv ../s status; echo x >> node_modules/dep; echo x > node_modules/lib/code';
    const { files } = await changesOf(root, script);
    expect(files.map(({ path, after }) => [path, String(after?.bytes)])).toEqual([
      ['lib/code', 'x\n'],
      ['status', status],
    ]);
    expect(stateOf(root)).toBe(before);
    expect(shell(root, 'git worktree list').trim().split('\n')).toHaveLength(1);
  });

  test('puts back uncommitted work that the attempt threw away', async () => {
    const { files, restored } = await changesOf(
      repository(),
      'git reset -q --hard; git clean -qfd; echo right > answer',
    );
    expect(restored).toEqual(['lib/code', 'staged', 'unstaged', 'untracked']);
    expect(files.map(({ path }) => path)).toEqual(['answer', 'removed']);
  });

  test('carries every kind of change byte for byte, even a committed one, and its patch undoes them', async () => {
    const root = repository();
    shell(root, 'echo "* text=auto" > .gitattributes; git init -q nested; echo a > nested/file; chmod 600 answer');
    const before = stateOf(root);
    const { files, patch } = await changesOf(
      root,
      `printf 'a\\r\\n' > answer; printf '\\0\\1' > binary; chmod +x list; ln -s list link; echo b > nested/file
      mkdir -p new/deep; echo é > 'new/deep/é *'; git add -A; git commit -qm work`,
    );
    await applyChanges(root, files);
    expect(
      shell(root, 'od -c answer binary | head -1; ls -l answer list link | cut -c1-4; cat nested/file new/deep/*')
        .split(/\s+/)
        .join(' '),
    ).toBe('0000000 a \\r \\n \\0 001 -rw- lrwx -rwx b é ');
    writeFileSync(join(root, '../undo.patch'), patch);
    shell(root, 'git apply -R ../undo.patch');
    expect(stateOf(root)).toBe(before);
  });

  test('swaps a file for a folder, but never a folder that holds files it has not seen', async () => {
    const root = repository();
    shell(root, 'mkdir docs; echo a > docs/a; git add docs; git commit -qm docs docs');
    const { files } = await changesOf(root, 'rm answer; mkdir answer; echo b > answer/b; rm -r docs; echo c > docs');
    shell(root, 'echo new > docs/new');
    expect(await applyChanges(root, files)).toMatchObject({ applied: [], conflicts: ['docs'] });
    shell(root, 'rm docs/new');
    await applyChanges(root, files);
    expect([read(root, 'answer/b'), read(root, 'docs')]).toEqual(['b\n', 'c\n']);
  });

  test("merges the user's newer edits, and applies nothing where they clash", async () => {
    const root = repository();
    const { files } = await changesOf(root, '{ echo top; seq 20; } > list; echo right > answer');
    shell(root, 'echo bottom >> list; echo clash > answer');
    const before = stateOf(root);
    expect(await applyChanges(root, files)).toMatchObject({ applied: [], conflicts: ['answer'] });
    expect(stateOf(root)).toBe(before);
    shell(root, 'echo wrong > answer');
    expect(await applyChanges(root, files)).toMatchObject({ applied: ['answer', 'list'], merged: ['list'] });
    expect(read(root, 'list')).toMatch(/^top\n1\n[^]*20\nbottom\n$/);
  });

  test('works before the first commit, and is not swept away while in use', async () => {
    const root = scratchFolder();
    shell(root, 'git init -q; echo a > file');
    const checkout = await findCheckout(root);
    await withWorktree(checkout, { leaveOut: [], signal: new AbortController().signal }, async (worktree) => {
      await removeAbandonedWorktrees(checkout);
      expect(read(worktree, 'file')).toBe('a\n');
    });
  });
});

const CONFIG = `
const model = (text, price) => ({
  provider: 'own', modelId: text, price: { input: price, output: price }, capabilities: {},
  async generate() {
    const usage = { input: 100, output: 100, cachedInput: 0, cacheWrite: 0, longCacheWrite: 0, reasoning: 0 };
    return { text, toolCalls: [], finishReason: 'stop', usage, costUsd: price / 5000 };
  },
});
export default { premium: 'big', models: { big: model('right', 1000), medium: model('right', 100), small: model('bad', 10) } };`;
const AGENT = `
const fs = require('node:fs');
const body = JSON.stringify({ model: 'any', messages: [{ role: 'user', content: fs.readFileSync(0, 'utf8') + '?' }] });
fetch(process.env.OPENAI_BASE_URL + '/chat/completions', { method: 'POST', headers: { 'content-type': 'application/json' }, body })
  .then((response) => response.json())
  .then(({ choices }) => {
    fs.writeFileSync('answer', choices[0].message.content);
    fs.writeFileSync('by-' + process.env.DAA_MODEL, body + process.argv[2]);
  });`;

function command(root, ...args) {
  writeFileSync(join(root, '../daa.config.mjs'), CONFIG);
  writeFileSync(join(root, '../agent.cjs'), AGENT);
  mkdirSync(join(root, '../tmp'), { recursive: true });
  const env = { ...process.env, TMPDIR: join(root, '../tmp') };
  return [['exec', '--config', '../daa.config.mjs', ...args], { cwd: root, env }] as const;
}

describe('daa exec --check', () => {
  test('escalates with the complaint, applies only the passing change, and records the run', async () => {
    const root = repository();
    const check = 'touch artefact; test -f node_modules/dep && grep right answer || { echo not right; exit 1; }';
    const agent = [process.execPath, join(root, '../agent.cjs'), '{feedback}'];
    const child = spawnDaa(...command(root, '--json', '--check', check, '--record', '../runs.jsonl', '--', ...agent));
    child.stdin.end('Fix it');
    const [stdout] = await Promise.all([child.stdout.toArray(), child.stderr.toArray(), once(child, 'close')]);
    const result = JSON.parse(stdout.join(''));
    expect([child.exitCode, result.chosen, result.applied]).toEqual([0, 'medium', ['answer', 'by-medium']]);
    expect(result.costUsd).toBeCloseTo(0.022);
    expect(read(root, 'by-medium')).toMatch(/Fix it\?[^]*not right/);
    expect(shell(root, 'git status --short')).toBe(
      ' M answer\n D removed\nM  staged\n M unstaged\n?? by-medium\n?? lib/\n?? untracked\n',
    );
    const [task] = await readRunRecording(join(root, '../runs.jsonl'));
    expect(task.runs).toMatchObject({ small: [{ success: false, costUsd: 0.002 }], medium: [{ passedCheck: true }] });
  });

  test('takes no idle or crashed attempt for a pass, and then changes nothing', async () => {
    const root = repository();
    const before = stateOf(root);
    const agent = ['sh', '-c', 'test $DAA_MODEL = small || { echo x > answer; exit 3; }'];
    const { status, stderr } = await runDaa(
      ...command(root, '--check', 'true', '--ladder', 'small,big', '--', ...agent),
    );
    expect([status, stderr]).toEqual([1, expect.stringMatching(/changed nothing[^]*status 3[^]*files are unchanged/)]);
    expect(stateOf(root)).toBe(before);
  });

  test.each(['SIGINT', 'SIGKILL'] as const)('loses nothing to %s, and leaves no worktree for long', async (signal) => {
    const root = repository();
    const before = stateOf(root);
    const agent = ['sh', '-c', 'rm -r ./*; echo ready; exec cat'];
    const child = spawnDaa(...command(root, '--check', 'true', '--', ...agent));
    await once(child.stdout, 'data');
    child.kill(signal);
    await once(child, 'exit');
    expect([child.exitCode, stateOf(root)]).toEqual([signal === 'SIGINT' ? 130 : null, before]);
    if (signal === 'SIGKILL') await removeAbandonedWorktrees(await findCheckout(root));
    expect([readdirSync(join(root, '../tmp')), existsSync(join(root, '.git/worktrees'))]).toEqual([[], false]);
  });
});
