// Planning only decides how much is saved. The promise rests on the bound and the gate, whatever is planned here.
import { boundOf, chargeOf, leastPropensity, STAKES } from './bound.ts';
import type { SettingEstimate } from './estimate.ts';
import { MAX_OVERRUN } from './kind-record.ts';
import { ADVANCE_STEPS, allowanceOf, type AutopilotState } from './state.ts';

/** A setting at an audit rate. Without `estimate`, it is the premium model alone. */
export interface AuditedSetting {
  estimate?: SettingEstimate;
  auditRate: number;
  /** Audits included, as a share of the premium model's cost. */
  cost: number;
  /** How much faster it uses the allowance than it may. */
  excess: number;
}

/** Two options, mixed by lot so that together they use all of the allowance. */
export interface SettingMix {
  safer: AuditedSetting;
  cheaper: AuditedSetting;
  cheaperShare: number;
  cost: number;
  /** What one more wrong answer in the allowance would save, in premium calls. */
  priceOfLoss: number;
}

/** What the bound leaves for the steps ahead, if audits are kept frequent enough for one stake. */
interface Outlook {
  stake: number;
  leastRate: number;
  headroom: number;
  /** The charge that each step may add. */
  chargeRate: number;
  maxLoss: number;
}

/** Just above a stake's least propensity, one loss would be charged almost without limit. */
const PROPENSITY_MARGIN = 1.05;
/** A lower stake is due once the least width of its bound is within this share of the allowance. */
const SLACK_SHARE = 0.85;
/** The share of the headroom that the move to a lower stake must leave. */
const HEADROOM_KEPT = 0.35;
const RATE_MULTIPLES = [1, 1.3, 1.7, 2.3, 3.2, 4.5, 7, 11];
const HORIZON = { least: 500, most: 25_000, shareOfPast: 1 };
/** A closed gate is dear, so the charges must fall short by this many times their variance over the headroom. */
const RESERVE = 1.1;
/** Standard errors added to an estimated loss, since the best of many estimates flatters. */
const CAUTION = { trained: 0.3, guessed: 1.5 };
/** The price of a loss where the premium model serves alone. */
const TOP_PRICE = 10;

/** Gives up a high stake, and with it frequent audits, once the allowance can bear the wider bound of the lower ones. */
export function outlookOf(state: AutopilotState, sampleRate: number, inFlight: readonly number[]): Outlook {
  const { total, maxLoss } = state;
  const allowance = allowanceOf(state);
  // Audits in flight are charged as losses, but nearly all will be refunded.
  const charges = total.charges.map((sum, index) =>
    inFlight.reduce((rest, propensity) => rest - chargeOf(STAKES[index]!, propensity, 1), sum),
  );
  const boundWith = (kept: number): number => boundOf(charges.slice(0, kept));
  const isDue = (kept: number): boolean =>
    boundOf(new Array<number>(kept).fill(0)) <= SLACK_SHARE * maxLoss * Math.max(total.steps, ADVANCE_STEPS);
  let goal = total.charges.length;
  while (goal > 1 && isDue(goal - 1)) goal--;
  let kept = total.charges.length;
  const spare = HEADROOM_KEPT * (allowance - boundWith(kept));
  while (kept > goal && boundWith(kept - 1) + Math.max(2, spare) <= allowance) kept--;
  const stake = STAKES[kept - 1]!;
  const horizon = Math.min(HORIZON.most, Math.max(HORIZON.least, HORIZON.shareOfPast * total.steps));
  const bound = boundWith(Math.max(goal, kept - 1));
  return {
    stake,
    leastRate: Math.max(sampleRate, PROPENSITY_MARGIN * leastPropensity(stake)),
    headroom: allowance - boundWith(kept),
    chargeRate: (allowanceOf(state, horizon) - bound) / horizon,
    maxLoss,
  };
}

/** `auditCost` is a share of the premium model's usual cost. */
export function mixOf(estimates: readonly SettingEstimate[], auditCost: number, outlook: Outlook): SettingMix {
  const premium: AuditedSetting = {
    auditRate: 0,
    cost: 1,
    excess: -Math.max(0, Math.min(outlook.chargeRate, outlook.maxLoss)),
  };
  const options = contendersOf(estimates, outlook.maxLoss).flatMap((estimate) =>
    optionsOf(estimate, auditCost, outlook),
  );
  const hull = lowerHull([premium, ...options]);
  const next = hull.findIndex(({ excess }) => excess > 0);
  const safer = hull.at(next === -1 ? -1 : next - 1)!;
  if (next === -1)
    return { safer, cheaper: safer, cheaperShare: 0, cost: safer.cost, priceOfLoss: hull.length > 1 ? 0 : TOP_PRICE };
  const cheaper = hull[next]!;
  const priceOfLoss = (safer.cost - cheaper.cost) / (cheaper.excess - safer.excess);
  const cheaperShare = -safer.excess / (cheaper.excess - safer.excess);
  return { safer, cheaper, cheaperShare, cost: safer.cost + priceOfLoss * safer.excess, priceOfLoss };
}

/** One setting alone, whatever a plan would make of the little that is known. */
export function unmixed(estimate: SettingEstimate, { leastRate }: Outlook): SettingMix {
  const option = { estimate, auditRate: leastRate, cost: estimate.cost, excess: 0 };
  return { safer: option, cheaper: option, cheaperShare: 0, cost: option.cost, priceOfLoss: TOP_PRICE };
}

/** The settings that may serve, less those that another beats on cost, net loss and losses alike. */
function contendersOf(estimates: readonly SettingEstimate[], maxLoss: number): SettingEstimate[] {
  const able = estimates.filter((each) => each.mayServe && each.cost < 1 && lossOf(each) <= MAX_OVERRUN * maxLoss);
  return able.filter(
    (one) => !able.some((other) => other.cost < one.cost && lossOf(other) <= lossOf(one) && other.lost <= one.lost),
  );
}

// A setting that may serve from the start gets the benefit of the doubt, since that is how it gains a record.
function lossOf({ lost, won, standardError, rung }: SettingEstimate): number {
  return lost - won + (rung.isTrusted ? 0 : CAUTION[rung.isTrained ? 'trained' : 'guessed'] * standardError);
}

function optionsOf(estimate: SettingEstimate, auditCost: number, outlook: Outlook): AuditedSetting[] {
  const { stake, leastRate, headroom, chargeRate, maxLoss } = outlook;
  const { cost, cheap, lost, won } = estimate;
  const loss = lossOf(estimate);
  return RATE_MULTIPLES.map((multiple) => {
    const auditRate = Math.min(1, multiple * leastRate);
    const [debit, credit] = [chargeOf(stake, auditRate, 1), chargeOf(stake, auditRate, -1)];
    const charge = loss - (lost - won) + auditRate * (lost * debit + won * credit);
    const variance = auditRate * (lost * debit ** 2 + won * credit ** 2);
    const reserve = (RESERVE * variance) / (Math.max(headroom, 0) + debit);
    const excess = Math.max(charge + reserve - chargeRate, loss - maxLoss);
    return { estimate, auditRate, cost: cost + cheap * auditRate * auditCost, excess };
  });
}

/** The options that no mix of others beats, from the safest to the cheapest. */
function lowerHull(options: AuditedSetting[]): AuditedSetting[] {
  const hull: AuditedSetting[] = [];
  const slope = (from: AuditedSetting, to: AuditedSetting): number => (to.cost - from.cost) / (to.excess - from.excess);
  for (const option of options.sort((first, second) => first.excess - second.excess || first.cost - second.cost)) {
    if (hull.length > 0 && option.cost >= hull.at(-1)!.cost) continue;
    while (hull.length > 1 && slope(hull.at(-2)!, hull.at(-1)!) >= slope(hull.at(-1)!, option)) hull.pop();
    hull.push(option);
  }
  return hull;
}
