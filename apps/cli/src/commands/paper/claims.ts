/** What the paper prints. These figures are shown beside ours, and no experiment is fitted to them. */
export interface Claim {
  accuracy?: number;
  cost: number;
  reward?: number;
  verifications?: number;
  amplification?: number;
}

export const HEADLINE = { accuracy: 0.834, cost: 11.19 };

export const MAIN_CLAIMS: Record<string, Claim> = {
  economy: { accuracy: 0.423, cost: 10, reward: 8.12, amplification: 17.2 },
  premium: { accuracy: 0.941, cost: 100, reward: 48.7, amplification: 2.1 },
  random: { accuracy: 0.512, cost: 42.3, reward: -8.3, amplification: 12.4 },
  daa: { ...HEADLINE, reward: 59.8, verifications: 2.4, amplification: 4.4 },
  optimum: { accuracy: 0.99, cost: 6.5, reward: 74.3, amplification: 1.1 },
};

/** The t statistic of DAA against each baseline. */
export const T_CLAIMS = {
  economy: { accuracy: 8.92, reward: -42.3 },
  random: { accuracy: 6.71, reward: 21.4 },
  premium: { accuracy: -2.84, reward: 4.12 },
};

export const ABLATION_CLAIMS = {
  full: { accuracy: 0.709, cost: 11.19, verifications: 2.4 },
  noDiversity: { accuracy: 0.745, cost: 11.18, verifications: 2.3 },
  noRetry: { accuracy: 0.154, cost: 10.12, verifications: 2.1 },
  noEncoder: { accuracy: 0.583, cost: 13.42, verifications: 3.1 },
  fixedCostWeight: { accuracy: 0.702, cost: 10.81, verifications: 1.8 },
} satisfies Record<string, Claim>;

/** By cost weight. */
export const SWEEP_CLAIMS: ReadonlyMap<number, Claim> = new Map([
  [0.1, { accuracy: 0.795, cost: 11.74, reward: 18.7, verifications: 2.8 }],
  [0.3, { accuracy: 0.812, cost: 11.32, reward: 24.1, verifications: 2.6 }],
  [0.5, { accuracy: 0.798, cost: 11.12, reward: 26.5, verifications: 2.4 }],
  [0.7, { accuracy: 0.746, cost: 10.94, reward: 29.3, verifications: 2.1 }],
  [1, { accuracy: 0.702, cost: 10.81, reward: 35.9, verifications: 1.8 }],
]);

/** By the lower edge of the band of complexity. */
export const STRATUM_CLAIMS: ReadonlyMap<number, Claim> = new Map([
  [0.1, { accuracy: 0.982, cost: 10.8, verifications: 2.4 }],
  [0.3, { accuracy: 0.964, cost: 11.1, verifications: 2.4 }],
  [0.5, { accuracy: 0.743, cost: 11.3, verifications: 2.5 }],
  [0.7, { accuracy: 0.621, cost: 11.7, verifications: 2.2 }],
]);

export const CORRELATION_CLAIM = { pearson: 0.385, spearman: 0.412 };

/** On PlanCraft, by the domain that the policy was trained in. */
export const TRANSFER_CLAIMS = {
  plancraft: { cost: 11.2, reward: 26.8, verifications: 2.4 },
  finance: { cost: 14.7, reward: 18.3, verifications: 3.8 },
} satisfies Record<string, Claim>;
