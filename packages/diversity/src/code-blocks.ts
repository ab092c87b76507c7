const FENCE = '```';
const PROGRAM_LANGUAGE = /^(?!json|text|plaintext|markdown|xml|latex|math)[a-z]/i;

/** Whether a place lies in a fenced program. What a program prints or returns is not the reply's own answer. */
export function isInProgram(text: string, index: number): boolean {
  const pieces = text.slice(0, index).split(FENCE);
  return pieces.length % 2 === 0 && PROGRAM_LANGUAGE.test(pieces.at(-1)!);
}

export function holdsProgram(text: string): boolean {
  return text.split(FENCE).some((piece, index) => index % 2 === 1 && PROGRAM_LANGUAGE.test(piece));
}
