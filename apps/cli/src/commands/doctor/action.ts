import { createArbitrator } from '@daa/core';
import { formatPercent, formatUsd } from '@daa/report';
import { errorMessage, type ArbitratorOptions, type Model } from '@daa/spec';
import { loadConfig, withPolicy, type LoadedConfig } from '../../config/load.ts';
import { print, table } from '../../output.ts';
import type { DoctorFlags } from './define.ts';

interface Finding {
  status: 'ok' | 'warning' | 'failed';
  detail: string;
  costUsd?: number;
}

const CALL_TIMEOUT_MS = 120_000;
const TEST_OUTPUT_TOKENS = 32;

export async function doctor(flags: DoctorFlags): Promise<void> {
  const config = await loadConfig(flags.config, { policy: false });
  const { options } = config;
  const models = [
    ...new Set([...config.models, ...(options.fallbacks ?? []), ...(options.judge ? [options.judge] : [])]),
  ];
  const modelChecks = models.map(async (model) => [
    ...(flags.offline ? [] : [{ subject: model.name, check: 'call', ...(await checkCall(model)) }]),
    { subject: model.name, check: 'price', ...checkPrice(model, options) },
  ]);
  const checks = [
    ...(await Promise.all(modelChecks)).flat(),
    { subject: 'policy', check: 'fit', ...(await checkPolicy(config)) },
  ];

  const ok = checks.every((check) => check.status !== 'failed');
  const costUsd = checks.reduce((sum, check) => sum + (check.costUsd ?? 0), 0);
  const rows = checks.map(({ subject, check, status, detail }) => [subject, check, status, detail]);
  print(
    flags,
    { ok, checks, costUsd },
    () => `${table(['Subject', 'Check', 'Status', 'Detail'], rows, 'left')}\nPriced calls cost ${formatUsd(costUsd)}.`,
  );
  if (!ok) process.exitCode = 1;
}

async function checkCall(model: Model): Promise<Finding> {
  try {
    const started = performance.now();
    const { costUsd } = await model.generate(
      { messages: [{ role: 'user', content: 'Reply with the word OK.' }], maxOutputTokens: TEST_OUTPUT_TOKENS },
      { signal: AbortSignal.timeout(CALL_TIMEOUT_MS) },
    );
    return {
      status: 'ok',
      detail: `${model.provider} ${model.modelId} answered in ${Math.round(performance.now() - started)} ms`,
      costUsd,
    };
  } catch (error) {
    return { status: 'failed', detail: errorMessage(error) };
  }
}

function checkPrice(model: Model, { premium, budget = {}, economy }: ArbitratorOptions): Finding {
  const { price } = model;
  if (!price) {
    const capped = Object.keys(budget).length > 0;
    return {
      status: capped ? 'failed' : 'warning',
      detail: `unknown, so ${capped ? 'the budget refuses it' : 'costs are too'}; set "price"`,
    };
  }
  const detail = `${formatUsd(price.input)} in, ${formatUsd(price.output)} out, per million tokens`;
  const noCheaper =
    economy?.includes(model) &&
    premium.price &&
    price.input >= premium.price.input &&
    price.output >= premium.price.output;
  return noCheaper
    ? { status: 'warning', detail: `${detail}: no cheaper than the premium model` }
    : { status: 'ok', detail };
}

async function checkPolicy(config: LoadedConfig): Promise<Finding> {
  try {
    const options = await withPolicy(config);
    createArbitrator(options);
    if (!options.policy) return { status: 'ok', detail: 'none, so the untrained default applies' };
    const { certificate } = options.policy;
    if (!certificate) return { status: 'warning', detail: 'fits these models, but has no certificate' };
    const { maxLoss, confidence } = certificate;
    return {
      status: 'ok',
      detail: `fits these models; loses at most ${(maxLoss * 100).toFixed(1)} points at ${formatPercent(confidence, 0)} confidence`,
    };
  } catch (error) {
    return { status: 'failed', detail: errorMessage(error) };
  }
}
