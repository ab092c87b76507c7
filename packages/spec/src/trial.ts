/** A mean with its approximate 95% interval. */
export interface TrialEstimate {
  value: number;
  low: number;
  high: number;
}

/** One side of the trial. An estimate is left out until there is something to base it on. */
export interface TrialArm {
  /** Runs that were reported, or that fell silent. */
  runs: number;
  /** Among the runs that were reported. */
  success?: TrialEstimate;
  /** For a whole run, audits included. */
  costUsd?: TrialEstimate;
  steps?: TrialEstimate;
}

/** Whole runs under DAA, beside runs that were drawn by lot for the premium model alone. */
export interface TrialStatus {
  daa: TrialArm;
  premium: TrialArm;
  /** Why DAA has retreated, if it has. */
  retreat?: 'dearer' | 'worse';
  /** The chance that the next run is served by the premium model alone. */
  premiumShare: number;
}

export interface TrialOptions {
  /** The least share of named runs that the premium model serves alone. The default is 0.05, and 0 ends the trial. */
  premiumShare?: number;
}
