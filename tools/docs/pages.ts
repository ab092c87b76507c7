import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { marked, type Token, type Tokens } from 'marked';
import { root } from '../release/workspaces.ts';

export interface Block {
  language: string;
  /** Set by a fence such as ```json daa.config.json */
  file: string | undefined;
  code: string;
  /** Why the block cannot run in CI, as its first line tells the reader. */
  excuse: string | undefined;
}

const EXCUSE = /^(?:#|\/\/) ((?:Needs|Takes) .*)/;

/** The pages that people write, from the repository's root. */
export const manual: string[] = [
  'README.md',
  ...readdirSync(join(root, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

export function textOf(page: string): string {
  return readFileSync(join(root, page), 'utf8');
}

export function tokensOf<Type extends Token['type']>(
  page: string,
  type: Type,
): Extract<Tokens.Code | Tokens.Heading | Tokens.Link | Tokens.Image, { type: Type }>[] {
  const found: Token[] = [];
  void marked.walkTokens(marked.lexer(textOf(page)), (token) => void (token.type === type && found.push(token)));
  return found as never;
}

export function blocksOf(page: string): Block[] {
  return tokensOf(page, 'code').map(({ lang = '', text }) => {
    const [language = '', file] = lang.split(/\s+/);
    return { language, file, code: text, excuse: EXCUSE.exec(text)?.[1] };
  });
}
