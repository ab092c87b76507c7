import {
  InputError,
  type AutopilotControls,
  type AutopilotStatus,
  type AutopilotStore,
  type Review,
  type ReviewVerdict,
} from '@daa/spec';
import { LRUCache } from 'lru-cache';
import { digestOf } from './kinds.ts';
import { emptyState, enterFinding, type AutopilotState } from './state.ts';
import { SharedState } from './shared.ts';
import { statusOf } from './status.ts';

interface HeldReview extends Review {
  cheap: Exclude<ReviewVerdict, 'equal'>;
}

const MAX_REVIEWS = 200;
const MAX_OUTCOMES = 10_000;
const VERDICTS: readonly unknown[] = ['first', 'second', 'equal'];

/** The autopilot's records, and the grades that reach them from outside. It needs a store, and no model. */
export class Records implements AutopilotControls {
  readonly shared: SharedState<AutopilotState>;
  /** Apart from the state, since it holds text and changes seldom. */
  readonly #queue: SharedState<Record<string, HeldReview>>;
  /** For the audits that end after their run has. */
  readonly #succeeded = new LRUCache<string, boolean>({ max: MAX_OUTCOMES });

  constructor(store: AutopilotStore | undefined) {
    this.shared = new SharedState(store, 'state', emptyState);
    this.#queue = new SharedState(store, 'reviews', () => ({}));
  }

  async status(): Promise<AutopilotStatus> {
    await this.shared.sync();
    return statusOf(this.shared.state);
  }

  async reviews(): Promise<Review[]> {
    await Promise.all([this.shared.sync(), this.#queue.sync()]);
    return Object.values(this.#queue.state)
      .filter(({ id }) => id in this.shared.state.open)
      .map(({ cheap, ...review }) => review);
  }

  async review(id: string, verdict: ReviewVerdict): Promise<boolean> {
    if (!VERDICTS.includes(verdict)) throw new InputError('verdict: expected "first", "second" or "equal"');
    if (!(await this.reviews()).some((review) => review.id === id)) return false;
    const loss = verdict === 'equal' ? 0 : verdict === this.#queue.state[id]!.cheap ? -1 : 1;
    this.shared.change((state) => enterFinding(state, id, loss));
    this.#queue.change((queue) => delete queue[id]);
    await this.save();
    return true;
  }

  async report(name: string, outcome: { success: boolean }): Promise<void> {
    if (typeof name !== 'string' || typeof outcome?.success !== 'boolean')
      throw new InputError('report: expected the name of a run, and { success: true or false }');
    const [run, { success }] = [digestOf(name), outcome];
    this.#succeeded.set(run, success);
    // A failure does not say which step was at fault, so its disagreements stay open, and stay losses.
    if (!success) return;
    this.shared.change((state) => {
      for (const [id, comparison] of Object.entries(state.open))
        if (comparison.run === run && comparison.isUngraded) enterFinding(state, id, 0);
    });
    await this.shared.sync();
  }

  flush(): Promise<void> {
    return this.save().catch(() => undefined);
  }

  hasSucceeded(run: string | undefined): boolean {
    return run !== undefined && this.#succeeded.get(run) === true;
  }

  enqueue(review: HeldReview): void {
    this.#queue.change((queue) => {
      queue[review.id] = review;
      for (const id of Object.keys(queue).slice(0, -MAX_REVIEWS)) delete queue[id];
    });
  }

  async save(): Promise<void> {
    await Promise.all([this.shared.sync(), this.#queue.hasChanges && this.#queue.sync()]);
  }
}

/** Reads and grades what an arbitrator keeps in this store, from any process. */
export function openAutopilot(store: AutopilotStore): AutopilotControls {
  return new Records(store);
}
