import type { ModelRequest } from '@daa/spec';
import { DOCUMENT } from '../core/documents.ts';
import type { Json } from '../core/json.ts';
import { present, unlessEmpty } from './fields.ts';

/**
 * The request as a model of another API can take it. Its PDFs may be translated. It may also go without the search of
 * OpenAI's cache, which Codex offers in every request unasked.
 */
export function portable(request: ModelRequest): ModelRequest {
  const { source, vendorFields } = request;
  if (!source?.requires) return request;
  const { tools, tool_choice: choice } = vendorFields?.['openai-responses'] ?? {};
  const searches = ((tools ?? []) as Json[]).filter(({ type }) => type === 'web_search');
  const isUnasked = !choice && searches.every((tool) => tool.external_web_access === false);
  const requires = source.requires.filter(
    (name) => name !== DOCUMENT && !(name === 'web_search' && searches.length > 0 && isUnasked),
  );
  return { ...request, source: present({ ...source, requires: unlessEmpty(requires) }) };
}
