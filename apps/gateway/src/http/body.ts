import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { parseJson } from '@daa/io';
import { Fault } from './fault.ts';

const MAX_NESTING = 128;
/** Checking a request takes time and memory for each value, however short. */
const MAX_VALUES = 500_000;
const JSON_TYPE = /^application\/json\s*(;|$)/i;
const utf8 = new TextDecoder('utf-8', { fatal: true });

export async function readJsonBody(incoming: IncomingMessage, maxBytes: number): Promise<unknown> {
  // A web page can post a form or plain text to any address without asking, but not JSON.
  if (!JSON_TYPE.test(incoming.headers['content-type'] ?? ''))
    throw new Fault(415, 'unsupported_media_type', 'Content-Type must be application/json.');
  if ((incoming.headers['content-encoding'] ?? 'identity') !== 'identity')
    throw new Fault(415, 'unsupported_media_type', 'Content-Encoding is not supported. Send the body uncompressed.');
  const body = parseJson(decode(await readBytes(incoming, maxBytes)), 'request');
  countValues(body, 0);
  return body;
}

function readBytes(incoming: IncomingMessage, maxBytes: number): Promise<Buffer> {
  const tooLarge = (): Fault =>
    new Fault(413, 'request_too_large', `The request is over the limit of ${maxBytes} bytes.`);
  if (Number(incoming.headers['content-length']) > maxBytes) throw tooLarge();
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let length = 0;
    incoming.on('data', function collect(chunk: Buffer) {
      chunks.push(chunk);
      length += chunk.length;
      if (length <= maxBytes) return;
      incoming.off('data', collect);
      chunks.length = 0;
      reject(tooLarge());
    });
    incoming.on('end', () => resolve(Buffer.concat(chunks.splice(0))));
    incoming.on('error', () => reject(new Fault(400, 'incomplete_request', 'The request was cut short.')));
  });
}

function decode(bytes: Buffer): string {
  try {
    return utf8.decode(bytes);
  } catch {
    throw new Fault(400, 'invalid_request', 'The request is not UTF-8 text.');
  }
}

/** Throws past the limits of nesting and of values. */
function countValues(value: unknown, depth: number): number {
  if (typeof value !== 'object' || value === null) return 1;
  if (depth === MAX_NESTING)
    throw new Fault(400, 'nested_too_deeply', `The request is nested more than ${MAX_NESTING} levels deep.`);
  let count = 1;
  for (const inner of Array.isArray(value) ? value : Object.values(value)) {
    count += countValues(inner, depth + 1);
    if (count > MAX_VALUES)
      throw new Fault(413, 'request_too_large', `The request holds more than ${MAX_VALUES} JSON values.`);
  }
  return count;
}

export function sendJson(outgoing: ServerResponse, status: number, body: object, headers?: OutgoingHttpHeaders): void {
  const text = JSON.stringify(body);
  outgoing.writeHead(status, {
    'content-type': 'application/json',
    'content-length': Buffer.byteLength(text),
    ...headers,
  });
  outgoing.end(text);
}
