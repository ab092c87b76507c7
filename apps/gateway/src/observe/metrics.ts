import { Counter, Gauge, Histogram, Registry } from 'prom-client';

const DURATION_BUCKETS_SECONDS = [0.01, 0.05, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300];

/** What this process has done since it started. Every label comes from the configuration or a fixed list. */
export class Metrics {
  readonly registry = new Registry();
  readonly requests = this.#counter('requests_total', 'Requests to the model endpoints.', ['protocol', 'code']);
  readonly cost = this.#counter('cost_usd_total', 'Spend on all calls, shadow calls and audits included.', [
    'purpose',
    'client',
  ]);
  readonly baseline = this.#counter(
    'premium_cost_usd_total',
    'What arbitrated requests would have cost on the premium model.',
    [],
  );
  readonly saved = this.gauge(
    'saved_usd',
    'The premium cost less the cost of arbitration, shadow calls and audits.',
    [],
  );
  readonly unpriced = this.#counter(
    'unpriced_steps_total',
    'Steps left out of cost and saving, as a model had no price.',
    [],
  );
  readonly calls = this.#counter('model_calls_total', 'Calls to each model.', ['model']);
  readonly failedCalls = this.#counter('model_failures_total', 'Calls to each model that failed.', ['model', 'error']);
  readonly answers = this.#counter('answers_total', 'Answers served from each model.', ['model']);
  readonly decisions = this.#counter('decisions_total', 'Decisions of the policy.', ['strategy', 'reason']);
  readonly samples = this.#counter('samples_total', 'Requests drawn for shadow calls.', ['purpose', 'outcome']);
  readonly comparisons = this.#counter(
    'shadow_answers_total',
    "Shadow answers, by agreement with the premium model's.",
    ['model', 'agrees'],
  );
  readonly duration = new Histogram({
    name: 'daa_step_duration_seconds',
    help: 'Time from the first decision to the whole answer.',
    buckets: DURATION_BUCKETS_SECONDS,
    registers: [this.registry],
  });

  gauge(name: string, help: string, labelNames: string[], collect?: (this: Gauge) => void | Promise<void>): Gauge {
    return new Gauge({ name: `daa_${name}`, help, labelNames, collect, registers: [this.registry] });
  }

  #counter(name: string, help: string, labelNames: string[]): Counter {
    return new Counter({ name: `daa_${name}`, help, labelNames, registers: [this.registry] });
  }
}
