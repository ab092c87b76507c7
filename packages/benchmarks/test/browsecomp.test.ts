import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeJsonLines } from '@daa/io';
import { checkTask } from '@daa/spec/testing';
import { hasData } from '@daa/test-support';
import { documents, queries, researcher, writeCorpus } from '@daa/test-support/corpus';
import { useUpstream } from '@daa/test-support/upstream';
import * as fc from 'fast-check';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { describe, expect, it } from 'vitest';
import { readEvidenceIds } from '../src/browsecomp/data.ts';
import { decrypt } from '../src/browsecomp/decrypt.ts';
import { calibration, citedIds, statedConfidence } from '../src/browsecomp/metrics.ts';
import { bm25Retriever, loadBrowseCompPlus } from '../src/index.ts';
import { call, play } from './play.ts';

const plain = { encrypted: 'no' };
const judged = { judge: async (request) => researcher(request) };

function encrypt(text, canary) {
  const key = createHash('sha256').update(canary).digest();
  return Buffer.from(Buffer.from(text).map((byte, index) => byte ^ key[index % 32])).toString('base64');
}

function writeParquet(folder, part, rows) {
  rmSync(join(folder, part), { recursive: true });
  mkdirSync(join(folder, part, 'data'), { recursive: true });
  const columnData = Object.keys(rows[0]).map((name) => ({ name, data: rows.map((row) => row[name]), type: 'STRING' }));
  writeFileSync(
    join(folder, part, 'data/test-00000.parquet'),
    Buffer.from(parquetWriteBuffer({ columnData, rowGroupSize: 4 })),
  );
}

describe('the search agent', () => {
  it('searches, answers, and gives an official run file and metrics', async () => {
    const task = await loadBrowseCompPlus({ folder: await writeCorpus(), options: plain });
    await checkTask(task);
    const { correct, metrics, episode } = await play(task, '1', researcher, judged);
    expect(correct).toBe(true);
    expect(metrics).toMatchObject({
      searches: 1,
      recall: 1,
      citationPrecision: 1,
      citationRecall: 0.5,
      confidence: 0.8,
    });
    expect(task.runFile('1', episode.outcome())).toEqual({
      query_id: '1',
      status: 'completed',
      tool_call_counts: { search: 1 },
      retrieved_docids: ['10', '11', '12'],
      result: [
        {
          type: 'tool_call',
          tool_name: 'search',
          arguments: '{"query":"Orvane lighthouse"}',
          output: expect.stringMatching(/^\[\{"docid":"10","score":[\d.]+\},/),
        },
        {
          type: 'output_text',
          tool_name: null,
          arguments: null,
          output: expect.stringContaining('Exact Answer: 1874'),
        },
      ],
    });
  });

  it('fails without a judge when it never answers, and takes a retriever of your own', async () => {
    const retriever = { name: 'fixed', search: () => [documents[0]], get: () => undefined };
    const task = await loadBrowseCompPlus({
      folder: await writeCorpus(),
      options: { ...plain, 'get-document': 'yes' },
      retriever,
    });
    const agent = (_, step) => (step === 0 ? call('search', { query: 'x' }) : call('get_document', { docid: '99' }));
    const { correct, metrics, messages, episode } = await play(task, '1', agent);
    expect([correct, metrics.recall, task.settings.retriever]).toEqual([false, 0.5, 'fixed']);
    expect([episode.outcome().status, messages.at(-1).is_error]).toEqual(['incomplete', true]);
  });

  it('ranks by BM25, and reads any query as words', async () => {
    const retriever = await bm25Retriever(documents);
    expect(retriever.search('built windmills', 3).map(({ docid }) => docid)).toEqual(['60', '61', '62']);
    expect(retriever.search('"Hask" AND (NOT * text:', 1)[0].docid).toMatch(/^6/);
    fc.assert(
      fc.property(fc.string({ unit: 'binary' }), (query) => retriever.search(query, 5).length <= 5),
      { seed: 1 },
    );
  });

  it('indexes again when the corpus changes', async () => {
    const folder = await writeCorpus();
    await loadBrowseCompPlus({ folder, options: plain });
    await writeJsonLines(join(folder, 'corpus/corpus.jsonl'), [
      { docid: 7, text: 'The Orvane lighthouse was built in 1999.' },
    ]);
    const { episode } = await play(await loadBrowseCompPlus({ folder, options: plain }), '1', researcher, judged);
    expect(episode.outcome().retrieved_docids).toEqual(['7']);
  });
});

describe('encrypted questions', () => {
  it('decrypt to what was encrypted', () => {
    const property = fc.property(
      fc.string({ unit: 'grapheme' }),
      fc.string(),
      (text, canary) => decrypt(encrypt(text, canary), canary, '') === text,
    );
    fc.assert(property, { seed: 1 });
  });

  it('are read from Parquet with the key in the script, and reach no file', async () => {
    const folder = await writeCorpus();
    const hide = (text) => encrypt(text, 'an invented key');
    writeParquet(
      folder,
      'queries',
      queries.map((row) => ({ ...row, query: hide(row.query), answer: hide(row.answer) })),
    );
    writeParquet(folder, 'corpus', documents);
    await expect(loadBrowseCompPlus({ folder })).rejects.toThrow('no canary sentence found');
    await expect(loadBrowseCompPlus({ folder, options: { canary: 'wrong' } })).rejects.toThrow(
      'query 1: does not decrypt',
    );

    mkdirSync(join(folder, 'scripts_build_index'));
    writeFileSync(
      join(folder, 'scripts_build_index/decrypt_dataset.py'),
      'DEFAULT_CANARY = (\n  "an invented "\n  "key"\n)\n',
    );
    const task = await loadBrowseCompPlus({ folder });
    expect([task.ids.length, task.confidential]).toEqual([6, true]);
    expect((await play(task, '6', researcher, judged)).correct).toBe(true);
    for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true }).filter((found) => found.isFile()))
      expect(readFileSync(join(entry.parentPath, entry.name)).includes('In which year')).toBe(false);
  });
});

describe('the metrics', () => {
  it('read citations and confidence', () => {
    expect(citedIds('See [12], [12, 34] and 【56】, not 78.')).toEqual(['12', '34', '56']);
    expect(['**Confidence:** 35%', 'Confidence: 250%', 'none'].map(statedConfidence)).toEqual([0.35, 1, 1]);
    for (const piece of ['[', '【', 'confidence: ']) expect(citedIds(piece.repeat(2 ** 20 / piece.length))).toEqual([]);
  });

  it('give the calibration error with and without the last bin', () => {
    const bin = (confidence, right) =>
      Array.from({ length: 100 }, (_, index) => ({ correct: index < right, metrics: { confidence } }));
    const errors = calibration([...bin(0.9, 50), ...bin(0.3, 10)]);
    expect(errors.calibrationError).toBeCloseTo(Math.sqrt(0.5 * 0.2 ** 2));
    expect(errors.calibrationErrorAllBins).toBeCloseTo(Math.sqrt(0.5 * 0.2 ** 2 + 0.5 * 0.4 ** 2));
    expect(calibration(bin(0.9, 50).slice(1))).toEqual({});
  });
});

describe.skipIf(!hasData)("the authors' relevance judgements", () => {
  const copy = useUpstream('browsecomp-plus');

  it('cover all 830 questions, which must be fetched apart', async () => {
    const evidence = await readEvidenceIds(copy.folder);
    expect([evidence.size, [...evidence.values()].reduce((sum, ids) => sum + ids.size, 0)]).toEqual([830, 5064]);
    await expect(loadBrowseCompPlus(copy)).rejects.toThrow('download Tevatron/browsecomp-plus from Hugging Face');
  });
});
