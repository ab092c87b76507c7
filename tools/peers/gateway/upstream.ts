// Answers Chat Completions and Messages at once, and does as little as it can, so that the gateway is what is measured.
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

const message = { id: 'msg_1', type: 'message', role: 'assistant', model: 'upstream', stop_sequence: null };
const counts = { input_tokens: 50, output_tokens: WORDS.length };
const text = { type: 'text', text: WORDS.join('') };
const claude = {
  whole: JSON.stringify({ ...message, content: [text], stop_reason: 'end_turn', usage: counts }),
  events: [
    { type: 'message_start', message: { ...message, content: [], stop_reason: null, usage: counts } },
    { type: 'content_block_start', index: 0, content_block: { ...text, text: '' } },
    ...WORDS.map((word) => ({ type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text: word } })),
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: 'end_turn', stop_sequence: null }, usage: counts },
    { type: 'message_stop' },
  ]
    .map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`)
    .join(''),
};

createServer({ keepAliveTimeout: 0 }, (request, response) => {
  let streamed = false;
  request.on(
    'data',
    (piece: Buffer) => (streamed ||= piece.includes('"stream":true') || piece.includes('"stream": true')),
  );
  request.on('end', () => {
    response.setHeader('content-type', streamed ? 'text/event-stream' : 'application/json');
    const replies = request.url?.includes('/messages') ? claude : { whole, events };
    response.end(streamed ? replies.events : replies.whole);
  });
}).listen(Number(process.argv[2]), '127.0.0.1');
