import type { OutgoingHttpHeaders, ServerResponse } from 'node:http';

/** Sends a server-sent event. An object with a `type` goes out under that name. */
export type Send = (data: string | { type?: string; [field: string]: unknown }) => void;

/**
 * A stream whose head is held back until there is something to send, so that an early failure still gets its HTTP
 * status, and the head can name the chosen model.
 */
export class EventStream {
  readonly headers: OutgoingHttpHeaders = {
    'content-type': 'text/event-stream; charset=utf-8',
    'cache-control': 'no-cache',
    'x-accel-buffering': 'no',
  };
  keepAliveText = ': keep-alive\n\n';
  readonly #outgoing: ServerResponse;
  readonly #keepAlive: NodeJS.Timeout;
  #pending = '';

  constructor(outgoing: ServerResponse, keepAliveMs: number) {
    this.#outgoing = outgoing;
    this.#keepAlive = setInterval(() => this.write(this.keepAliveText), keepAliveMs);
  }

  readonly send: Send = (data) => {
    if (typeof data === 'string') return this.write(`data: ${data}\n\n`);
    this.write(`${data.type ? `event: ${data.type}\n` : ''}data: ${JSON.stringify(data)}\n\n`);
  };

  close(): void {
    clearInterval(this.#keepAlive);
    if (this.#outgoing.headersSent && !this.#outgoing.writableEnded) this.#outgoing.end(this.#pending);
  }

  write(text: string): void {
    if (!this.#outgoing.headersSent) this.#outgoing.writeHead(200, this.headers);
    // Events that arrived together leave in one write.
    if (this.#pending === '') process.nextTick(() => this.#flush());
    this.#pending += text;
  }

  #flush(): void {
    if (!this.#outgoing.writableEnded) this.#outgoing.write(this.#pending);
    this.#pending = '';
  }
}
