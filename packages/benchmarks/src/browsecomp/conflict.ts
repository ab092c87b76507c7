import { labelled, usageOf, type CrossCheckContext, type ModelRequest, type Reading } from '@daa/spec';
import type { Passage } from '../shared/search-index.ts';

export interface Conflict {
  /** Jensen-Shannon divergence, in nats, among the sources' answers. */
  divergence: number;
  /** The sources that gave an answer. */
  docids: string[];
  /** What the person answered, if anyone did. */
  ruling?: string;
}

/** The paper's threshold. Two sources against one give 0.64. */
const CONFLICT_DIVERGENCE = 0.6;
export const SOURCES_COMPARED = 3;

const INSTRUCTIONS = [
  'Answer the question from this one document, even where you believe that it is wrong.',
  'Reply with one line: "Answer: <a few words>", or "Answer: unknown" if the document does not say.',
].join('\n');

function sourceRequest(question: string, { text }: Passage): ModelRequest {
  return {
    messages: [
      { role: 'system', content: INSTRUCTIONS },
      { role: 'user', content: `<document>\n${text}\n</document>\n\n${question}` },
    ],
  };
}

/** Draws an answer from each source alone. Where they diverge, the question goes to a person. */
export async function findConflict(
  question: string,
  sources: readonly Passage[],
  context: CrossCheckContext,
): Promise<Conflict | undefined> {
  if (sources.length < 2) return undefined;
  const claims: { docid: string; answer: string; reading: Reading }[] = [];
  for (const source of sources) {
    const { text } = await context.ask(sourceRequest(question, source));
    const answer = labelled(text, 'answer') ?? text.trim();
    // A source that is silent contradicts nothing.
    if (answer === '' || /^\W*unknown\b/i.test(answer)) continue;
    const reply = { text: `Answer: ${answer}`, toolCalls: [] };
    claims.push({
      docid: source.docid,
      answer,
      reading: await (context.diversity.readAsync?.(reply) ?? context.diversity.read(reply)),
    });
  }
  const divergence = context.diversity.divergence(claims.map(({ reading }) => reading));
  if (divergence <= CONFLICT_DIVERGENCE) return undefined;

  const ruling = await context.escalate({
    reason: 'sources-conflict',
    request: { messages: [{ role: 'user', content: question }] },
    attempts: claims.map(({ docid, answer }) => ({
      text: `${answer} [${docid}]`,
      toolCalls: [],
      finishReason: 'stop',
      usage: usageOf(),
      costUsd: undefined,
    })),
  });
  return { divergence, docids: claims.map(({ docid }) => docid), ...(ruling !== undefined && { ruling }) };
}
