import { formatPercent, formatUsd, isolate, type Tone } from '@daa/report';
import type { Estimate } from '@daa/stats';
import type { AgainstPremium } from '../evaluate/compare.ts';
import type { CrossValidation } from '../evaluate/cross-validate.ts';
import { formatPoints, methodName } from './tables.ts';

/** A conclusion and its reasons, for a page or a terminal. */
export interface Advice {
  tone: Tone;
  headline: string;
  reasons: string[];
}

/** Routing is worth its parts only if it takes this much off a single model's bill. */
const WORTHWHILE_SHARE = 0.9;

export function formatBound(maxLoss: number): string {
  const points = Number((maxLoss * 100).toPrecision(3));
  return `${points} ${points === 1 ? 'point' : 'points'}`;
}

/** Rounded down, so that 99.6% is never shown as the whole bill. */
export function formatSaving(costShare: number): string {
  return formatPercent(Math.floor((1 - costShare) * 100 + 1e-9) / 100, 0);
}

function savingOf({ costShare }: AgainstPremium, premiumUsd: number): string {
  const saved = (share: number): string => formatUsd((1 - share) * premiumUsd * 1000);
  return (
    `${saved(costShare.value)} of the ${formatUsd(premiumUsd * 1000)} that 1,000 questions cost now ` +
    `(likely range ${saved(costShare.high)} to ${saved(costShare.low)}, or ${formatSaving(costShare.high)} to ${formatSaving(costShare.low)})`
  );
}

function accuracyOf({ value, low, high }: Estimate): string {
  return `accuracy changes by ${formatPoints(value)} points (likely range ${formatPoints(low)} to ${formatPoints(high)})`;
}

/** What someone who is deciding whether to use DAA should do. */
export function adviceOn({ recommendation, startCostShare = 1, premium, questions }: CrossValidation): Advice {
  const { action, maxLoss, setting, routingPays, model } = recommendation;
  const [name, bound] = [isolate(premium.model), formatBound(maxLoss)];
  const outcome = (point: AgainstPremium): string =>
    `${savingOf(point, premium.costUsd)}, and ${accuracyOf(point.accuracyGap)}`;
  const lookalike = model
    ? [
        `${isolate(model.label)} alone may be as good, and would save ${formatSaving(model.costShare.value)}. More questions would settle that: with it, ${accuracyOf(model.accuracyGap)}.`,
      ]
    : [];
  const [goal, start] = [formatSaving(setting.costShare.value), formatSaving(Math.min(1, startCostShare))];
  const startsDearer = startCostShare > setting.costShare.high;
  const rising = startCostShare < 1 ? `${start} at once, rising towards ${goal}` : `up to ${goal} as audits allow`;
  const atFirst =
    startCostShare < 1
      ? `The policy that daa train certifies from these questions saves ${start} from the first request.`
      : 'These questions are too few for daa train to certify a saving, so it starts on the premium model.';
  const inService = `${atFirst} ${startsDearer ? 'Training proves its bound on only a part of them, and audits in service earn the rest.' : 'Audits then watch it in service.'} Their cost is not counted here.`;
  switch (action) {
    case 'switch-model': {
      const routingAdds = routingPays && setting.costUsd < WORTHWHILE_SHARE * model!.costUsd;
      return {
        tone: 'good',
        headline: `${isolate(model!.label)} alone is as good as ${name}: switch to it and save ${formatSaving(model!.costShare.value)}`,
        reasons: [
          `It saves ${outcome(model!)}. That is within the ${bound} allowed.`,
          routingAdds
            ? `Route with DAA to save ${formatSaving(setting.costShare.value)} instead: ${outcome(setting)}. ${inService}`
            : 'These questions do not show that routing would save much more.',
        ],
      };
    }
    case 'route':
      return {
        tone: 'good',
        headline: `Route with DAA, and save ${startsDearer ? rising : goal}`,
        reasons: [
          `Against ${name} alone, the recommended setting saves ${outcome(setting)}. That is within the ${bound} allowed.`,
          inService,
          ...lookalike,
        ],
      };
    case 'gather-more': {
      const saves = setting.costShare.value < 1;
      const routing = `Routing might save ${formatSaving(setting.costShare.value)}, but a loss of more than ${bound} cannot be ruled out: ${accuracyOf(setting.accuracyGap)}.`;
      return {
        tone: 'warning',
        headline: `${questions.toLocaleString('en-US')} questions cannot tell whether routing is safe`,
        reasons: [
          ...lookalike,
          ...(saves ? [routing] : []),
          'Record more questions, or serve with DAA and let its audits gather the evidence.',
        ],
      };
    }
    case 'keep-premium':
      return {
        tone: 'bad',
        headline: `Keep ${name}: routing does not save here`,
        reasons: [
          `No cheaper model, and no setting of DAA that saves, stays within ${bound} of it on these questions. A verifier or other cheap models may change that.`,
        ],
      };
  }
}

/** How DAA's frontier stands against the best other method's, and why that figure is not the recommended one. */
export function frontierVerdictOf({ methods, bestBaseline }: CrossValidation): string {
  const { costWithinOnePoint, daaGap } = methods[bestBaseline]!;
  const standing =
    daaGap.high < 0
      ? 'DAA is the cheaper'
      : daaGap.low > 0
        ? 'DAA is the dearer'
        : 'these questions cannot tell which of the two is cheaper';
  return (
    `At best, DAA comes within one point of premium accuracy at ${formatPercent(methods.daa!.costWithinOnePoint.value)} of its cost. ` +
    `The best other method (${methodName(bestBaseline).toLowerCase()}) needs ${formatPercent(costWithinOnePoint.value)}; ${standing}. ` +
    'These figures pick the best mix of settings with hindsight, so they rank the methods. The recommendation takes one setting, and allows for bad luck.'
  );
}

export function verdictOf(result: CrossValidation): string {
  const { headline, reasons } = adviceOn(result);
  return [`${headline}.`, ...reasons].join('\n');
}
