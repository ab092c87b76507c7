// What vendors charge beyond a model's rates. Where prices differ by model, these are the highest that were listed.
import { nativePartsOf, type NativePart } from './conversation.ts';
import type { ModelRequest } from './model.ts';

type Fields = Record<string, unknown>;

const TIER_FACTORS: Record<string, number> = { flex: 0.5, priority: 2.5, fast: 2.5 };
const PLAIN_TIER = /^(auto|default|standard(_only)?|on_demand|scale|unspecified)$/i;
const FAST_MODE_FACTOR = 6;
const REGION_FACTOR = 1.1;

/** USD for one use of a tool that the vendor runs, by the tool's type. */
const TOOL_FEES: [RegExp, number][] = [
  [/file_?search/i, 0.0025],
  [/web_search_preview|maps|searchRetrieval/i, 0.035],
  [/google_?search/i, 0.014],
  [/web_search|x_search/, 0.01],
  [/code_(interpreter|execution)/, 0.03],
  [/image_generation/, 0.25],
];
/** What is held for a tool that the vendor runs, where the request does not limit its uses. */
const USES_HELD = 5;
const TOKENS_PER_USE = 8000;
/** For a file that is given by its address, and the most that any one file is guessed to be. */
const LONG_FILE_TOKENS = 100_000;
/** A PDF page takes about 2,500 tokens, and commonly some 50 kB. */
const FILE_BYTES_PER_TOKEN = 25;
const PAGE_TOKENS = 2500;
const MOST_TOKENS_PER_FILE_BYTE = 1;

/** How many times the usual rates a call costs with these request fields. */
export function rateFactorOf({ service_tier, serviceTier, speed, inference_geo: region }: Fields): number {
  const tier = service_tier ?? serviceTier;
  const tierFactor = typeof tier !== 'string' || PLAIN_TIER.test(tier) ? 1 : TIER_FACTORS[tier.toLowerCase()];
  const isRegional = typeof region === 'string' && region !== 'global' && region !== 'not_available';
  return (speed === 'fast' ? FAST_MODE_FACTOR : (tierFactor ?? FAST_MODE_FACTOR)) * (isRegional ? REGION_FACTOR : 1);
}

export function toolFeeUsd(type: string): number {
  return TOOL_FEES.find(([types]) => types.test(type))?.[1] ?? 0;
}

/** The characters of a block's encoded file, Infinity for a file that is elsewhere, and 0 for any other block. */
function fileLength(value: unknown, key = ''): number {
  if (typeof value === 'string') {
    if (/^(file_?)?data$/.test(key)) return value.length;
    return /^(file_?)?(url|uri)$|^file_id$/i.test(key) ? Infinity : 0;
  }
  if (typeof value !== 'object' || value === null) return 0;
  return Object.entries(value).reduce((sum, [name, inner]) => sum + fileLength(inner, name), 0);
}

export function estimateNativeTokens({ block, isOptional }: NativePart): number {
  if (isOptional) return 0;
  const length = fileLength(block);
  if (length === 0) return Math.ceil(JSON.stringify(block).length / 4);
  return PAGE_TOKENS + (length === Infinity ? 0 : Math.min(LONG_FILE_TOKENS, Math.ceil(length / FILE_BYTES_PER_TOKEN)));
}

export interface WorstExtras {
  /** Multiplies every rate. */
  rateFactor: number;
  /** How many answers are written, each up to the output limit. */
  choices: number;
  /** Input that the request's text does not show: files, and what the vendor's tools find. */
  promptTokens: number;
  feesUsd: number;
}

/** What a budget must hold for a request, beyond its text and one answer at the model's rates. */
export function worstExtrasOf({ messages, vendorFields = {} }: ModelRequest): WorstExtras {
  const extras = { rateFactor: 1, choices: 1, promptTokens: 0, feesUsd: 0 };
  for (const { block } of nativePartsOf(messages)) {
    const length = fileLength(block);
    extras.promptTokens += length === Infinity ? LONG_FILE_TOKENS : length * MOST_TOKENS_PER_FILE_BYTE;
  }
  for (const fields of Object.values(vendorFields)) {
    const counts = [fields.n, fields.best_of, (fields.generationConfig as Fields | undefined)?.candidateCount];
    extras.choices = Math.max(extras.choices, ...counts.map((count) => Number(count) || 1));
    extras.rateFactor = Math.max(extras.rateFactor, rateFactorOf(fields));
    const tools = [fields.tools ?? [], fields.web_search_options ? { type: 'web_search' } : []].flat() as Fields[];
    for (const tool of tools) {
      const feeUsd = toolFeeUsd(typeof tool.type === 'string' ? tool.type : Object.keys(tool).join());
      const uses = feeUsd > 0 ? Math.max(1, Number(tool.max_uses ?? fields.max_tool_calls) || USES_HELD) : 0;
      extras.feesUsd += uses * feeUsd;
      extras.promptTokens += uses * TOKENS_PER_USE;
    }
  }
  return extras;
}

/** Limits a vendor's paid tools to the uses that a budget holds for, where the request does not and the API can. */
export function withToolUsesLimited(request: ModelRequest): ModelRequest {
  if (!request.vendorFields) return request;
  const vendorFields = { ...request.vendorFields };
  const { anthropic, 'openai-responses': responses } = vendorFields;
  const toolsOf = (fields: Fields | undefined): Fields[] => [fields?.tools ?? []].flat() as Fields[];
  const isSearch = ({ type }: Fields): boolean => String(type).startsWith('web_search');
  if (toolsOf(anthropic).some(isSearch)) {
    const limited = (tool: Fields): Fields =>
      isSearch(tool) ? { ...tool, max_uses: tool.max_uses ?? USES_HELD } : tool;
    vendorFields.anthropic = { ...anthropic, tools: toolsOf(anthropic).map(limited) };
  }
  if (toolsOf(responses).some(({ type }) => toolFeeUsd(String(type)) > 0))
    vendorFields['openai-responses'] = { ...responses, max_tool_calls: responses!.max_tool_calls ?? USES_HELD };
  return { ...request, vendorFields };
}
