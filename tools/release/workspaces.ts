import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

export const root: string = resolve(import.meta.dirname, '../..');

export interface Workspace {
  name: string;
  /** From the repository's root. */
  folder: string;
  dependencies?: Record<string, string>;
}

export const published: Workspace[] = ['packages', 'apps'].flatMap((parent) =>
  readdirSync(join(root, parent)).map((name) => {
    const folder = join(parent, name);
    return { ...(JSON.parse(readFileSync(join(root, folder, 'package.json'), 'utf8')) as Workspace), folder };
  }),
);

/** The named packages, and every DAA package that they need. */
export function withDependencies(names: readonly string[]): string[] {
  const needed = new Set(names);
  for (const name of needed) {
    const workspace = published.find((candidate) => candidate.name === name);
    if (!workspace)
      throw new Error(`There is no package ${name}. There are: ${published.map((each) => each.name).join(', ')}`);
    for (const dependency of Object.keys(workspace.dependencies ?? {}))
      if (dependency.startsWith('@daa/')) needed.add(dependency);
  }
  return [...needed];
}
