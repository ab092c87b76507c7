import { InputError } from '@daa/spec';

/** Shannon entropy in nats. */
export function entropy(probabilities: readonly number[]): number {
  return probabilities.reduce((sum, share) => (share > 0 ? sum - share * Math.log(share) : sum), 0);
}

/**
 * The Jensen-Shannon divergence of distributions over the same outcomes, in nats: 0 when they are equal, and ln(n)
 * when n equally weighted ones share no outcome. Counts will do, since distributions and weights are normalised.
 */
export function jensenShannon(
  distributions: readonly ArrayLike<number>[],
  weights: ArrayLike<number> = distributions.map(() => 1),
): number {
  const [first] = distributions;
  if (!first) return 0;
  if (weights.length !== distributions.length) {
    throw new InputError(`weights: expected ${distributions.length}, one a distribution, but got ${weights.length}`);
  }
  const shares = normalise(weights, 'weights');
  const mixture = new Array<number>(first.length).fill(0);
  let meanEntropy = 0;
  distributions.forEach((distribution, index) => {
    const name = `distributions[${index}]`;
    if (distribution.length !== first.length) {
      throw new InputError(`${name}: has ${distribution.length} outcomes, but the first has ${first.length}`);
    }
    const probabilities = normalise(distribution, name);
    probabilities.forEach((probability, outcome) => (mixture[outcome]! += shares[index]! * probability));
    meanEntropy += shares[index]! * entropy(probabilities);
  });
  return Math.max(0, entropy(mixture) - meanEntropy);
}

/**
 * The divergence of answers that are alike by degrees. Each answer spreads its mass over all the answers, in
 * proportion to `likeness[i][j]`. Where a model gave log-probabilities, the share of which it was unsure goes to an
 * answer that nobody gave.
 */
export function gradedDivergence(
  likeness: readonly (readonly number[])[],
  logprobs: readonly (readonly number[] | undefined)[] = [],
): number {
  const distributions = likeness.map((row, index) => {
    const confidence = confidenceOf(logprobs[index]);
    const unseen = likeness.map((_, other) => (other === index ? 1 - confidence : 0));
    return [...normalise(row, `likeness[${index}]`).map((share) => share * confidence), ...unseen];
  });
  return jensenShannon(distributions);
}

/** The geometric mean of the tokens' probabilities, which does not fall with the length of a reply. */
function confidenceOf(logprobs: readonly number[] = []): number {
  const finite = logprobs.filter(Number.isFinite);
  return Math.exp(Math.min(0, finite.reduce((sum, logprob) => sum + logprob, 0) / Math.max(1, finite.length)));
}

function normalise(masses: ArrayLike<number>, name: string): number[] {
  const values = Array.from(masses);
  const total = values.reduce((sum, mass) => sum + mass, 0);
  if (!Number.isFinite(total) || total <= 0 || values.some((mass) => mass < 0)) {
    throw new InputError(`${name}: expected finite numbers, none negative and not all zero`);
  }
  return values.map((mass) => mass / total);
}
