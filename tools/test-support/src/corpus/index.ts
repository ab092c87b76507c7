import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeJsonLines } from '@daa/io';
import { textOf, type ModelRequest, type TaskReply } from '@daa/spec';
import { scratchFolder } from '../index.ts';

/** Invented facts. Each has three sources: where their years differ, a conflict is planted; `null` does not say. */
const FACTS = [
  { subject: 'Orvane lighthouse', years: [1874, 1874, 1874] },
  { subject: 'Teskin viaduct', years: [1902, 1902, 1911] },
  { subject: 'Marrowgate observatory', years: [1788, 1788, null] },
  { subject: 'Quillon aqueduct', years: [1650, 1705, null] },
  { subject: 'Velmar funicular', years: [1931, null, null] },
  { subject: 'Hask windmill', years: [1810, 1822, 1799] },
];

export const plantedConflicts: string[] = ['2', '4', '6'];

export const queries = FACTS.map(({ subject, years }, index) => ({
  query_id: String(index + 1),
  query: `In which year was the ${subject} built?`,
  answer: String(years[0]),
}));

export const documents = FACTS.flatMap(({ subject, years }, index) =>
  years.map((year, source) => ({
    docid: `${index + 1}${source}`,
    text: year
      ? `The ${subject} was built in ${year}.${' It is well known.'.repeat(source)}`
      : `The ${subject} is a fine sight, and many walkers stop there for lunch on their way to the coast.`,
  })),
);

/** A folder in BrowseComp-Plus's layout, not encrypted. The first two sources of each fact are its evidence. */
export async function writeCorpus(): Promise<string> {
  const folder = scratchFolder();
  await writeJsonLines(join(folder, 'queries', 'queries.jsonl'), queries);
  await writeJsonLines(join(folder, 'corpus', 'corpus.jsonl'), documents);
  mkdirSync(join(folder, 'topics-qrels'));
  const qrels = queries.flatMap(({ query_id: id }) => [`${id} Q0 ${id}0 1\n`, `${id} Q0 ${id}1 1\n`]);
  writeFileSync(join(folder, 'topics-qrels', 'qrel_evidence.txt'), qrels.join(''));
  return folder;
}

/** Plays agent, reader and judge on this corpus, from what the request shows it. */
export function researcher({ messages, tools }: ModelRequest): TaskReply {
  const latest = messages.at(-1)!;
  const text = textOf(latest);
  const yearIn = (source: string): string => /built in (\d+)/.exec(source)?.[1] ?? 'unknown';
  if (latest.role === 'tool') {
    const [best] = JSON.parse(text) as { docid: string; snippet: string }[];
    return {
      text: `Explanation: See [${best!.docid}].\nExact Answer: ${yearIn(best!.snippet)}\nConfidence: 80%`,
      toolCalls: [],
    };
  }
  if (tools)
    return {
      text: '',
      toolCalls: [{ id: 'call_1', name: 'search', arguments: { query: /the (.*) built/.exec(text)![1] } }],
    };
  if (text.startsWith('<document>')) return { text: `Answer: ${yearIn(text)}`, toolCalls: [] };
  const { reference, response } = JSON.parse(text) as { reference: string; response: string };
  return { text: `correct: ${response.includes(reference) ? 'yes' : 'no'}`, toolCalls: [] };
}
