import { createHash } from 'node:crypto';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runCommand } from '@daa/io';
import { InputError, type Verifier } from '@daa/spec';

export interface CommandVerifierOptions {
  /** By default, 30 seconds. A command that takes longer is ended, and the answer fails. */
  timeoutMs?: number;
  cwd?: string;
}

const DEFAULT_TIMEOUT_MS = 30_000;
const FINGERPRINT_LENGTH = 8;

/**
 * Runs a shell command with the answer's text on standard input, and the request as JSON in the file that
 * `DAA_REQUEST_FILE` names. Exit code 0 passes the answer. Otherwise the end of its output says what is wrong.
 */
export function commandVerifier(
  command: string,
  { timeoutMs = DEFAULT_TIMEOUT_MS, cwd }: CommandVerifierOptions = {},
): Verifier {
  if (typeof command !== 'string' || command.trim() === '') throw new InputError('commandVerifier: expected a command');
  return {
    // Policies pin the name, and a command's text may hold a secret.
    name: `command-${createHash('sha256').update(command).digest('hex').slice(0, FINGERPRINT_LENGTH)}`,
    applies: (answer) => answer.toolCalls.length === 0,
    async verify({ answer, request, signal }) {
      const folder = await mkdtemp(join(tmpdir(), 'daa-check-'));
      try {
        const requestFile = join(folder, 'request.json');
        await writeFile(requestFile, JSON.stringify({ messages: request.messages, tools: request.tools }));
        const env = { DAA_REQUEST_FILE: requestFile };
        const { exitCode, output, timedOut } = await runCommand(command, answer.text, { cwd, env, timeoutMs, signal });
        if (timedOut) return { error: 1, critique: `The check did not finish in ${timeoutMs} ms.` };
        return exitCode === 0 ? { error: 0 } : { error: 1, critique: output.trim() || 'The check failed.' };
      } finally {
        await rm(folder, { recursive: true, force: true });
      }
    },
  };
}
