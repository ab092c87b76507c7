import type { OutgoingHttpHeaders, ServerResponse } from 'node:http';
import type { HttpBindings } from '@hono/node-server';
import type { DecisionRecord, StepOptions, StepResult } from '@daa/spec';
import type { Client } from './http/access.ts';
import { readJsonBody, sendJson } from './http/body.ts';
import { EventStream } from './http/event-stream.ts';
import { Fault, faultOf, INTERNAL_ERROR } from './http/fault.ts';
import type { Bill, Call, Protocol, ReplyStream } from './protocols/protocol.ts';
import type { Service } from './service.ts';
import { rememberNativeTurn, restoreNativeTurns } from './state/native-turns.ts';
import { memoryWithin, type Memory } from './state/stores.ts';

const AMOUNT_DECIMALS = 9;
const BEST_EFFORT_HEADER = 'x-daa-best-effort';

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
    const { names, budgets, metrics, onDecision } = this.#service;
    const target = names.resolve(call.model);
    const request = await restoreNativeTurns(call.request, memory, target.premium.modelId);
    const { mode } = target;
    const options: StepOptions = {
      signal,
      budget: budgets.of(`key:${client.name}`),
      onDecision: (record) => {
        this.#record = mode === 'pass-through' ? { ...record, premiumCostUsd: record.costUsd, savedUsd: 0 } : record;
        metrics.served(client.name, this.#record, mode !== 'pass-through');
        return onDecision?.(this.#record);
      },
    };
    const step = async (streaming?: StepOptions): Promise<StepResult> => {
      const result = await target.step(request, { ...options, ...streaming }, client);
      await rememberNativeTurn(request, result.answer, memory);
      return result;
    };
    await (call.streamed ? this.#stream(call, mode, step) : this.#reply(call, mode, step));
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

  async #reply(call: Call, mode: string, step: Step): Promise<void> {
    const result = await step();
    const headers = { 'x-daa-mode': mode, 'x-daa-model': headerText(result.chosen), ...amountHeaders(this.#record!) };
    if (result.bestEffort) this.#outgoing.setHeader(BEST_EFFORT_HEADER, 'true');
    sendJson(this.#outgoing, 200, await call.reply(result.answer, result.chosen), headers);
  }

  async #stream(call: Call, mode: string, step: Step): Promise<void> {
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
      onChosen(model, bestEffort?: boolean) {
        if (bestEffort) events.headers[BEST_EFFORT_HEADER] = 'true';
        chosen = model;
        events.headers['x-daa-model'] = headerText(model);
      },
      onDelta(delta) {
        start();
        reply.write(delta);
      },
    });
    start();
    await reply.end(result.answer, billOf(result, this.#record!));
    events.close();
  }
}

type Step = (streaming?: StepOptions) => Promise<StepResult>;

function billOf({ chosen, bestEffort }: StepResult, { costUsd, savedUsd }: DecisionRecord): Bill {
  return { model: chosen, costUsd: costUsd ?? null, savedUsd: savedUsd ?? null, bestEffort: bestEffort || undefined };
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
