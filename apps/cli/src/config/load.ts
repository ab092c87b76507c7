import {
  commandVerifier,
  codingAgentTools,
  decisionLog,
  hybridPolicy,
  judgeVerifier,
  loadPolicy,
  schemaVerifier,
  verifyPolicy,
} from '@daa/core';
import type { GatewaySettings } from '@daa/gateway';
import { validate } from '@daa/io';
import { InputError, type ArbitratorOptions, type Model, type Verifier } from '@daa/spec';
import type { Grader } from '@daa/training';
import { auditGrade } from './grade.ts';
import { modelFrom } from './models.ts';
import { encoderFor, partsFrom } from './parts.ts';
import { besideConfig, readConfigFile } from './read.ts';
import { configSchema, type Config } from './schema.ts';

export interface LoadedConfig {
  options: ArbitratorOptions;
  /** The pool, in the file's order. */
  models: Model[];
  policyPath?: string;
  grade?: Grader;
  /** The gateway checks its own section. */
  gateway?: unknown;
}

/**
 * With `policy: false` the policy file is left unread, so it need not exist yet. With `needsKeys: false` only the
 * models that may judge need their keys. `forCodingAgent` lays the configuration's `tools` over the usual agents'.
 */
export async function loadConfig(
  path: string,
  { policy: readPolicy = true, needsKeys = true, forCodingAgent = false } = {},
): Promise<LoadedConfig> {
  const config = validate(configSchema, await readConfigFile(path), path);
  if (forCodingAgent && !hasFixedComparison(config))
    config.tools = { ...codingAgentTools, ...config.tools } as Config['tools'];
  const {
    premium: premiumName,
    models: entries,
    policy,
    judge: judgeEntry,
    verifier,
    encoder,
    diversity,
    extract,
    ...rest
  } = config;
  const { fallbacks: fallbackNames = [], strategy, log, grade, gateway, ...settings } = rest;
  if (strategy && policy) throw new InputError(`${path}: has both "strategy" and "policy"; keep one`);
  if (strategy === 'verify' && !verifier) throw new InputError(`${path}: strategy: "verify" needs a "verifier"`);

  const judgeName = judgeEntry ?? (verifier && premiumName);
  const listed = await Promise.all(
    Object.entries(entries).map(([name, entry]) =>
      modelFrom(name, entry, path, `models.${name}`, needsKeys || name === judgeName),
    ),
  );
  const poolModel = (field: string, name: string): Model => {
    const model = listed.find((candidate) => candidate.name === name);
    if (model) return model;
    const names = listed.map((candidate) => JSON.stringify(candidate.name)).join(', ');
    throw new InputError(
      `${path}: ${field}: ${JSON.stringify(name)} is not one of the models (${names || 'there are none'})`,
    );
  };
  const premium = poolModel('premium', premiumName);
  const fallbacks = [...new Set(fallbackNames)].map((name) => poolModel('fallbacks', name));
  if (fallbacks.includes(premium)) throw new InputError(`${path}: fallbacks: cannot hold the premium model itself`);
  const models = listed.filter((model) => !fallbacks.includes(model));
  let judge: Model | undefined;
  if (typeof judgeEntry === 'string') judge = poolModel('judge', judgeEntry);
  else if (judgeEntry !== undefined) judge = await modelFrom('judge', judgeEntry, path, 'judge');

  const options: ArbitratorOptions = {
    ...settings,
    ...(await partsFrom(config, path)),
    premium,
    grade: grade && auditGrade(grade),
    economy: models.filter((model) => model !== premium),
    ...(fallbacks.length > 0 && { fallbacks }),
    judge,
    verifier: verifierFrom(verifier, judge ?? premium, path),
    policy: strategy && { hybrid: hybridPolicy, verify: verifyPolicy }[strategy],
    onDecision: log === undefined ? undefined : decisionLog(besideConfig(path, log)),
  };
  const loaded = { options, models, policyPath: policy && besideConfig(path, policy), grade, gateway };
  return readPolicy ? { ...loaded, options: await withPolicy(loaded) } : loaded;
}

/** Adds the configuration's policy, and the built-in encoder that it was trained with unless another is set. */
export async function withPolicy({ options, policyPath }: LoadedConfig): Promise<ArbitratorOptions> {
  if (policyPath === undefined) return options;
  const policy = await loadPolicy(policyPath);
  return { ...options, policy, encoder: options.encoder ?? (await encoderFor(policy.pins?.encoder)) };
}

/** A trained policy holds only for the comparison that it was trained with, and a user's own takes no settings. */
function hasFixedComparison({ diversity, policy, gateway }: Pick<Config, 'diversity' | 'policy' | 'gateway'>): boolean {
  const routes = Object.values((gateway as GatewaySettings | undefined)?.routes ?? {});
  return Boolean(diversity ?? policy) || routes.some((route) => route?.policy);
}

function verifierFrom(setting: Config['verifier'], judge: Model, path: string): Verifier | undefined {
  if (setting === 'judge') return judgeVerifier(judge);
  if (setting === undefined || 'verify' in setting) return setting;
  if ('command' in setting) return commandVerifier(setting.command, { ...setting, cwd: besideConfig(path, '.') });
  return 'schema' in setting ? schemaVerifier(setting.schema) : judgeVerifier(judge, setting);
}
