import { createHash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeJsonLines } from '@daa/io';
import { checkTask } from '@daa/spec/testing';
import { hasData, scratchFolder } from '@daa/test-support';
import { useUpstream } from '@daa/test-support/upstream';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { isNumericAnswer } from '../src/financebench/numeric.ts';
import { financeBenchRecording, loadFinanceBench, scoreNumeric } from '../src/index.ts';
import { play, say } from './play.ts';

describe('the numeric scorer', () => {
  const MILLIONS = 'What was revenue, in USD millions?';

  it.each([
    [MILLIONS, '$2450.00', 'Revenue in FY2021 was $2.45 billion.', true],
    [MILLIONS, '$2450.00', 'It was $2,450,000,000.', true],
    [MILLIONS, '$2450.00', 'Answer: 2450\nSee page 12, where 7 segments are listed.', true],
    [MILLIONS, '$2450.00', 'It was $2,450 billion.', false],
    [MILLIONS, '$2450.00', 'Sales were $2,450 million. Net of returns, revenue is $2,100 million.', false],
    [MILLIONS, '$2021.00', 'I cannot find the figure for 2021.', false],
    [MILLIONS, '-35', 'The result was $(35) million.', true],
    [MILLIONS, '-35', 'The result was $35 million.', false],
    ['What is the ratio?', '0.42', '21 / 50 = 42%', true],
    ['What is the ratio?', '0.42', '0.42 / 2 = 0.21', false],
    ['What is the margin?', '12.5%', 'The 3-year average is 12.46 percent.', true],
    ['What is the margin?', '12.5%', 'The margin is 12.9%.', false],
  ])('%s %s: %s', (question, reference, reply, correct) => {
    expect(scoreNumeric(question, reference, reply)).toBe(correct);
  });

  it('accepts an amount in any unit, and never the amount in the wrong one', () => {
    const property = fc.property(fc.integer({ min: 100, max: 999_999 }), (amount) => {
      const score = (reply) => scoreNumeric(MILLIONS, `$${amount}.00`, reply);
      expect(score(`$${amount / 1000} billion`) && score(`$${(amount * 1000).toLocaleString('en')} thousand`)).toBe(
        true,
      );
      expect(score(`$${amount} thousand`)).toBe(false);
    });
    fc.assert(property, { seed: 1 });
  });

  it.each(['1', '1,', '$(', ' ', 'answer:'])('gets through a megabyte of "%s"', (piece) => {
    expect(scoreNumeric(MILLIONS, '$2450.00', piece.repeat(2 ** 20 / piece.length))).toBe(false);
  });
});

describe('the modes', () => {
  const row = (id, question, answer, page) => ({
    financebench_id: id,
    doc_name: 'ACME_2020_10K',
    question_type: 'test',
    question,
    answer,
    evidence: [{ evidence_text_full_page: page }],
  });

  async function load(options, pdfText) {
    const folder = scratchFolder();
    await writeJsonLines(join(folder, 'data/financebench_open_source.jsonl'), [
      row('sales', 'What were anvil sales, in USD millions?', '$12.00', 'Anvil sales: 12 million.'),
      row('debt', 'Is debt rising?', 'No, it fell.', 'Debt fell.'),
    ]);
    if (pdfText) {
      mkdirSync(join(folder, 'pdfs'));
      writeFileSync(join(folder, 'pdfs/ACME_2020_10K.pdf'), pdfOf(pdfText));
    }
    return loadFinanceBench({ folder, options });
  }

  function pdfOf(text) {
    const content = `BT /F 12 Tf 20 100 Td (${text}) Tj ET`;
    const objects = [
      '<< /Type /Catalog /Pages 2 0 R >>',
      '<< /Type /Pages /Kids [3 0 R] /Count 1 >>',
      '<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 200] /Contents 4 0 R /Resources << /Font << /F 5 0 R >> >> >>',
      `<< /Length ${content.length} >>\nstream\n${content}\nendstream`,
      '<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>',
    ];
    return `%PDF-1.4\n${objects.map((object, index) => `${index + 1} 0 obj\n${object}\nendobj\n`).join('')}trailer\n<< /Root 1 0 R >>\n%%EOF`;
  }

  const promptOf = async (task) => (await task.start('sales')).request.messages[1].content;

  it('show no filing, the evidence, or what a search finds', async () => {
    expect(await promptOf(await load({ mode: 'closed-book' }))).toBe('What were anvil sales, in USD millions?');
    expect(await promptOf(await load({}))).toContain('Anvil sales: 12 million.');
    const pages = await load({ mode: 'retrieval' });
    expect(await promptOf(pages)).toMatch(/Anvil sales: 12 million\.\n<\/excerpts>/);
    expect(pages.notes.join()).toContain('evidence pages alone');
    const filings = await load({ mode: 'retrieval' }, 'Sales of anvils came to twelve million');
    expect(filings.settings).toEqual({ mode: 'retrieval', store: 'filing' });
    expect(await promptOf(filings)).toContain('Sales of anvils came to twelve million');
    await checkTask(filings);
  });

  it('punish a wrong figure more than a refusal, and ask a judge only about prose', async () => {
    const task = await load({});
    const reward = async (text) => (await play(task, 'sales', () => say(text))).metrics.highStakesReward;
    expect([await reward('$12 million'), await reward('I cannot tell.'), await reward('$13 million')]).toEqual([
      1, 0, -4,
    ]);
    const judged = (verdict) => play(task, 'debt', () => say('It fell.'), { judge: async () => say(verdict) });
    expect((await judged('reasoning: incorrect: no is not it\n**correct:** yes')).correct).toBe(true);
    expect((await judged('correct: no')).correct).toBe(false);
    expect(await judged('Hard to say.')).toMatchObject({ correct: false, metrics: { unjudged: 1 } });
  });
});

describe.skipIf(!hasData)('the published answers', () => {
  const copy = useUpstream('financebench');

  it('become a recording with their grades', async () => {
    const recording = await financeBenchRecording(copy.folder);
    const answers = recording.flatMap((question) => Object.values(question.answers));
    expect([recording.length, answers.length]).toEqual([150, 2400]);
    expect(answers.every(({ costUsd }) => costUsd > 0)).toBe(true);
    expect(recording.filter((question) => question.answers['gpt-4-1106-preview_oracle_reverse'].correct)).toHaveLength(
      134,
    );
  });

  it("are graded by the numeric scorer as the authors' graders did, also where it was not developed", async () => {
    const parts = { development: [], heldOut: [] };
    for (const { id, messages, expected, answers } of await financeBenchRecording(copy.folder)) {
      if (!isNumericAnswer(expected)) continue;
      const part = createHash('sha256').update(id).digest()[0] % 2 === 0 ? parts.development : parts.heldOut;
      for (const { text, correct } of Object.values(answers))
        part.push(scoreNumeric(messages[0].content, expected, text) === correct);
    }
    const all = [...parts.development, ...parts.heldOut];
    expect(all).toHaveLength(832);
    for (const [name, part] of Object.entries({ ...parts, all })) {
      const agreeing = part.filter(Boolean).length;
      console.log(`${name}: ${agreeing} of ${part.length} grades agree`);
      expect.soft(agreeing / part.length).toBeGreaterThanOrEqual(0.93);
    }
  });
});
