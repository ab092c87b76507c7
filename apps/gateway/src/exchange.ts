import type { ServerResponse } from 'node:http';
import type { HttpBindings } from '@hono/node-server';
import type { DecisionRecord, StepOptions, StepResult } from '@daa/spec';
import { admit } from './admit.ts';
import { sendJson } from './http/body.ts';
import { EventStream } from './http/event-stream.ts';
import { faultOf } from './http/fault.ts';
import { prepare, remember } from './preparation.ts';
import { runOf } from './outcomes.ts';
import type { Bill, Call, Protocol } from './protocols/protocol.ts';
import type { Service } from './service.ts';

const AMOUNT_DECIMALS = 9;
const BEST_EFFORT_HEADER = 'x-daa-best-effort';

type Step = (options?: StepOptions) => Promise<StepResult>;

/** Serves one request to a model endpoint, and never rejects. */
export function serveCall(service: Service, protocol: Protocol, bindings: HttpBindings): Promise<void> {
  const { names, budgets, observer, settings } = service;
  const { incoming, outgoing } = bindings;
  return admit(service, protocol, bindings, async ({ client, body, memory, signal }) => {
    const call = await protocol.read(body, incoming.headers, memory);
    const target = names.resolve(call.model);
    const run = runOf(incoming.headers, client);
    const request = await prepare(call.request, target.premium, memory, service);
    const isArbitrated = target.mode !== 'pass-through';
    const payer = { client: client.name, route: isArbitrated ? target.name : undefined };
    const billed = (record: DecisionRecord): DecisionRecord =>
      isArbitrated ? record : { ...record, premiumCostUsd: record.costUsd, savedUsd: 0 };
    const onDecision = (record: DecisionRecord): void => {
      if (record.policy === 'audit') return observer.step({ ...payer, purpose: 'audit' }, record);
      const bill = billed(record);
      observer.step(payer, bill);
      if (outgoing.headersSent) return;
      outgoing.setHeader('x-daa-cost-usd', amountText(bill.costUsd));
      outgoing.setHeader('x-daa-saved-usd', amountText(bill.savedUsd));
    };
    const step: Step = async (options) => {
      const budget = budgets.of(`key:${client.name}`);
      const result = await target.step(request, { signal, budget, onDecision, run, ...options }, client);
      await remember(request, result.answer, memory, service);
      return { ...result, record: billed(result.record) };
    };
    outgoing.setHeader('x-daa-mode', target.mode);
    await (call.streamed ? stream(call, step, outgoing, settings.keepAliveMs) : reply(call, step, outgoing));
  });
}

async function reply(call: Call, step: Step, outgoing: ServerResponse): Promise<void> {
  const { answer, chosen, bestEffort } = await step();
  sendJson(outgoing, 200, await call.reply(answer, chosen), choiceHeaders(chosen, bestEffort));
}

async function stream(call: Call, step: Step, outgoing: ServerResponse, keepAliveMs: number): Promise<void> {
  const events = new EventStream(outgoing, keepAliveMs);
  const writer = call.stream(events);
  let chosen = call.model;
  let started = false;
  const start = (): void => {
    if (!started) writer.start(chosen);
    started = true;
  };
  try {
    const result = await step({
      onChosen(model, bestEffort?: boolean) {
        chosen = model;
        Object.assign(events.headers, choiceHeaders(model, bestEffort));
      },
      onDelta(delta) {
        start();
        writer.write(delta);
      },
    });
    start();
    await writer.end(result.answer, billOf(result));
  } catch (error) {
    if (outgoing.headersSent) writer.fail(faultOf(error));
    throw error;
  } finally {
    events.close();
  }
}

function billOf({ chosen, bestEffort, record: { costUsd, savedUsd } }: StepResult): Bill {
  return { model: chosen, costUsd: costUsd ?? null, savedUsd: savedUsd ?? null, bestEffort: bestEffort || undefined };
}

function amountText(usd: number | undefined): string {
  return usd?.toFixed(AMOUNT_DECIMALS) ?? 'unknown';
}

function choiceHeaders(model: string, bestEffort = false): Record<string, string> {
  // A model may have any name, but a header holds only plain ASCII.
  return { 'x-daa-model': encodeURI(model.toWellFormed()), ...(bestEffort && { [BEST_EFFORT_HEADER]: 'true' }) };
}
