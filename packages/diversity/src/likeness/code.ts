import type { LikenessSignal, ReadReply } from '@daa/spec';
import { endsOf, programsIn } from '../text.ts';
import { jaccard, tokenSet, type TokenSet } from './token-set.ts';

const END_LENGTH = 4000;
const LONGEST_RUN = 3;
const DEFINITION =
  /^[ \t]{0,40}(?:(?:export |async |pub )*(?:def|function|func|fn) \w+ ?[(<]|class \w+[:({ ]|#include\b|(?:const|let) \w+ = )/m;
const QUERY = /^\s{0,40}(?:select\b|with \w+ as\b|with recursive\b|insert into\b|update \S+ set\b|delete from\b)/i;
const COMMENT = /""".*?"""|'''.*?'''|\/\*.*?\*\/|(?:#|(?<=^|[;{}] ?|\n\s{0,40})\/\/) [^\n]*/gs;
const TOKEN = /"[^"\n]*"|'[^'\n]*'|[\p{L}_][\p{L}\d_]*|\d+(?:\.\d+)?|[=!<>]=|\S/gu;
const SQL_TOKEN = /'[^']*'|`[^`]*`|"[^"]*"|\[[^\]]*\]|[\p{L}_][\p{L}\d_]*\.?|\d+(?:\.\d+)?|[!<>]=|<>|[^\s;(),.]/gu;
const KEYWORDS = new Set(
  `and as async await break case catch class const continue def elif else except false False finally fn for from func
  function if import in is lambda let match new nil None not null of or raise return switch throw true True try var
  while with yield`.split(/\s+/),
);
const SQL_NOISE = new Set(['inner', 'asc']);

/** The program or query in a reply: what it has in fences, or else its answer where that starts like one. */
export function sourceOf({ reading }: ReadReply): { language: 'sql' | 'other'; source: string } | undefined {
  if (reading.kind === 'tool-calls') return undefined;
  const text = endsOf(reading.value, END_LENGTH);
  const fenced = programsIn(text).join('\n');
  const source = fenced || text;
  if (QUERY.test(source) && /\b(?:from|set|values)\b|\(/i.test(source)) return { language: 'sql', source };
  return fenced || DEFINITION.test(text) ? { language: 'other', source } : undefined;
}

/** Runs of a program's tokens, without its comments and with every variable under one name. */
export const code: LikenessSignal<TokenSet> = {
  name: 'code',
  prepare(answer) {
    const found = sourceOf(answer);
    if (found?.language !== 'other') return undefined;
    const tokens = found.source.replace(COMMENT, ' ').match(TOKEN) ?? [];
    const defined = new Set(tokens.filter((_, index) => /^(?:def|function|func|fn)$/.test(tokens[index - 1] ?? '')));
    const renamed = tokens.map((token, index) => {
      if (!/^[\p{L}_]/u.test(token)) return token.replaceAll("'", '"');
      const isLibraryName = !defined.has(token) && (tokens[index + 1] === '(' || tokens[index - 1] === '.');
      return isLibraryName || KEYWORDS.has(token) ? token : 'name';
    });
    return tokenSet(renamed, LONGEST_RUN);
  },
  compare: jaccard,
};

/** A query's tokens, without its aliases, its quoting or the case of its names. */
export const sql: LikenessSignal<TokenSet> = {
  name: 'sql',
  prepare(answer) {
    const found = sourceOf(answer);
    if (found?.language !== 'sql') return undefined;
    const tokens = (found.source.match(SQL_TOKEN) ?? []).map((token) =>
      token.startsWith("'") ? token : token.replace(/^[`"[]|[`"\]]$/g, '').toLowerCase(),
    );
    const isTable = (index: number): boolean => /^(?:from|join)$/.test(tokens[index - 1] ?? '');
    const qualifiers = new Set(tokens.filter((token) => token.endsWith('.')));
    const isAlias = (token: string, index: number): boolean =>
      token === 'as' || tokens[index - 1] === 'as' || (qualifiers.has(`${token}.`) && !isTable(index));
    const kept = tokens.filter(
      (token, index) => !qualifiers.has(token) && !SQL_NOISE.has(token) && !isAlias(token, index),
    );
    // What a query returns matters most, so those tokens count again.
    const returned = kept.slice(0, Math.max(0, kept.indexOf('from'))).map((token, index) => `${index}:${token}`);
    return tokenSet([...kept, ...returned]);
  },
  compare: jaccard,
};
