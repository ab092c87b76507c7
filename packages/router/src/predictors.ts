import type { AffinityModel } from './affinity/predict.ts';
import type { CheckModel } from './check/predict.ts';
import type { EscalationModel } from './escalation/predict.ts';
import type { Forecaster } from './forecast/predict.ts';
import type { Scorer } from './score/predict.ts';

/** The fitted parts that every setting of a policy shares, in the order in which they are applied. */
export interface Predictors {
  forecaster: Forecaster;
  scorer: Scorer;
  /** Present where training had a verifier's verdicts. */
  check?: CheckModel;
  affinity: AffinityModel;
  belief: number[];
  escalation: EscalationModel;
}
