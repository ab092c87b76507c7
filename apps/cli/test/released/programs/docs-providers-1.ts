import { messageOf, type Message } from '@daa/providers';
import { anthropic } from '@daa/providers/anthropic';
import { openai } from '@daa/providers/openai';

const messages: Message[] = [{ role: 'user', content: 'Name a prime above 100.' }];
const first = await openai('gpt-6-luna').generate({ messages });
messages.push(messageOf(first), { role: 'user', content: 'Are you sure?' });

const second = await anthropic('claude-opus-5-5').generate(
  { messages },
  { onDelta: (delta) => delta.type === 'text' && process.stdout.write(delta.text) },
);
console.log(second.usage, second.costUsd);
