// Streams each recording through the autopilot in three modes, and through B-PAC and BARGAIN. Prints a JSON line for
// each recording: the cost of the second half in per cent of the premium model's, and the points lost over the whole.
// Usage: node --conditions=@daa/source tools/peers/streams.ts FOLDER [--requests N] [--seed N] [--only NAME] [--method NAME]
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { readRecording } from '@daa/spec/files';
import { streamRecording, type StreamOptions } from '@daa/training';
import { PREMIUM_MODELS } from '../premium-models.ts';
import { bargain, bestCascade, bPac, type Figures } from './cascades.ts';

const MODES: Record<string, Partial<StreamOptions>> = {
  trained: {},
  untrained: { train: false },
  ungraded: { grade: false },
};

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    requests: { type: 'string', default: '50000' },
    seed: { type: 'string', default: '1' },
    only: { type: 'string', multiple: true, default: Object.keys(PREMIUM_MODELS) },
    method: { type: 'string', multiple: true, default: [...Object.keys(MODES), 'peers'] },
  },
});
const [requests, seed] = [Number(values.requests), Number(values.seed)];
const percent = (share: number): number => Number((100 * share).toFixed(2));
const shown = ({ costShare, loss }: Figures): object => ({ cost: percent(costShare), lost: percent(loss) });

for (const [name, premium] of Object.entries(PREMIUM_MODELS).filter(([name]) => values.only.includes(name))) {
  const questions = await readRecording(join(positionals[0]!, `${name}.jsonl.gz`));
  const row: Record<string, unknown> = { name, seed };
  for (const [mode, options] of Object.entries(MODES).filter(([mode]) => values.method.includes(mode))) {
    const { secondHalf, costShare, loss, lossBound, grades } = await streamRecording(questions, {
      premium,
      requests,
      seed,
      ...options,
    });
    const details = {
      audits: percent(secondHalf.auditShare),
      whole: percent(costShare),
      bound: percent(lossBound),
      grades,
    };
    row[mode] = { ...shown({ costShare: secondHalf.costShare, loss }), ...details };
  }
  if (values.method.includes('peers')) {
    const { model, traffic } = await bestCascade(questions, premium, requests, seed);
    Object.assign(row, { model, bPac: shown(bPac(traffic, seed)), bargain: shown(bargain(traffic, seed)) });
  }
  console.log(JSON.stringify(row));
}
