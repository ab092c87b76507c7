import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, relative, sep } from 'node:path';
import { fileError, writeAtomically } from '@daa/io';
import { errorMessage, InputError, type DataSource } from '@daa/spec';
import pLimit from 'p-limit';
import { extract } from 'tar';
import type { OnProgress } from '../output.ts';

export interface Origin {
  /** A local copy of the repository. */
  from?: string;
  /** A server that stands in for github.com. */
  mirror?: string;
}

type Files = Map<string, Buffer>;

const CONCURRENT_DOWNLOADS = 4;

/** Copies a source's files into `folder`. Nothing is written until it has matched its pin. */
export async function fetchSource(
  source: DataSource,
  folder: string,
  origin: Origin,
  onProgress: OnProgress,
): Promise<void> {
  const { files, batch, archive } = source;
  const repositoryUrl = `${(origin.mirror ?? 'https://github.com').replace(/\/$/, '')}/${source.repository}`;
  const total = files.length + (batch?.paths.length ?? 0) + (archive ? 1 : 0);
  let done = 0;

  const check = (what: string, actual: string, pinned: string): void => {
    if (actual === pinned) return;
    throw new InputError(
      `${what}: differs from ${source.repository} at commit ${source.commit} (SHA-256 ${actual}, expected ${pinned})`,
    );
  };

  const placeOf = (path: string): string =>
    origin.from ? join(origin.from, path) : `${repositoryUrl}/raw/${source.commit}/${encodeURI(path)}`;
  const get = async (path: string): Promise<Buffer> =>
    origin.from ? readLocal(placeOf(path)) : Buffer.from(await (await download(placeOf(path))).arrayBuffer());
  const keep = (entries: Files): Promise<unknown> =>
    pLimit(CONCURRENT_DOWNLOADS).map([...entries], ([path, bytes]) => writeAtomically(join(folder, path), bytes));

  await pLimit(CONCURRENT_DOWNLOADS).map(files, async ({ path, sha256: pinned }) => {
    const target = join(folder, path);
    if (!existsSync(target) || sha256(await readLocal(target)) !== pinned) {
      const bytes = await get(path);
      check(placeOf(path), sha256(bytes), pinned);
      await writeAtomically(target, bytes);
    }
    onProgress(++done, total);
  });

  if (batch && digestOf(await readPresent(folder, batch.paths)) !== batch.sha256) {
    const entries: Files = new Map();
    await pLimit(CONCURRENT_DOWNLOADS).map(batch.paths, async (path) => {
      entries.set(path, await get(path));
      onProgress(++done, total);
    });
    check(origin.from ?? repositoryUrl, digestOf(entries), batch.sha256);
    await keep(entries);
  }

  if (!archive || digestOf(await readFolders(folder, archive.folders)) === archive.sha256) return;
  const place = origin.from ?? `${repositoryUrl}/archive/${source.commit}.tar.gz`;
  const entries = await (origin.from ? readFolders : downloadFolders)(place, archive.folders);
  check(`${place} (${archive.folders.join(', ')})`, digestOf(entries), archive.sha256);
  await keep(entries);
  onProgress(total, total);
}

function sha256(content: Buffer | string): string {
  return createHash('sha256').update(content).digest('hex');
}

function digestOf(files: Files): string {
  const lines = [...files.keys()].sort().map((path) => `${sha256(files.get(path)!)}  ${path}\n`);
  return sha256(lines.join(''));
}

function readLocal(path: string): Promise<Buffer> {
  return readFile(path).catch((cause: unknown) => Promise.reject(fileError(path, cause)));
}

async function readPresent(root: string, paths: readonly string[]): Promise<Files> {
  const files: Files = new Map();
  for (const path of paths) if (existsSync(join(root, path))) files.set(path, await readLocal(join(root, path)));
  return files;
}

async function readFolders(root: string, folders: readonly string[]): Promise<Files> {
  const files: Files = new Map();
  for (const folder of folders.map((name) => join(root, name)).filter(existsSync)) {
    for (const entry of await readdir(folder, { recursive: true, withFileTypes: true })) {
      const path = join(entry.parentPath, entry.name);
      if (entry.isFile()) files.set(relative(root, path).replaceAll(sep, '/'), await readLocal(path));
    }
  }
  return files;
}

async function download(url: string): Promise<Response> {
  const advice = 'If you have a copy of the repository, pass it with --from DIR.';
  const response = await fetch(url).catch((error: Error) => {
    throw new InputError(`${url}: cannot be reached (${errorMessage(error.cause ?? error)}). ${advice}`);
  });
  if (!response.ok) throw new InputError(`${url}: the server answered ${response.status}. ${advice}`);
  return response;
}

async function downloadFolders(url: string, folders: readonly string[]): Promise<Files> {
  const scratch = await mkdtemp(join(tmpdir(), 'daa-'));
  try {
    const file = join(scratch, 'archive.tar.gz');
    await writeFile(file, (await download(url)).body!);
    // GitHub's archives hold one top folder, named for the commit.
    const filter = (path: string): boolean => folders.some((folder) => path.includes(`/${folder}/`));
    await extract({ file, cwd: scratch, strip: 1, filter });
    return await readFolders(scratch, folders);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
