import type { Tally } from '../belief/tally.ts';
import type { Escalation } from '../escalation/predict.ts';
import type { Forecast } from '../forecast/predict.ts';

/**
 * All that a plan knows at one decision. A plan rates each action with a gain, and -Infinity forbids it.
 * Action `n` asks the team's member `n`, where 0 is the premium model, and the last action accepts the leader.
 */
export interface Situation {
  /** For each member, its model's place in the team. A repeat is a further sample. */
  members: readonly number[];
  /** One bit for each member that has answered. */
  asked: number;
  forecast: Forecast;
  tally: Tally;
  escalation: Escalation;
  /**
   * Every answer so far has failed its check. To accept now means that the last check is not worth making: nothing
   * would be done about a failure, so that answer is taken unchecked.
   */
  mayForgoCheck: boolean;
}

export const ESCALATE = 0;

export function acceptAction({ members }: Pick<Situation, 'members'>): number {
  return members.length;
}

/** The gains of a rule that tries some actions in order, and then the premium model. */
export function gainsInOrder(situation: Situation, actions: readonly number[]): number[] {
  const accept = acceptAction(situation);
  const gains = new Array<number>(accept + 1).fill(-Infinity);
  gains[ESCALATE] = -actions.length;
  for (let rank = actions.length - 1; rank >= 0; rank--) {
    const action = actions[rank]!;
    if (action === accept ? situation.tally.leader >= 0 : !(situation.asked & (1 << action))) gains[action] = -rank;
  }
  return gains;
}
