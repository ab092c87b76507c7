// Each vendor reads PDFs, in a block of its own shape.
import type { Api, NativePart } from '@daa/spec';
import { isRecord, type Json } from './json.ts';

/** How a request's `source.requires` names a PDF. */
export const DOCUMENT = 'PDF';
const PDF = 'application/pdf';
const DATA_URL = `data:${PDF};base64,`;

interface Pdf {
  base64: string;
  filename?: string;
}

/** The PDF that a block holds, unless the block asks for something that only its own vendor does. */
export function documentOf({ api, block }: NativePart): Pdf | undefined {
  const inner = (name: string): Json => (isRecord(block[name]) ? block[name] : {});
  if (api === 'anthropic') {
    const { media_type: type, data } = inner('source');
    const isPlain = type === PDF && !inner('citations').enabled && !block.context;
    return isPlain && typeof data === 'string' ? { base64: data } : undefined;
  }
  if (api === 'google') {
    const { mimeType, data } = inner('inlineData');
    return mimeType === PDF && typeof data === 'string' ? { base64: data } : undefined;
  }
  const { file_data: url, filename } = api === 'openai-chat' ? inner('file') : block;
  if (typeof url !== 'string' || !url.startsWith(DATA_URL)) return undefined;
  return { base64: url.slice(DATA_URL.length), filename: typeof filename === 'string' ? filename : undefined };
}

export function documentBlock(api: Api, { base64: data, filename = 'document.pdf' }: Pdf): Json {
  switch (api) {
    case 'anthropic':
      return { type: 'document', source: { type: 'base64', media_type: PDF, data } };
    case 'google':
      return { inlineData: { mimeType: PDF, data } };
    case 'openai-chat':
      return { type: 'file', file: { filename, file_data: DATA_URL + data } };
    case 'openai-responses':
      return { type: 'input_file', filename, file_data: DATA_URL + data };
    case 'ai-sdk':
      return { type: 'file', mediaType: PDF, filename, data: { type: 'data', data } };
  }
}
