import type { Episode, Message, Task, TaskSource } from '@daa/spec';
import { z } from 'zod';
import { countOption, indexCases, readOptions } from '../shared/cases.ts';
import { answerCall, textArguments, textTool } from '../shared/tools.ts';
import { readWorkBench, type WorkBenchCase } from './data.ts';
import { NOW, type Office, type OfficeTool } from './office.ts';
import { scoreCalls } from './score.ts';
import { callTool, directoryTool, officeTools, type OfficeCall } from './tools/index.ts';

/** For each request that was begun: the calls that the tools took, and whether the agent finished in time. */
type WorkBenchOutcome = { calls: OfficeCall[]; finished: boolean }[];

const STEPS_PER_REQUEST = 20;
/** Of the templates, in their order, every third is held out. */
const HOLD_OUT_EVERY = 3;

const optionShape = {
  split: z.enum(['test', 'train', 'held-out']).default('test'),
  tools: z.enum(['all', 'domains']).default('all'),
  chain: countOption.default(1),
};

const INSTRUCTIONS = [
  `You carry out requests in an office, with the tools given. It is now Thursday, ${NOW}.`,
  'Meetings start at 9am or later, and end by 6pm. Nobody can answer questions, so look up what you need and act.',
  'Change only what the request calls for, which may be nothing. When you have finished, reply without a tool call.',
].join('\n');
const NEXT_REQUEST = 'The databases are back as they were at the start. The next request:';

// Vendors allow no dot in the name of a tool.
const wireName = (tool: OfficeTool): string => tool.name.replace('.', '__');

function startEpisode(
  initial: Office,
  requests: readonly WorkBenchCase[],
  tools: readonly OfficeTool[],
): Episode<WorkBenchOutcome> {
  const outcome: WorkBenchOutcome = [{ calls: [], finished: false }];
  let office = { ...initial };
  let steps = 0;
  return {
    request: {
      messages: [
        { role: 'system', content: INSTRUCTIONS },
        { role: 'user', content: requests[0]!.query },
      ],
      tools: tools.map((tool) => textTool(wireName(tool), tool.description, tool.required, tool.optional)),
    },
    async step({ toolCalls }) {
      const current = outcome.at(-1)!;
      const messages: Message[] = [];
      for (const toolCall of toolCalls) {
        const message = await answerCall(toolCall, () => {
          const call = { name: toolCall.name.replace('__', '.'), arguments: textArguments(toolCall.arguments) };
          const result = callTool(office, call, tools);
          current.calls.push(call);
          return result;
        });
        messages.push(message);
      }
      current.finished = toolCalls.length === 0;
      if (!current.finished && ++steps < STEPS_PER_REQUEST) return messages;

      const next = requests[outcome.length];
      if (!next) return undefined;
      outcome.push({ calls: [], finished: false });
      office = { ...initial };
      steps = 0;
      return [...messages, { role: 'user', content: `${NEXT_REQUEST}\n${next.query}` }];
    },
    outcome: () => outcome,
  };
}

// Tasks of one template are near copies, so a template is never split.
function casesOfSplit(cases: readonly WorkBenchCase[], split: 'test' | 'train' | 'held-out'): readonly WorkBenchCase[] {
  if (split === 'test') return cases;
  const templates = [...new Set(cases.map(({ template }) => template))];
  return cases.filter(
    ({ template }) => (templates.indexOf(template) % HOLD_OUT_EVERY === 0) === (split === 'held-out'),
  );
}

/** Deals the cases out in turn, so that each chain mixes domains. */
function chainsOf(cases: readonly WorkBenchCase[], length: number): { id: string; requests: WorkBenchCase[] }[] {
  const count = Math.ceil(cases.length / length);
  const chains = Map.groupBy(cases, (_, index) => index % count);
  return [...chains].map(([index, requests]) => ({ id: length === 1 ? requests[0]!.id : `chain-${index}`, requests }));
}

export async function loadWorkBench(source: TaskSource): Promise<Task<WorkBenchOutcome>> {
  const options = readOptions('workbench', optionShape, source);
  const data = await readWorkBench(source.folder);
  const chains = indexCases(source.folder, chainsOf(casesOfSplit(data.cases, options.split), options.chain));
  return {
    name: 'workbench',
    ids: chains.ids,
    settings: { ...options, layout: data.version },
    notes:
      options.chain > 1
        ? ['A chain is correct only when all of its requests are. This is not the official measure.']
        : [],
    maxSteps: STEPS_PER_REQUEST * options.chain,
    irreversibleTools: officeTools.filter((tool) => tool.writes).map(wireName),
    start(id) {
      const { requests } = chains.get(id);
      const domains = requests.flatMap((request) => request.domains);
      const isNeeded = (tool: OfficeTool): boolean =>
        tool === directoryTool || domains.includes(tool.name.split('.')[0]!);
      return startEpisode(data.office, requests, options.tools === 'all' ? officeTools : officeTools.filter(isNeeded));
    },
    score(id, outcome) {
      const labels = chains.get(id).requests.map(({ gold }, index) => {
        const { calls = [], finished = false } = outcome[index] ?? {};
        return scoreCalls(data, gold, { calls, brokeOff: !finished });
      });
      const share = (label: 'correct' | 'sideEffects'): number =>
        labels.filter((entry) => entry[label]).length / labels.length;
      const metrics = {
        sideEffects: share('sideEffects'),
        ...(options.chain > 1 && { requestAccuracy: share('correct') }),
      };
      return { correct: share('correct') === 1, metrics };
    },
  };
}
