import { scriptedModel, startGateway } from '@daa/gateway';

const gateway = await startGateway({
  premium: scriptedModel('big', '42', { price: { input: 10, output: 40 } }),
  economy: [scriptedModel('small', '42'), scriptedModel('tiny', '42')],
  port: 0,
});

const response = await fetch(`${gateway.url}/v1/chat/completions`, {
  method: 'POST',
  headers: { 'content-type': 'application/json' },
  body: JSON.stringify({ model: 'daa', messages: [{ role: 'user', content: 'What is six times seven?' }] }),
});
console.log(response.headers.get('x-daa-model'), response.headers.get('x-daa-saved-usd'), await response.json());

await gateway.close();
