import { estimateOf, type Estimate, type Rung } from './estimate.ts';
import type { KindRecord } from './kind-record.ts';
import { kindIn, type Logbook } from './logbook.ts';
import { courseOf, outlookOf, trialOf, type Course } from './plan.ts';
import type { Shared } from './shared.ts';

export interface Kind {
  id: string;
  label: string;
  /** The settings that may serve it, without the premium model alone. */
  rungs: readonly Rung[];
}

export interface Plan extends Course {
  leastRate: number;
  estimates: readonly Estimate[];
}

/** A plan lasts for this share of the steps that came before it, within limits. */
const PLAN_LIFE = { shareOfPast: 0.05, most: 200 };

/** A trusted setting serves a kind's first steps, unless it looks to lose this many times the allowance. */
const TRIAL = { steps: 100, allowances: 2 };

/** Keeps a current plan for each kind of work. */
export class Navigator {
  readonly #book: Shared<Logbook>;
  readonly #sampleRate: number;
  readonly #plans = new Map<string, Plan>();
  #expiry = 0;

  constructor(book: Shared<Logbook>, sampleRate: number) {
    [this.#book, this.#sampleRate] = [book, sampleRate];
  }

  /** Call it when something was found that the plans should not wait for. */
  expire(): void {
    this.#expiry = 0;
  }

  planFor(kind: Kind): Plan {
    const { steps } = this.#book.state.total;
    if (steps >= this.#expiry) {
      this.#plans.clear();
      this.#expiry = steps + Math.min(PLAN_LIFE.most, Math.ceil(PLAN_LIFE.shareOfPast * steps));
    }
    if (!this.#plans.has(kind.id)) this.#plans.set(kind.id, this.#plan(kind));
    return this.#plans.get(kind.id)!;
  }

  #plan(kind: Kind): Plan {
    const book = this.#book.state;
    const record = kindIn(book, kind);
    const { auditPrice, account } = record;
    const estimates = kind.rungs.map((rung) => estimateOf(rung, record));
    const auditCost = auditPrice.usd / auditPrice.count / (account.premiumUsd / account.steps);
    const outlook = outlookOf(book, this.#sampleRate);
    const start =
      record.steps < TRIAL.steps ? estimates.findLast(({ rung, mayServe }) => rung.isTrusted && mayServe) : undefined;
    const isOnTrial =
      start && start.cost <= Math.max(1, start.rung.cost) && start.lost - start.won <= TRIAL.allowances * book.maxLoss;
    const course = isOnTrial
      ? trialOf(start, outlook)
      : courseOf(estimates, Number.isFinite(auditCost) ? auditCost : 1, outlook);
    const { estimate, auditRate } =
      (course.cheaperShare > 0 && !course.safer.estimate) || course.cheaperShare > 0.5 ? course.cheaper : course.safer;
    const shown: KindRecord['course'] = {
      setting: estimate ? estimates.filter(({ cost }) => cost >= estimate.cost).length : 0,
      settingName: estimate?.rung.name ?? 'premium only',
      auditRate,
    };
    this.#book.change((state) => (kindIn(state, kind).course = shown));
    return { ...course, leastRate: outlook.leastRate, estimates };
  }
}
