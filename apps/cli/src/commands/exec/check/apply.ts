// The only code that writes to the user's files. It never touches their index, branches or stash.
import { randomUUID } from 'node:crypto';
import { chmodSync, lstatSync, mkdirSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { renameSync, rmdirSync, rmSync, symlinkSync, writeFileSync, type Stats } from 'node:fs';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, posix, relative, sep } from 'node:path';
import type { FileChange, FileVersion } from './changes.ts';
import { gitBytes } from './git.ts';

export interface Application {
  applied: string[];
  /** Applied, together with edits that the user made meanwhile. */
  merged: string[];
  /** Changed meanwhile in a way that does not merge. If there is any, nothing was applied. */
  conflicts: string[];
}

/** `blocked` where something that the attempt never saw stands in the file's way. */
type Found = FileVersion | undefined | 'blocked';

const statsOf = (path: string): Stats | undefined => lstatSync(path, { throwIfNoEntry: false });

function foldersOf(path: string): string[] {
  const folder = posix.dirname(path);
  return folder === '.' ? [] : [...foldersOf(folder), folder];
}

function find(root: string, path: string, deleted: ReadonlySet<string>): Found {
  for (const folder of foldersOf(path)) {
    const stats = statsOf(join(root, folder));
    if (!stats?.isDirectory()) return !stats || deleted.has(folder) ? undefined : 'blocked';
  }
  const place = join(root, path);
  const stats = statsOf(place);
  if (!stats) return undefined;
  if (stats.isSymbolicLink()) return { kind: 'link', bytes: readlinkSync(place, 'buffer') };
  if (stats.isFile()) return { kind: stats.mode & 0o100 ? 'executable' : 'file', bytes: readFileSync(place) };
  if (!stats.isDirectory()) return 'blocked';
  const inside = readdirSync(place, { recursive: true, withFileTypes: true }).filter((entry) => !entry.isDirectory());
  const paths = inside.map(({ parentPath, name }) => relative(root, join(parentPath, name)).replaceAll(sep, '/'));
  return paths.every((each) => deleted.has(each)) ? undefined : 'blocked';
}

function isSame(first: Found, second: Found): boolean {
  if (typeof first !== 'object' || typeof second !== 'object') return first === second;
  return first.kind === second.kind && first.bytes.equals(second.bytes);
}

async function merge(now: Found, { before, after }: FileChange): Promise<Found> {
  if (typeof now !== 'object' || !before || !after) return 'blocked';
  if ([now, before, after].some(({ kind }) => kind === 'link')) return 'blocked';
  const folder = await mkdtemp(join(tmpdir(), 'daa-merge-'));
  try {
    const versions = Object.entries({ now, before, after });
    await Promise.all(versions.map(([name, { bytes }]) => writeFile(join(folder, name), bytes)));
    const bytes = await gitBytes(folder, ['merge-file', '--stdout', ...versions.map(([name]) => name)]);
    return { kind: after.kind === before.kind ? now.kind : after.kind, bytes };
  } catch {
    return 'blocked';
  } finally {
    await rm(folder, { recursive: true });
  }
}

function remove(root: string, path: string): void {
  rmSync(join(root, path));
  for (const folder of foldersOf(path)
    .reverse()
    .map((each) => join(root, each))) {
    if (readdirSync(folder).length > 0 || folder === process.cwd()) return;
    rmdirSync(folder);
  }
}

/** A rename replaces the file, so a kill leaves either the old one or the new one, whole. */
function replace(place: string, { kind, bytes }: FileVersion): void {
  mkdirSync(dirname(place), { recursive: true });
  const old = statsOf(place);
  const draft = join(dirname(place), `.daa-${randomUUID()}`);
  try {
    if (kind === 'link') symlinkSync(bytes, draft);
    else writeFileSync(draft, bytes, { mode: old?.isFile() ? 0o600 : kind === 'file' ? 0o666 : 0o777, flush: true });
    if (kind !== 'link' && old?.isFile())
      chmodSync(
        draft,
        kind === 'file' ? old.mode & ~0o111 : old.mode & 0o100 ? old.mode : old.mode | ((old.mode & 0o444) >> 2),
      );
    // Only empty folders are left in it by now.
    if (old?.isDirectory()) rmSync(place, { recursive: true });
    renameSync(draft, place);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** Applies every change or none. What the user has edited since the attempt began is merged, never overwritten. */
export async function applyChanges(root: string, changes: readonly FileChange[]): Promise<Application> {
  const deleted = new Set(changes.filter(({ after }) => !after).map(({ path }) => path));
  const steps: { path: string; now: Found; next: Found; isMerged: boolean }[] = [];
  for (const change of changes) {
    const now = find(root, change.path, deleted);
    if (isSame(now, change.after)) continue;
    const isMerged = !isSame(now, change.before);
    steps.push({ path: change.path, now, next: isMerged ? await merge(now, change) : change.after, isMerged });
  }
  // Merging takes time, so each file is read once more. Nothing is awaited from here on.
  const blocked = steps.filter(({ path, now, next }) => next === 'blocked' || !isSame(now, find(root, path, deleted)));
  if (blocked.length > 0) return { applied: [], merged: [], conflicts: blocked.map(({ path }) => path) };

  for (const { path, next } of steps) if (!next) remove(root, path);
  for (const { path, next } of steps) if (typeof next === 'object') replace(join(root, path), next);
  const merged = steps.filter(({ isMerged }) => isMerged);
  return { applied: steps.map(({ path }) => path), merged: merged.map(({ path }) => path), conflicts: [] };
}
