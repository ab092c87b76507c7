import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { parseJson } from '@daa/io';
import { Fault } from './fault.ts';
import type { Claim } from './intake.ts';
import { JsonScan } from './json-scan.ts';

const JSON_TYPE = /^application\/json\s*(;|$)/i;
/** A parsed value takes about as much memory as this much text. */
const BYTES_PER_VALUE = 48;
/** A sender that stalls must not keep its claim on the bytes in flight. */
const STALL_MS = 30_000;
const utf8 = new TextDecoder('utf-8', { fatal: true });

export async function readJsonBody(incoming: IncomingMessage, maxBytes: number, claim: Claim): Promise<unknown> {
  // A web page can post a form or plain text to any address without asking, but not JSON.
  if (!JSON_TYPE.test(incoming.headers['content-type'] ?? ''))
    throw new Fault(415, 'unsupported_media_type', 'Content-Type must be application/json.');
  if ((incoming.headers['content-encoding'] ?? 'identity') !== 'identity')
    throw new Fault(415, 'unsupported_media_type', 'Content-Encoding is not supported. Send the body uncompressed.');
  const chunks = await readChunks(incoming, maxBytes, claim);
  await claim.turn();
  return parseJson(decode(chunks.splice(0)), 'request');
}

function readChunks(incoming: IncomingMessage, maxBytes: number, claim: Claim): Promise<Buffer[]> {
  let claimed = 0;
  const makeRoom = (bytes: number): void => {
    if (bytes > maxBytes)
      throw new Fault(413, 'request_too_large', `The request is over the limit of ${maxBytes} bytes.`);
    if (bytes > claimed) claim.add(bytes - claimed);
    claimed = Math.max(claimed, bytes);
  };
  makeRoom(Number(incoming.headers['content-length'] ?? 0));
  return new Promise((resolve, reject) => {
    const [chunks, scan] = [[] as Buffer[], new JsonScan()];
    let length = 0;
    const stall = setTimeout(() => fail(new Fault(408, 'request_timeout', 'The request stopped arriving.')), STALL_MS);
    const fail = (fault: Fault): void => {
      clearTimeout(stall);
      incoming.off('data', collect);
      chunks.length = 0;
      reject(fault);
    };
    const collect = (chunk: Buffer): void => {
      try {
        makeRoom((length += chunk.length));
        claim.add(scan.add(chunk) * BYTES_PER_VALUE);
        chunks.push(chunk);
        stall.refresh();
      } catch (fault) {
        fail(fault as Fault);
      }
    };
    incoming.on('data', collect);
    incoming.on('error', () => fail(new Fault(400, 'incomplete_request', 'The request was cut short.')));
    incoming.on('end', () => {
      clearTimeout(stall);
      resolve(chunks);
    });
  });
}

function decode(chunks: Buffer[]): string {
  try {
    return utf8.decode(chunks.length === 1 ? chunks[0] : Buffer.concat(chunks));
  } catch {
    throw new Fault(400, 'invalid_request', 'The request is not UTF-8 text.');
  }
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
