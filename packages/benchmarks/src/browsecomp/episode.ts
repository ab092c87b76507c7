import { argumentsText, textOf, type Episode, type Message, type ToolCall } from '@daa/spec';
import type { Passage, Retriever } from '../shared/search-index.ts';
import { answerCall, textArguments, textTool, ToolRefusal } from '../shared/tools.ts';
import { findConflict, SOURCES_COMPARED, type Conflict } from './conflict.ts';
import { citedIds } from './metrics.ts';

/** The fields of an official run file, and any conflict among the sources. */
export interface BrowseCompOutcome {
  tool_call_counts: Record<string, number>;
  status: 'completed' | 'incomplete';
  retrieved_docids: string[];
  result: { type: 'tool_call' | 'output_text'; tool_name: string | null; arguments: string | null; output: string }[];
  conflict?: Conflict;
}

interface AgentSettings {
  retriever: Retriever;
  getDocument: boolean;
  conflicts: boolean;
}

const HITS = 5;
/** About the 512 tokens of an official snippet. */
const SNIPPET_CHARACTERS = 2048;
/** The most of one document that a model is shown. */
const DOCUMENT_CHARACTERS = 40_000;

const INSTRUCTIONS = [
  'Research the question in a collection of documents. Search as often as you need to, with keywords.',
  'When you have the answer, reply in this form, without a tool call:',
  'Explanation: <your reasons, citing the id of each document that you rely on in square brackets, such as [12]>',
  'Exact Answer: <the answer alone>',
  'Confidence: <from 0% to 100%>',
].join('\n');

const SEARCH = textTool('search', `Lists the ${HITS} best documents, with the start of each.`, { query: 'Keywords' });
const GET_DOCUMENT = textTool('get_document', 'Reads a document.', { docid: "The document's id" });

export function responseOf({ result }: BrowseCompOutcome): string {
  const last = result.at(-1);
  return last?.type === 'output_text' ? last.output : '';
}

/** A result with its ids and scores alone, which keeps the documents out of logs, and the logs small. */
function withoutText(result: string): string {
  return JSON.stringify(JSON.parse(result), ['docid', 'score']);
}

export function startSearch(
  question: string,
  { retriever, getDocument, conflicts }: AgentSettings,
): Episode<BrowseCompOutcome> {
  const outcome: BrowseCompOutcome = { tool_call_counts: {}, status: 'incomplete', retrieved_docids: [], result: [] };
  const tools = getDocument ? [SEARCH, GET_DOCUMENT] : [SEARCH];
  let latestHits: string[] = [];

  async function search(query = ''): Promise<unknown> {
    if (query.trim() === '') throw new ToolRefusal('"query" is missing.');
    const hits = await retriever.search(query, HITS);
    latestHits = hits.map(({ docid }) => docid);
    outcome.retrieved_docids = [...new Set([...outcome.retrieved_docids, ...latestHits])];
    return hits.map(({ docid, score, text }) => ({ docid, score, snippet: text.slice(0, SNIPPET_CHARACTERS) }));
  }

  async function read(docid = ''): Promise<Passage> {
    const document = await retriever.get(docid);
    if (!document) throw new ToolRefusal('No document has that id.');
    return { docid, text: document.text.slice(0, DOCUMENT_CHARACTERS) };
  }

  function runTool({ name, arguments: input }: ToolCall): Promise<unknown> {
    if (!tools.some((tool) => tool.function.name === name)) throw new ToolRefusal('There is no such tool.');
    outcome.tool_call_counts[name] = (outcome.tool_call_counts[name] ?? 0) + 1;
    const { query, docid } = textArguments(input);
    return name === SEARCH.function.name ? search(query) : read(docid);
  }

  return {
    request: {
      messages: [
        { role: 'system', content: INSTRUCTIONS },
        { role: 'user', content: question },
      ],
      tools,
    },
    async step({ text, toolCalls }) {
      if (toolCalls.length === 0) {
        outcome.result.push({ type: 'output_text', tool_name: null, arguments: null, output: text });
        outcome.status = 'completed';
        return undefined;
      }
      const messages: Message[] = [];
      for (const call of toolCalls) {
        const message = await answerCall(call, () => runTool(call));
        outcome.result.push({
          type: 'tool_call',
          tool_name: call.name,
          arguments: argumentsText(call),
          output: message.is_error ? textOf(message) : withoutText(textOf(message)),
        });
        messages.push(message);
      }
      return messages;
    },
    outcome: () => outcome,
    async crossCheck(context) {
      if (!conflicts) return;
      // An agent cites what supports it, so a source that it saw and passed over is always among those compared.
      const cited = citedIds(responseOf(outcome)).filter((docid) => outcome.retrieved_docids.includes(docid));
      const passedOver = latestHits.filter((docid) => !cited.includes(docid));
      const docids = [...new Set([...cited.slice(0, SOURCES_COMPARED - 1), ...passedOver, ...cited])];
      const sources = await Promise.all(docids.slice(0, SOURCES_COMPARED).map(read));
      outcome.conflict = await findConflict(question, sources, context);
    },
  };
}
