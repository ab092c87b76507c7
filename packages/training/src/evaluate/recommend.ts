import type { Estimate } from '@daa/stats';
import type { Point } from './compare.ts';

export interface Recommendation {
  /** `gather-more` means that a saving is possible, but these questions are too few to show whether accuracy holds. */
  action: 'switch-model' | 'route' | 'gather-more' | 'keep-premium';
  /** The accuracy that may be lost, as a fraction. */
  maxLoss: number;
  /** The cheapest of DAA's settings that is shown to hold accuracy, or else the likeliest to. */
  setting: Point;
  /** Whether `setting` is shown to hold accuracy and to save. */
  routingPays: boolean;
  /** The cheapest single model that is shown to hold accuracy, or else one that looks as if it does. */
  model?: Point;
}

/** A smaller saving is not worth a change. */
const MAX_COST_SHARE = 0.95;

/** What to do, from out-of-fold results of DAA's settings and of each cheaper model alone. */
export function recommend(settings: readonly Point[], models: readonly Point[], maxLoss: number): Recommendation {
  const within = (points: readonly Point[], end: keyof Estimate): Point[] =>
    points
      .filter(({ accuracyGap, costShare }) => accuracyGap[end] >= -maxLoss && costShare.value <= MAX_COST_SHARE)
      .sort((first, second) => first.costUsd - second.costUsd);
  const [[shownSetting], [likelySetting]] = [within(settings, 'low'), within(settings, 'value')];
  const [[shownModel], [likelyModel]] = [within(models, 'low'), within(models, 'value')];
  const possible = within(settings, 'high');
  const mostAccurate = (possible.length > 0 ? possible : settings).reduce((best, point) =>
    point.accuracy > best.accuracy ? point : best,
  );
  const unproved = possible.length > 0 || likelyModel ? 'gather-more' : 'keep-premium';
  return {
    action: shownModel ? 'switch-model' : shownSetting ? 'route' : unproved,
    maxLoss,
    setting: shownSetting ?? likelySetting ?? mostAccurate,
    routingPays: shownSetting !== undefined,
    model: shownModel ?? likelyModel,
  };
}
