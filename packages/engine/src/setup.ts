import type { ArbitratorOptions, Diversity } from '@daa/spec';
import { changesSinceTraining, checkPins } from './decision/pins.ts';
import { rulesOf } from './decision/rules.ts';
import { modelExecutor, type Executor } from './live/executor.ts';
import { servicesOf, type StepSetup } from './live/services.ts';
import { checkOptions } from './options.ts';
import { agreementPolicy } from './policies/agreement.ts';

export interface EngineOptions extends ArbitratorOptions {
  diversity: Diversity;
  /** Replaces how strategies are carried out. */
  executor?: Executor;
}

/** The options with their defaults, and what all steps share. */
export interface Setup extends StepSetup {
  /** How the models and guards differ from those that the policy was measured with. Any voids its certificate. */
  changesSinceTraining: string[];
  executor: Executor;
}

export function setUp(options: EngineOptions): Setup {
  checkOptions(options);
  const { policy = agreementPolicy({ parallel: options.parallel }) } = options;
  const rules = rulesOf(options);
  const setup: Setup = {
    ...options,
    ...rules,
    ...servicesOf(options),
    policy,
    changesSinceTraining: changesSinceTraining(policy, rules),
    executor: options.executor ?? modelExecutor,
  };
  checkPins(policy, setup);
  if (setup.changesSinceTraining.length > 0)
    setup.warn(
      `The policy was measured with other settings, so it has no certificate here: ${setup.changesSinceTraining.join('; ')}`,
    );
  return setup;
}
