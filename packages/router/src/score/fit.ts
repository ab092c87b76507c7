import { dot, fitLogistic, logLoss, sigmoid, zeros, type Example, type Folds } from '@daa/stats';
import { blankView } from '../features/observe.ts';
import { TOKEN_SLOTS, tokenScore } from '../features/tokens.ts';
import type { CrossFitted } from '../fit/cross-fitted.ts';
import type { Row } from '../fit/dataset.ts';
import type { Team } from '../fit/team.ts';
import type { Forecast } from '../forecast/predict.ts';
import { CORE_SCORE_FEATURES, scoreFeatures, type Scorer } from './predict.ts';

interface TokenExample extends Example {
  tokens: Uint16Array;
}

const LEARNING_RATE = 0.35;
const PASSES = 1;
/** Validation picks how far to trust the tokens. */
const TOKEN_SHARES = [0, 0.2, 0.4, 0.6, 0.8, 1, 1.3];

/** AdaGrad on what the dense model leaves unexplained. */
function fitTokens(examples: readonly TokenExample[], dense: readonly number[], leftOut: number): number[] {
  // Each token's weight, and beside it the sum of its squared slopes.
  const table = new Float64Array(2 * TOKEN_SLOTS);
  const kept = examples.filter(({ fold }) => fold !== leftOut);
  const offsets = kept.map(({ features }) => dot(dense, features));
  for (let pass = 0; pass < PASSES; pass++) {
    kept.forEach(({ tokens, correct, weight }, index) => {
      const scale = 1 / Math.sqrt(tokens.length);
      let sum = 0;
      for (let at = 0; at < tokens.length; at++) sum += table[2 * tokens[at]!]!;
      const slope = weight * scale * (correct - sigmoid(offsets[index]! + scale * sum));
      for (let at = 0; at < tokens.length; at++) {
        const slot = 2 * tokens[at]!;
        table[slot]! += (LEARNING_RATE * slope) / Math.sqrt(1 + (table[slot + 1]! += slope * slope));
      }
    });
  }
  return zeros(TOKEN_SLOTS).map((_, token) => table[2 * token]!);
}

/** Learns how likely an answer is to be right, judged alone, from the answers of the whole panel. */
export function fitScorer(
  rows: readonly Row[],
  forecasts: readonly Forecast[],
  { panel, models }: Team,
  folds: Folds,
): CrossFitted<Scorer> {
  // Model by model, the team's last, since the latest examples weigh most.
  const examples = [...panel.entries()].reverse().flatMap(([model, source]) =>
    rows.flatMap(({ attempts }, row) =>
      attempts[source]!.flatMap(({ view, correct }, _, samples): TokenExample[] => {
        if (!view) return [];
        const features = scoreFeatures(view, model, forecasts[row]!);
        return [
          {
            features,
            tokens: view.tokens,
            correct: Number(correct),
            fold: folds.of[row]!,
            weight: 1 / Math.sqrt(samples.length),
          },
        ];
      }),
    ),
  );
  const size = scoreFeatures(blankView(), 0, forecasts[0]!).length;
  const dense = fitLogistic(examples, size, CORE_SCORE_FEATURES, folds.count);
  const sparse = dense.without.map((weights, fold) => fitTokens(examples, weights, fold));
  const parts = examples.map(
    ({ features, tokens, fold }) => [dot(dense.without[fold]!, features), tokenScore(sparse[fold]!, tokens)] as const,
  );
  const losses = TOKEN_SHARES.map((share) => logLoss(examples, (index) => parts[index]![0] + share * parts[index]![1]));
  const share = TOKEN_SHARES[losses.indexOf(Math.min(...losses))]!;
  const scorerOf = (weights: number[], tokens: () => number[]): Scorer => ({
    // The weights of the panel's other models come last.
    weights: weights.slice(0, size - panel.length + models.length),
    tokenWeights: share === 0 ? [] : tokens().map((weight) => Math.round(share * weight * 1000) / 1000 + 0),
  });
  return {
    all: scorerOf(dense.weights, () => fitTokens(examples, dense.weights, -1)),
    without: dense.without.map((weights, fold) => scorerOf(weights, () => sparse[fold]!)),
  };
}
