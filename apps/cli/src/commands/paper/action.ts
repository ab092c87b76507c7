import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { fileError, writeAtomically } from '@daa/io';
import { print, table, withProgress } from '../../output.ts';
import { SUMMARY_HEAD, summaryCells } from '../sim/summary-table.ts';
import type { PaperFlags } from './define.ts';
import { CONTENDER_NAMES, headlineVerdict, sizeNote } from './report/wording.ts';
import { renderReport } from './report/page.ts';
import type { Contender } from './preset-experiments.ts';
import { runExperiments, type PaperResults } from './results.ts';

export async function paper(flags: PaperFlags): Promise<void> {
  const resultsPath = join(flags.out, 'results.json');
  const reportPath = join(flags.out, 'report.html');
  // A folder that cannot be made should fail now, and not after minutes of training.
  await mkdir(flags.out, { recursive: true }).catch((cause: unknown) => Promise.reject(fileError(flags.out, cause)));

  const results = await withProgress('Training and testing policies', (onProgress) =>
    runExperiments(flags.seed, flags.quick ? 'quick' : 'full', onProgress),
  );
  await writeAtomically(resultsPath, `${JSON.stringify(results, null, 2)}\n`);
  await writeAtomically(reportPath, await renderReport(results));
  print(flags, results, () => `${describe(results)}\n\nWrote ${reportPath} and ${resultsPath}.`);
}

function describe(results: PaperResults): string {
  const tables = Object.entries(results.presets).map(([preset, { main }]) =>
    table(
      [`${preset} preset`, ...SUMMARY_HEAD],
      Object.entries(main).map(([name, summary]) => [CONTENDER_NAMES[name as Contender], ...summaryCells(summary)]),
    ),
  );
  return [sizeNote(results), ...tables, headlineVerdict(results)].join('\n\n');
}
