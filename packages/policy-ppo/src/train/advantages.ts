/** Steps of several environments, laid out as `step * envCount + env`. */
export interface Trajectories {
  envCount: number;
  rewards: Float32Array;
  /** One step longer than the rest: it ends with the value of the state that each environment was left in. */
  values: Float32Array;
  /** 1 where an episode ended. */
  ended: Uint8Array;
  /** Where an episode ended: the value of its last state if it was truncated, and 0 if it terminated. */
  endValues: Float32Array;
}

/** Generalised advantage estimation. The returns are the critic's targets. */
export function estimateAdvantages(
  { envCount, rewards, values, ended, endValues }: Trajectories,
  { discount, gaeLambda }: { discount: number; gaeLambda: number },
): { advantages: Float32Array; returns: Float32Array } {
  const advantages = new Float32Array(rewards.length);
  const returns = new Float32Array(rewards.length);
  for (let row = rewards.length - 1; row >= 0; row--) {
    const next = row + envCount;
    const nextValue = ended[row] ? endValues[row]! : values[next]!;
    const nextAdvantage = ended[row] || next >= rewards.length ? 0 : advantages[next]!;
    const residual = rewards[row]! + discount * nextValue - values[row]!;
    advantages[row] = residual + discount * gaeLambda * nextAdvantage;
    returns[row] = advantages[row]! + values[row]!;
  }
  return { advantages, returns };
}
