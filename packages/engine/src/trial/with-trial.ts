import type { Arbitrator, StepOptions, StepResult } from '@daa/spec';
import { DEFAULTS } from '../autopilot/autopilot.ts';
import type { Setup } from '../setup.ts';
import { Trial } from './trial.ts';

const PREMIUM_SHARE = 0.05;

type Step<Input> = (input: Input, options?: StepOptions) => Promise<StepResult>;

/**
 * Compares whole runs under DAA with runs that the premium model serves alone. Audits cannot see a cheap step that is
 * harmless in itself and yet makes its run longer. Only runs that steps name take part.
 */
export function withTrial(inner: Omit<Arbitrator, 'trial'>, setup: Setup): Arbitrator {
  const { premium, economy, store, maxLoss = DEFAULTS.maxLoss, random = Math.random } = setup;
  const leastPremiumShare = economy.length > 0 ? (setup.trial?.premiumShare ?? PREMIUM_SHARE) : 0;
  const trial = new Trial({ leastPremiumShare, maxLoss, store, random, warn: (message) => setup.warn(message) });
  if (leastPremiumShare === 0) return { ...inner, trial: () => trial.status() };

  async function enrolled(run: string, options: StepOptions): Promise<StepOptions> {
    const enrolment = await trial.enrol(run);
    return {
      ...options,
      ...(enrolment?.arm !== 'daa' && { model: premium.name }),
      onDecision(record) {
        enrolment?.charge(record);
        return options.onDecision?.(record);
      },
    };
  }
  function tried<Input>(step: Step<Input>): Step<Input> {
    return (input, options) =>
      typeof options?.run !== 'string' || options.model !== undefined
        ? step(input, options)
        : enrolled(options.run, options).then((changed) => step(input, changed));
  }

  return {
    ...inner,
    step: tried(inner.step.bind(inner)),
    run(options) {
      const run = inner.run(options);
      return Object.assign(run, { step: tried(run.step.bind(run)) });
    },
    async report(run, outcome) {
      await inner.report(run, outcome);
      await trial.report(run, outcome.success);
    },
    async flush() {
      await inner.flush();
      await trial.flush();
    },
    trial: () => trial.status(),
  };
}
