// Checks the docs without running them: the reference, the links, the blocks that CI cannot run, and the length.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import GithubSlugger from 'github-slugger';
import { root } from '../release/workspaces.ts';
import { blocksOf, manual, textOf, tokensOf } from './pages.ts';
import { commands, referencePages, undescribed } from './reference.ts';

/** A manual that grows past this is not read. The reference pages are not counted. */
const MAX_WORDS = 23_500;
/** The largest share of the examples that may be marked as not run. */
const MAX_EXCUSED_SHARE = 1 / 3;

const exists = (path: string): boolean => existsSync(join(root, path));

function* referenceFaults(): Generator<string> {
  for (const [page, text] of Object.entries(referencePages()))
    if (!exists(page) || textOf(page) !== text) yield `${page}: is out of date; run npm run docs`;
  for (const subject of new Set(undescribed)) yield `${subject}: has no description`;
}

function anchorsOf(page: string): string[] {
  const slugger = new GithubSlugger();
  return tokensOf(page, 'heading').map(({ text }) => slugger.slug(text));
}

function* linkFaults(page: string): Generator<string> {
  for (const { href } of [...tokensOf(page, 'link'), ...tokensOf(page, 'image')]) {
    if (/^[a-z]+:/.test(href)) continue;
    const [path, anchor] = decodeURI(href).split('#');
    const target = path ? join(dirname(page), path) : page;
    if (!exists(target)) yield `${page}: links to ${href}, which does not exist`;
    else if (anchor && target.endsWith('.md') && !anchorsOf(target).includes(anchor))
      yield `${page}: links to ${href}, but that page has no such heading`;
  }
}

/** A block that is not run must still name commands, flags and scripts that exist. */
function* blockFaults(page: string): Generator<string> {
  for (const [script] of textOf(page).matchAll(/(?<![\w/-])tools\/[\w/.-]+\.(ts|sh|py)\b/g))
    if (!exists(script)) yield `${page}: names ${script}, which does not exist`;
  for (const { code } of blocksOf(page).filter(({ excuse }) => excuse)) {
    for (const [line] of code.replaceAll('\\\n', ' ').matchAll(/^daa [a-z].*?(?= -- | [#|]|$)/gm)) {
      const { command } = commands.find(({ name }) => `${line} `.startsWith(`${name} `)) ?? {};
      const flags = line.replace(/"[^"]*"|'[^']*'/g, '').match(/ --[\w-]+/g) ?? [];
      if (!command || !flags.every((flag) => command.options.some(({ long }) => long === flag.trim())))
        yield `${page}: has an unknown command or flag in "${line}"`;
    }
  }
}

const pages = execFileSync('git', ['ls-files', '--cached', '--others', '--exclude-standard', '*.md'], {
  cwd: root,
  encoding: 'utf8',
})
  .split('\n')
  .filter((page) => page !== '' && exists(page));
const words = manual.reduce((sum, page) => sum + textOf(page).trim().split(/\s+/).length, 0);
const examples = manual.flatMap(blocksOf).filter(({ language, file }) => !file && /^(sh|ts)$/.test(language));
const excused = examples.filter(({ excuse }) => excuse).length;

const faults = [
  ...referenceFaults(),
  ...pages.flatMap((page) => [...linkFaults(page)]),
  ...manual.flatMap((page) => [...blockFaults(page)]),
  ...(words > MAX_WORDS ? [`The manual has ${words} words, and may have ${MAX_WORDS}`] : []),
  ...(excused > examples.length * MAX_EXCUSED_SHARE ? ['Too many examples are marked as not run'] : []),
];
console.log(
  `The manual has ${words} words, and ${examples.length} examples, of which ${excused} are marked as not run.`,
);
for (const fault of faults) console.error(fault);
if (faults.length > 0) process.exitCode = 1;
