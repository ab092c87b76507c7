import { createRandom, textOf, type Message, type ModelRequest, type Reply, type Tool } from '@daa/spec';

export const PREMIUM = 'claude-big';
export const CHEAP = ['claude-small', 'claude-tiny'];
export const PRICES = {
  premium: { input: 4, cachedInput: 0.2, cacheWrite: 5, output: 20 },
  cheap: { input: 0.1, cachedInput: 0.01, cacheWrite: 0.125, output: 0.5 },
};
export const TOOL_SETTINGS = { Read: { readOnly: true }, Bash: { ignore: ['description'] } };
export const STEPS = 16;

type Kind = 'Bash' | 'Read' | 'Edit' | 'prose';
const CALLS: Kind[] = [...Array<Kind>(7).fill('Bash'), ...Array<Kind>(5).fill('Read'), ...Array<Kind>(3).fill('Edit')];
const PREFIX_TOKENS = 30_000;
const OWN_WORDING = 0.3;
const WORDS = 'parser cache router index build token stream config worker socket layout schema'.split(' ');

const tool = (name: string, ...fields: string[]): Tool => ({
  type: 'function',
  function: {
    name,
    parameters: { type: 'object', properties: Object.fromEntries(fields.map((field) => [field, { type: 'string' }])) },
  },
});
const TOOLS = [
  tool('Bash', 'command', 'description'),
  tool('Read', 'file_path'),
  tool('Edit', 'file_path', 'new_string'),
];

function filler(tokens: number, seed: number): string {
  const random = createRandom(seed);
  let text = '';
  while (text.length < 4 * tokens) text += `${WORDS[random.integer(WORDS.length)]} `;
  return text;
}

const SYSTEM: Message = { role: 'system', content: `You are a coding agent. ${filler(PREFIX_TOKENS, 0)}` };

function kindOf(run: number, step: number): Kind {
  return createRandom(run).shuffle([...CALLS])[step] ?? 'prose';
}

export function openingOf(run: number): ModelRequest {
  return { messages: [SYSTEM, { role: 'user', content: `Task ${run}: mend the ${filler(30, run)}` }], tools: TOOLS };
}

export function resultOf(run: number, step: number): string {
  return filler(kindOf(run, step) === 'Read' ? 2000 : 500, run * STEPS + step);
}

/** The run and step that a request belongs to. */
export function placeOf({ messages }: ModelRequest): [run: number, step: number] {
  const run = Number(/^Task (\d+)/.exec(textOf(messages.find(({ role }) => role === 'user')!))![1]);
  return [run, messages.filter(({ role }) => role === 'assistant').length];
}

function targetOf(run: number, step: number): string {
  return `src/${WORDS[(run + step) % WORDS.length]}_${run}_${step}.ts`;
}

/** What a model writes, and how many tokens that takes. A wrong answer names another file. */
export function replyOf(model: string, run: number, step: number): Reply & { outputTokens: number } {
  const place = [PREMIUM, ...CHEAP].indexOf(model);
  const random = createRandom((run * STEPS + step) * 8 + place);
  const kind = kindOf(run, step);
  const errs = place > 0 && random.next() < (kind === 'Edit' ? 0.15 : 0.05);
  const isOwn = random.next() < OWN_WORDING;
  const file = errs ? `lib/other_${random.integer(1e6)}.ts` : targetOf(run, step);
  const words = (tokens: number): string => filler(tokens, random.integer(2 ** 31));
  if (kind === 'prose') return { text: `I changed ${file} as asked. ${words(140)}`, toolCalls: [], outputTokens: 150 };
  const inputs = {
    Read: { file_path: file },
    Bash: {
      command: `npm test ${file}${isOwn ? ` ${['--silent', '2>&1', '| tail'][place]}` : ''}`,
      description: words(8),
    },
    Edit: { file_path: file, new_string: `${filler(300, run + step)}${isOwn ? `// ${model} ${words(10)}` : ''}` },
  };
  return { text: '', toolCalls: [{ name: kind, arguments: inputs[kind] }], outputTokens: kind === 'Edit' ? 450 : 150 };
}

export function isRight({ text, toolCalls }: Reply, request: ModelRequest): boolean {
  return JSON.stringify([text, toolCalls]).includes(targetOf(...placeOf(request)));
}

export function latencyMsOf(model: string, outputTokens: number): number {
  return model === PREMIUM ? 1500 + (1000 * outputTokens) / 60 : 600 + (1000 * outputTokens) / 150;
}
