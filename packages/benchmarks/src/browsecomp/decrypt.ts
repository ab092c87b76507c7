import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '@daa/io';
import { InputError } from '@daa/spec';

const KEY_SCRIPT = join('scripts_build_index', 'decrypt_dataset.py');

/** The authors publish the key, a canary sentence, in their script. It is read as text, and never run. */
export async function readCanary(folder: string): Promise<string> {
  const path = join(folder, KEY_SCRIPT);
  const script = existsSync(path) ? await readText(path) : '';
  const literals = /CANARY\s*=\s*\(?((?:\s*"[^"\n]*")+)/.exec(script)?.[1];
  if (!literals)
    throw new InputError(
      `${path}: no canary sentence found; copy the script from the repository, or set the option "canary"`,
    );
  return [...literals.matchAll(/"([^"]*)"/g)].map(([, part]) => part).join('');
}

/** Base64 of UTF-8, XOR the repeated SHA-256 digest of the canary. */
export function decrypt(ciphertext: string, canary: string, place: string): string {
  const key = createHash('sha256').update(canary).digest();
  const bytes = Buffer.from(ciphertext, 'base64').map((byte, index) => byte ^ key[index % key.length]!);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch (cause) {
    throw new InputError(`${place}: does not decrypt; check the canary, or set the option "encrypted" to "no"`, {
      cause,
    });
  }
}
