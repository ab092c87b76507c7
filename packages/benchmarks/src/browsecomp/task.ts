import { join } from 'node:path';
import { judgeResponse, type Task, type TaskSource } from '@daa/spec';
import { z } from 'zod';
import { indexCases, readOptions } from '../shared/cases.ts';
import type { Retriever } from '../shared/search-index.ts';
import { indexCorpus, readEvidenceIds, readQueries } from './data.ts';
import { readCanary } from './decrypt.ts';
import { responseOf, startSearch, type BrowseCompOutcome } from './episode.ts';
import { calibration, evidenceMetrics, statedConfidence } from './metrics.ts';

const STEP_LIMIT = 100;

const optionShape = {
  split: z.literal('test').default('test'),
  encrypted: z.stringbool().default(true),
  canary: z.string().optional(),
  'get-document': z.stringbool().default(false),
  conflicts: z.stringbool().default(true),
};

/** Without a retriever of your own, the corpus in the folder is indexed for BM25. */
export async function loadBrowseCompPlus(
  source: TaskSource & { retriever?: Retriever },
): Promise<Task<BrowseCompOutcome>> {
  const {
    encrypted,
    canary,
    conflicts,
    'get-document': getDocument,
  } = readOptions('browsecomp-plus', optionShape, source);
  const { folder } = source;
  const findCanary = async (): Promise<string> => canary ?? (await readCanary(folder));
  const queries = indexCases(join(folder, 'queries'), await readQueries(folder, encrypted ? findCanary : undefined));
  const evidence = await readEvidenceIds(folder);
  const retriever = source.retriever ?? (await indexCorpus(folder));
  return {
    name: 'browsecomp-plus',
    ids: queries.ids,
    settings: { retriever: retriever.name, 'get-document': String(getDocument), conflicts: String(conflicts) },
    notes: ["Scores compare with published ones only under the authors' retrievers and judge."],
    maxSteps: STEP_LIMIT,
    confidential: encrypted,
    start: (id) => startSearch(queries.get(id).question, { retriever, getDocument, conflicts }),
    async score(id, outcome, { judge }) {
      const { question, answer: reference } = queries.get(id);
      const response = responseOf(outcome);
      const metrics = {
        searches: outcome.tool_call_counts.search ?? 0,
        conflicts: Number(outcome.conflict !== undefined),
        ...evidenceMetrics(evidence.get(id) ?? new Set(), outcome.retrieved_docids, response),
      };
      if (response.trim() === '') return { correct: false, metrics };
      const { correct } = await judgeResponse(judge, { question, reference, response });
      // A person's ruling is scored apart, so that accuracy stays the models' own.
      const ruling = outcome.conflict?.ruling;
      const ruled = ruling ? await judgeResponse(judge, { question, reference, response: ruling }) : undefined;
      return {
        correct: correct ?? false,
        metrics: {
          ...metrics,
          unjudged: Number(correct === undefined),
          ...(correct !== undefined && { confidence: statedConfidence(response) }),
          ...(ruled && { rulingAccuracy: Number(ruled.correct ?? false) }),
        },
      };
    },
    aggregate: calibration,
    runFile: (id, { conflict, ...run }) => ({ query_id: id, ...run }),
  };
}
