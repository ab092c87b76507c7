import { createArbitrator, createDiversity, policyFrom, scriptedModel, type Policy } from '@daa/core';
import { usageOf } from '@daa/spec';
import { readRecording } from '@daa/spec/files';
import { crossValidate, evaluatePolicy, planRecording, record, streamRecording, trainPolicy } from '@daa/training';
import { agentSteps } from './agent-steps.ts';
import type { Feature, Work } from './measure.ts';
import { conversationOf, prose, recordingFile, scratchPath, simulateRecording } from './workloads.ts';

const premium = 'premium';

function instantPool(): { premium: ReturnType<typeof scriptedModel>; economy: ReturnType<typeof scriptedModel>[] } {
  const reply = { text: 'The answer is 42.', usage: usageOf({ input: 20, output: 5 }) };
  const model = (name: string, rate: number): ReturnType<typeof scriptedModel> =>
    scriptedModel(name, reply, { price: { input: rate, output: 4 * rate } });
  return { premium: model(premium, 4), economy: [model('tiny', 0.05), model('small', 0.15), model('medium', 0.8)] };
}

async function learnedPolicy(): Promise<Policy> {
  return policyFrom((await trainPolicy(simulateRecording(1300, 8), { premium, uncertified: true })).policy);
}

function stepOn(tokens: number, policy?: Policy): Work {
  const [daa, next] = [createArbitrator({ ...instantPool(), policy }), conversationOf(tokens)];
  return () => daa.step({ messages: next() });
}

function onRecording(name: string, work: (questions: ReturnType<typeof simulateRecording>) => unknown): Feature {
  return {
    name,
    unit: 'questions',
    usual: 1300,
    prepare(size) {
      const questions = simulateRecording(size, 7);
      return () => work(questions);
    },
  };
}

export const libraryFeatures: Feature[] = [
  { name: 'step, untrained', unit: 'tokens', usual: 10_000, prepare: stepOn },
  {
    name: 'step, trained',
    unit: 'tokens',
    usual: 10_000,
    prepare: async (tokens) => stepOn(tokens, await learnedPolicy()),
  },
  {
    name: 'find the final answer',
    unit: 'tokens',
    usual: 1000,
    prepare(tokens) {
      const [diversity, text] = [createDiversity(), `${prose(tokens)}The answer is 42.`];
      return () => diversity.read({ text, toolCalls: [] });
    },
  },
  {
    name: 'read a recording',
    unit: 'questions',
    usual: 1300,
    async prepare(size) {
      const path = await recordingFile(size);
      return () => readRecording(path);
    },
  },
  onRecording('record', async (tasks) =>
    record(await planRecording(tasks, { ...instantPool(), out: scratchPath('out.jsonl') })),
  ),
  {
    name: 'record an agent',
    unit: 'conversations',
    usual: 20,
    prepare(size) {
      const tasks = [...agentSteps(size)];
      return async () => record(await planRecording(tasks, { ...instantPool(), out: scratchPath('agent.jsonl') }));
    },
  },
  onRecording('train', (questions) => trainPolicy(questions, { premium })),
  {
    name: 'evaluate a policy',
    unit: 'questions',
    usual: 1300,
    async prepare(size) {
      const [policy, questions] = [await learnedPolicy(), simulateRecording(size, 7)];
      return () => evaluatePolicy(questions, { policy });
    },
  },
  {
    name: 'stream through the autopilot',
    unit: 'requests',
    usual: 5000,
    prepare(requests) {
      const questions = simulateRecording(1300, 7);
      return () => streamRecording(questions, { premium, requests, train: false });
    },
  },
  onRecording('cross-validate', (questions) => crossValidate(questions, { premium })),
];
