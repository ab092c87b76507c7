import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { fieldsOf, git, gitBytes } from './git.ts';

export interface FileVersion {
  kind: 'file' | 'executable' | 'link';
  bytes: Buffer;
}

/** A side is undefined where the file does not exist. */
export interface FileChange {
  path: string;
  before?: FileVersion;
  after?: FileVersion;
}

export interface AttemptChanges {
  files: FileChange[];
  /** The same, for `git apply`. */
  patch: Buffer;
  /** Files whose uncommitted changes the attempt threw away. They were put back. */
  restored: string[];
}

const KINDS: Record<string, FileVersion['kind']> = { 100644: 'file', 100755: 'executable', 120000: 'link' };
const RAW_BYTES = '* -text -eol -filter -ident -working-tree-encoding !diff\n';

/** The paths that differ from the last commit, staged or not, tracked or not. */
async function uncommittedPaths(worktree: string, commit: string): Promise<Set<string>> {
  const changed = await git(worktree, ['diff', '--name-only', '--no-renames', '--ignore-submodules', '-z', commit]);
  const untracked = await git(worktree, ['ls-files', '--others', '--exclude-standard', '-z']);
  return new Set(fieldsOf(changed + untracked));
}

/**
 * Notes the worktree's files, and returns a function that says how they have changed since. The notes are in a
 * repository of their own, byte for byte, so the attempt's commits, resets and line-ending rules cannot disturb them.
 */
export async function watchChanges(worktree: string, scratch: string): Promise<() => Promise<AttemptChanges>> {
  const format = await git(worktree, ['rev-parse', '--show-object-format']);
  await git(scratch, ['init', '--quiet', '--bare', '--template=', `--object-format=${format}`]);
  const gitPath = async (name: string): Promise<string> =>
    resolve(worktree, await git(worktree, ['rev-parse', '--git-path', name]));
  const exclude = await gitPath('info/exclude');
  await mkdir(join(scratch, 'info'));
  await writeFile(join(scratch, 'info/attributes'), RAW_BYTES);
  await writeFile(join(scratch, 'info/exclude'), existsSync(exclude) ? await readFile(exclude) : '');
  await writeFile(join(scratch, 'objects/info/alternates'), await gitPath('objects'));
  const env = { GIT_DIR: scratch, GIT_WORK_TREE: worktree };
  const noted = (args: string[], input?: string): Promise<string> => git(worktree, args, { env, input });
  async function snapshot(): Promise<string> {
    await noted(['add', '--all']);
    return noted(['write-tree']);
  }

  const trackedButIgnored = await git(worktree, ['ls-files', '--cached', '--ignored', '--exclude-standard', '-z']);
  await noted(['update-index', '--add', '--remove', '-z', '--stdin'], trackedButIgnored);
  const before = await snapshot();
  const commit = await git(worktree, ['rev-parse', 'HEAD']);
  const uncommitted = await uncommittedPaths(worktree, commit);
  const diff = (after: string, ...flags: string[]): Promise<Buffer> =>
    gitBytes(worktree, ['diff-tree', '-r', '--no-renames', ...flags, before, after], { env });

  async function restoreDiscarded(): Promise<string[]> {
    const changed = fieldsOf(String(await diff(await snapshot(), '--name-only', '--diff-filter=a', '-z')));
    const still = await uncommittedPaths(worktree, commit);
    // A file that is there and in no list has only become ignored.
    const tracked = new Set(fieldsOf(await git(worktree, ['ls-tree', '-r', '--name-only', '-z', commit])));
    const isDiscarded = (path: string): boolean =>
      existsSync(join(worktree, path)) ? tracked.has(path) && !still.has(path) : true;
    const discarded = changed.filter((path) => uncommitted.has(path) && isDiscarded(path));
    const list = ['--pathspec-from-file=-', '--pathspec-file-nul'];
    if (discarded.length > 0) await noted(['--literal-pathspecs', 'checkout', before, ...list], discarded.join('\0'));
    return discarded;
  }

  async function versionOf(mode: string, id: string): Promise<FileVersion | undefined> {
    const kind = KINDS[mode];
    return kind && { kind, bytes: await gitBytes(worktree, ['cat-file', 'blob', id], { env }) };
  }

  return async () => {
    const restored = await restoreDiscarded();
    const after = await snapshot();
    const fields = fieldsOf(String(await diff(after, '-z')));
    const files: FileChange[] = [];
    for (let field = 0; field < fields.length; field += 2) {
      const [oldMode, newMode, oldId, newId] = fields[field]!.slice(1).split(' ') as [string, string, string, string];
      const path = fields[field + 1]!;
      if (!KINDS[newMode] && Number(newMode) > 0)
        throw new Error(`it made a git repository at ${path}, which cannot be applied`);
      files.push({ path, before: await versionOf(oldMode, oldId), after: await versionOf(newMode, newId) });
    }
    return { files, restored, patch: await diff(after, '--patch', '--binary') };
  };
}
