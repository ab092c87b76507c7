import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { writeJsonLines } from '@daa/io';
import type { Message } from '@daa/spec';
import { simulateRecording } from '../../apps/cli/src/commands/demo/simulate.ts';

export { simulateRecording };

const scratch = mkdtempSync(join(tmpdir(), 'daa-speed-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));
let files = 0;

export function scratchPath(name: string): string {
  return join(scratch, `${files++}-${name}`);
}

export async function recordingFile(questions: number): Promise<string> {
  const path = scratchPath('recording.jsonl.gz');
  await writeJsonLines(path, simulateRecording(questions, 7));
  return path;
}

export function prose(tokens: number, topic = 0): string {
  const sentence = (index: number): string => `Shipment ${topic}-${index} left depot ${index % 7} and was signed for. `;
  return Array.from({ length: Math.ceil(tokens / 12) }, (_, index) => sentence(index)).join('');
}

let questions = 0;

/** Returns a function that gives the same history each time, ending in a question that was never asked before. */
export function conversationOf(tokens: number): () => Message[] {
  const history = Array.from({ length: 20 }, (_, turn): Message => ({
    role: turn % 2 ? 'assistant' : 'user',
    content: prose(tokens / 20, turn),
  }));
  return () => [
    ...history,
    { role: 'user', content: `A depot holds ${questions++} crates and receives 7 more. How many has it now?` },
  ];
}
