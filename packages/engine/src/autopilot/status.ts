import type { AutopilotFigures, AutopilotStatus } from '@daa/spec';
import { AGREEMENT } from '../policies/agreement.ts';
import type { LossAccount } from './account.ts';
import { CONFIDENCE } from './bound.ts';
import type { AutopilotState } from './state.ts';

/** Before this many steps, more traffic saves more than any change would. */
const YOUNG_STEPS = 5000;
const FEW_UNGRADED = 5;
const LARGE_AUDIT_SHARE = 0.4;

export function statusOf(state: AutopilotState): AutopilotStatus {
  const kinds = Object.entries(state.kinds)
    .filter(([id, { account }]) => id.startsWith(state.fit) && account.steps > 0)
    .map(([id, { label, account, mix, alarms }]) => ({ id, label, ...figuresOf(account), ...mix, alarms }))
    .sort((first, second) => second.steps - first.steps);
  const { policy, maxLoss, settings } = state;
  const mode = settings > 0 ? 'on' : 'off';
  const status = { policy, mode, maxLoss, confidence: CONFIDENCE, settings, ...figuresOf(state.total), kinds } as const;
  return { ...status, ...(mode === 'off' && { lossBound: 1 }), advice: adviceOn(state, status) };
}

function figuresOf(account: LossAccount): AutopilotFigures {
  const { steps, cheapSteps, audits, disagreements, ungraded, loss, bound, isUnpriced } = account;
  const usd = (amount: number): number | undefined => (isUnpriced ? undefined : amount);
  return {
    ...{ steps, cheapSteps, audits, disagreements, ungraded },
    estimatedLoss: steps && loss / steps,
    lossBound: steps && bound / steps,
    costUsd: usd(account.costUsd),
    auditUsd: usd(account.auditUsd + account.probeUsd),
    premiumCostUsd: usd(account.premiumUsd),
    savedUsd: usd(account.premiumUsd - account.costUsd),
  };
}

function adviceOn({ total }: AutopilotState, status: Omit<AutopilotStatus, 'advice'>): AutopilotStatus['advice'] {
  if (status.mode === 'off')
    return { code: 'off', text: 'The autopilot needs a cheap model, audits, and the default policy or a trained one.' };
  const ungraded = total.ungraded + total.ungradedProbes;
  if (ungraded >= FEW_UNGRADED && 2 * total.ungraded >= total.disagreements) {
    const text = `${ungraded} disagreements count as losses because nothing has graded them. Give a grade function, report how runs end, or set audit.keepText and review them.`;
    return { code: 'grade', text };
  }
  if (status.steps < YOUNG_STEPS || total.auditUsd > LARGE_AUDIT_SHARE * total.costUsd)
    return { code: 'wait', text: 'Keep the traffic coming. Audits grow rarer as the evidence grows.' };
  if (status.kinds[0]?.setting === 0)
    return { code: 'add-model', text: 'No cheap model is good enough for most of this work. Add a stronger one.' };
  if (status.policy === AGREEMENT)
    return {
      code: 'train',
      text: 'Train a policy on a recording of this work, so that it can tell easy steps from hard.',
    };
  return { code: 'raise-max-loss', text: 'The policy uses what loss it is allowed. A higher maxLoss would save more.' };
}
