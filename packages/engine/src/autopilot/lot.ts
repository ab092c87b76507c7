import { clamp } from '@daa/stats/maths';
import { riskOf, type KindRecord } from './kind-record.ts';
import type { SteeringPlan } from './planner.ts';
import type { AuditedSetting } from './setting-mix.ts';

export interface AuditRates {
  /** No cheap answer has a lower chance of an audit. */
  least: number;
  /** The chance for an answer of ordinary risk, whose audit has the ordinary price. */
  usual: number;
}

export interface AnswerRisk {
  /** The policy's own estimate, or else the setting's mean. */
  risk: number;
  /** Names the answers whose audits correct that estimate. */
  stratum: string;
}

/** A kind's nth step is audited with a chance of at least this over n. */
const NEW_KIND_AUDITS = 20;
/** From this suspicion of a change, audits grow more frequent. */
const SUSPICION_TO_AUDIT = 3.5;
/** How far an answer's own risk and price may move its chance of an audit. */
const RISK_FACTOR = { least: 0.6, most: 4 };
/** Lower risks share one stratum. */
const LEAST_RISK = 0.004;

export function auditRatesOf(
  { steps, suspicion }: KindRecord,
  plan: SteeringPlan,
  { auditRate }: AuditedSetting,
): AuditRates {
  const alertness = Math.max(1, Math.exp(Math.max(...suspicion) - SUSPICION_TO_AUDIT));
  const least = Math.min(1, Math.max(plan.leastRate * alertness, NEW_KIND_AUDITS / (steps + 1)));
  return { least, usual: Math.max(least, auditRate) };
}

export function riskOfAnswer(
  { estimate }: AuditedSetting,
  { form, risk }: { form: string; risk?: number },
): AnswerRisk {
  if (risk !== undefined && risk >= 0 && risk <= 1)
    return { risk, stratum: `${form} ${Math.round(Math.log2(Math.max(risk, LEAST_RISK)))}` };
  const mean = estimate?.lost ? estimate.lost / Math.max(estimate.cheap, estimate.lost) : 0;
  return { risk: mean, stratum: `${form} ${estimate?.rung.name}` };
}

/** The chance of an audit. One tells most where a loss or a win is likely, and where it is cheap. */
export function propensityOf(
  record: KindRecord,
  { estimate }: AuditedSetting,
  { least, usual }: AuditRates,
  { risk, stratum, auditUsd, isRefitted }: AnswerRisk & { auditUsd: number; isRefitted: boolean },
): number {
  if (!estimate) return usual;
  const { lost, won } = isRefitted ? riskOf(record, stratum, risk) : { lost: risk, won: risk / 2 };
  const relativeRisk = ((lost + won) * estimate.cheap) / (estimate.lost + estimate.won);
  const factor = Math.sqrt(relativeRisk / (auditUsd / (record.auditPrice.usd / record.auditPrice.count)));
  return Math.min(1, least + (usual - least) * (factor >= 0 ? clamp(factor, RISK_FACTOR.least, RISK_FACTOR.most) : 1));
}
