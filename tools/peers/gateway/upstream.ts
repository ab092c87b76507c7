// A Chat Completions server that answers at once and does as little as it can, so that the gateway is what is measured.
import { createServer } from 'node:http';

const WORDS =
  'Six groups of seven make forty-two, since each of the six groups adds seven more. The answer is 42.'.split(/(?= )/);
const head = { id: 'chatcmpl-1', created: 1, model: 'upstream' };
const usage = { prompt_tokens: 50, completion_tokens: WORDS.length, total_tokens: 50 + WORDS.length };

const whole = JSON.stringify({
  ...head,
  object: 'chat.completion',
  choices: [{ index: 0, message: { role: 'assistant', content: WORDS.join('') }, finish_reason: 'stop' }],
  usage,
});
const chunk = (fields: object): string =>
  `data: ${JSON.stringify({ ...head, object: 'chat.completion.chunk', ...fields })}\n\n`;
const events = [
  ...WORDS.map((content) => chunk({ choices: [{ index: 0, delta: { content }, finish_reason: null }] })),
  chunk({ choices: [{ index: 0, delta: {}, finish_reason: 'stop' }] }),
  chunk({ choices: [], usage }),
  'data: [DONE]\n\n',
].join('');

createServer({ keepAliveTimeout: 0 }, (request, response) => {
  let streamed = false;
  request.on(
    'data',
    (piece: Buffer) => (streamed ||= piece.includes('"stream":true') || piece.includes('"stream": true')),
  );
  request.on('end', () => {
    response.setHeader('content-type', streamed ? 'text/event-stream' : 'application/json');
    response.end(streamed ? events : whole);
  });
}).listen(Number(process.argv[2]), '127.0.0.1');
