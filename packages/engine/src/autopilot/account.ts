import { boundOf, chargeOf, leastPropensity, STAKES, type Loss } from './bound.ts';

/** What some steps cost and lost. Nothing in it is ever forgotten. */
export interface LossAccount {
  steps: number;
  cheapSteps: number;
  audits: number;
  disagreements: number;
  ungraded: number;
  /** The same for answers that were only probed. */
  ungradedProbes: number;
  /** The net wrong answers, estimated by inverse propensity. */
  loss: number;
  /** For each stake that is still kept, the sum of its charges. */
  charges: number[];
  /** The upper bound on the net wrong answers that follows from `charges`. */
  chargedBound: number;
  /** That, or an earlier bound plus the cheap answers since, whichever is lower. */
  bound: number;
  costUsd: number;
  auditUsd: number;
  probeUsd: number;
  premiumUsd: number;
  /** True once a model without a price was called. The costs then rest on assumed prices. */
  isUnpriced: boolean;
}

export function emptyAccount(): LossAccount {
  const charges = STAKES.map(() => 0);
  const counts = { steps: 0, cheapSteps: 0, audits: 0, disagreements: 0, ungraded: 0, ungradedProbes: 0, loss: 0 };
  const costs = { costUsd: 0, auditUsd: 0, probeUsd: 0, premiumUsd: 0, isUnpriced: false };
  return { ...counts, ...costs, charges, chargedBound: boundOf(charges), bound: 0 };
}

/** Enters a cheap answer that was served. One that had no chance of an audit, or awaits one, counts as a loss. */
export function enterCheapAnswer(account: LossAccount, propensity: number, isAudited: boolean): void {
  account.cheapSteps++;
  account.bound++;
  const kept = STAKES.findLastIndex((stake) => leastPropensity(stake) < propensity) + 1;
  if (propensity === 0) charge(account, () => 1);
  else if (isAudited) charge(account, (stake) => chargeOf(stake, propensity, 1), kept);
  else if (kept < account.charges.length) charge(account, () => 0, kept);
  else account.bound = Math.min(account.bound, account.chargedBound);
}

/** Replaces the loss that an audit was charged in advance by what it found. */
export function refund(account: LossAccount, propensity: number, loss: Loss): void {
  charge(account, (stake) => chargeOf(stake, propensity, loss) - chargeOf(stake, propensity, 1));
}

function charge(account: LossAccount, amountAt: (stake: number) => number, stakesKept = STAKES.length): void {
  account.charges = account.charges.slice(0, stakesKept).map((sum, index) => sum + amountAt(STAKES[index]!));
  account.chargedBound = boundOf(account.charges);
  account.bound = Math.min(account.bound, account.chargedBound);
}
