import { formatPercent } from '@daa/report';
import { loadPolicy } from '@daa/router';
import { InputError } from '@daa/spec';
import { readRecording } from '@daa/spec/files';
import { streamRecording, type StreamResult } from '@daa/training';
import { encoderFor } from '../../config/parts.ts';
import { loadServingParts } from '../../config/serving.ts';
import { print, table, withProgress } from '../../output.ts';
import type { EvalFlags } from './define.ts';

export async function stream(recording: string, requests: number, flags: EvalFlags): Promise<void> {
  const { train, grade, seed, maxLoss } = flags;
  const policy = flags.policy === undefined ? undefined : await loadPolicy(flags.policy);
  const premium = flags.premium ?? policy?.pins?.premium;
  if (premium === undefined) throw new InputError('--stream needs --premium MODEL, or a --policy FILE that names one.');
  const { encoder = await encoderFor(policy?.pins?.encoder), ...parts } = await loadServingParts(flags);
  const questions = await readRecording(recording);
  const settings = { requests, premium, policy, train, grade, seed, maxLoss: maxLoss && maxLoss / 100 };
  const result = await withProgress('Streaming', (onProgress) =>
    streamRecording(questions, { ...parts, ...settings, encoder, onProgress }),
  );
  print(flags, result, describeStream);
}

export function describeStream({
  timeline,
  secondHalf,
  costShare,
  loss,
  lossBound,
  grades,
  status,
  notes,
}: StreamResult): string {
  const points = (share: number): string => (100 * share).toFixed(2);
  const rows = timeline.map((period) => [
    period.requests,
    formatPercent(period.costShare),
    formatPercent(period.auditShare),
    points(period.loss),
    points(period.lossBound),
    period.setting,
  ]);
  return [
    table(['Requests', 'Cost', 'On audits', 'Points lost', 'Bound so far', 'Setting'], rows),
    `The second half cost ${formatPercent(secondHalf.costShare)} of the premium model's price, and the whole ${formatPercent(costShare)}, audits included.`,
    `In all it lost ${points(loss)} points, under a bound of ${points(lossBound)}. It made ${status.audits} audits, and asked for ${grades} grades.`,
    ...notes,
  ].join('\n');
}
