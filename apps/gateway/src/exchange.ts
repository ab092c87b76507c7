import type { OutgoingHttpHeaders, ServerResponse } from 'node:http';
import type { HttpBindings } from '@hono/node-server';
import type { DecisionRecord, StepOptions, StepResult } from '@daa/spec';
import type { Client } from './http/access.ts';
import { readJsonBody, sendJson } from './http/body.ts';
import { EventStream } from './http/event-stream.ts';
import { Fault, faultOf, INTERNAL_ERROR } from './http/fault.ts';
import { ARBITRATED } from './model-names.ts';
import type { Bill, Call, Protocol, ReplyStream } from './protocols/protocol.ts';
import type { Service } from './service.ts';
import { rememberNativeTurn, restoreNativeTurns } from './state/native-turns.ts';
import { memoryWithin, type Memory } from './state/stores.ts';

const AMOUNT_DECIMALS = 9;

/** Serves one request to a model endpoint, and never rejects. */
export async function serveCall(
  service: Service,
  protocol: Protocol,
  { incoming, outgoing }: HttpBindings,
): Promise<void> {
  const { access, requests, settings, metrics } = service;
  const exchange = new Exchange(service, protocol, outgoing);
  let code = 'ok';
  await requests.run(async (controller) => {
    outgoing.on('close', () => outgoing.writableEnded || controller.abort());
    try {
      const client = access.caller(incoming.headers);
      if (service.draining) throw new Fault(503, 'draining', 'The gateway is shutting down.');
      if (requests.size > settings.maxConcurrency)
        throw new Fault(
          429,
          'too_many_requests',
          `The gateway is at its limit of ${settings.maxConcurrency} requests at once.`,
        );
      const memory = memoryWithin(client.name, service.stores.memory);
      const call = await protocol.read(await readJsonBody(incoming, settings.maxBodyBytes), incoming.headers, memory);
      await exchange.answer(call, client, memory, controller.signal);
    } catch (error) {
      code = exchange.fail(error).code;
    }
    metrics.requests.inc({ protocol: protocol.name, code });
  });
}

export function sendFault(
  outgoing: ServerResponse,
  protocol: Protocol,
  fault: Fault,
  headers: OutgoingHttpHeaders = {},
): void {
  if (fault.status === 429 || fault.status === 503) headers['retry-after'] = '1';
  // The provider has already retried. These clients' own retries would multiply the calls, and the bill.
  if (fault.status === 502 || fault.status === 504) headers['x-should-retry'] = 'false';
  sendJson(outgoing, fault.status, protocol.errorBody(fault), headers);
}

class Exchange {
  readonly #service: Service;
  readonly #protocol: Protocol;
  readonly #outgoing: ServerResponse;
  #record: DecisionRecord | undefined;
  #streaming: { events: EventStream; reply: ReplyStream } | undefined;

  constructor(service: Service, protocol: Protocol, outgoing: ServerResponse) {
    this.#service = service;
    this.#protocol = protocol;
    this.#outgoing = outgoing;
  }

  async answer(call: Call, client: Client, memory: Memory, signal: AbortSignal): Promise<void> {
    const { names, steering, premium, budgets, metrics, sampler, onDecision } = this.#service;
    const target = names.resolve(call.model);
    const lead = target === ARBITRATED ? premium : target;
    const request = await restoreNativeTurns(call.request, memory, lead.modelId);
    const { loaded } = steering;
    const mode = target === ARBITRATED ? steering.mode : 'pass-through';
    const premiumServes = mode === 'shadow' || mode === 'drift';
    const { arbitrator } = mode === 'policy' && loaded ? loaded : this.#service;
    const options: StepOptions = {
      signal,
      model: premiumServes || mode === 'pass-through' ? lead.name : undefined,
      budget: budgets.of(`key:${client.name}`),
      onDecision: (record) => {
        this.#record = mode === 'pass-through' ? { ...record, premiumCostUsd: record.costUsd, savedUsd: 0 } : record;
        metrics.served(client.name, this.#record, mode !== 'pass-through');
        return onDecision?.(this.#record);
      },
    };
    const step = async (streaming?: StepOptions): Promise<StepResult> => {
      const result = await arbitrator.step(request, { ...options, ...streaming });
      await rememberNativeTurn(request, result.answer, memory);
      return result;
    };
    const result = await (call.streamed ? this.#stream(call, mode, step) : this.#reply(call, mode, step));
    if (premiumServes) sampler.shadow(request, result);
    else if (mode === 'policy' && loaded) sampler.audit(request, result, loaded);
  }

  fail(error: unknown): Fault {
    const fault = faultOf(error);
    if (fault.code === INTERNAL_ERROR)
      this.#service.log(`A request failed: ${error instanceof Error ? error.stack : String(error)}`);
    if (this.#outgoing.headersSent) this.#streaming?.reply.fail(fault);
    else sendFault(this.#outgoing, this.#protocol, fault, this.#record && amountHeaders(this.#record));
    this.#streaming?.events.close();
    return fault;
  }

  async #reply(call: Call, mode: string, step: Step): Promise<StepResult> {
    const result = await step();
    const headers = { 'x-daa-mode': mode, 'x-daa-model': headerText(result.chosen), ...amountHeaders(this.#record!) };
    sendJson(this.#outgoing, 200, await call.reply(result.answer, result.chosen), headers);
    return result;
  }

  async #stream(call: Call, mode: string, step: Step): Promise<StepResult> {
    const events = new EventStream(this.#outgoing, this.#service.settings.keepAliveMs);
    const reply = call.stream(events.send);
    this.#streaming = { events, reply };
    events.headers['x-daa-mode'] = mode;
    let chosen = call.model;
    let started = false;
    const start = (): void => {
      if (!started) reply.start(chosen);
      started = true;
    };
    const result = await step({
      onChosen(model) {
        chosen = model;
        events.headers['x-daa-model'] = headerText(model);
      },
      onDelta(delta) {
        start();
        reply.write(delta);
      },
    });
    start();
    await reply.end(result.answer, billOf(result.chosen, this.#record!));
    events.close();
    return result;
  }
}

type Step = (streaming?: StepOptions) => Promise<StepResult>;

function billOf(model: string, { costUsd, savedUsd }: DecisionRecord): Bill {
  return { model, costUsd: costUsd ?? null, savedUsd: savedUsd ?? null };
}

function amountHeaders({ costUsd, savedUsd }: DecisionRecord): OutgoingHttpHeaders {
  return {
    'x-daa-cost-usd': costUsd?.toFixed(AMOUNT_DECIMALS) ?? 'unknown',
    'x-daa-saved-usd': savedUsd?.toFixed(AMOUNT_DECIMALS) ?? 'unknown',
  };
}

/** A model may have any name, but a header holds only plain ASCII. */
function headerText(text: string): string {
  return encodeURI(text.toWellFormed());
}
