const FENCE = '```';
const FENCED = /^```[\w+-]{0,20}\n(.*)\n```$/s;
const THINKING = /^\s*<(think|thinking)>.*?<\/\1>/s;

/** A reply's text without the model's opening thoughts. */
export function spokenText(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(THINKING, '').trim();
}

/** The inside of a text that is one fenced block. */
export function unfenced(text: string): string | undefined {
  const inner = FENCED.exec(text)?.[1];
  return inner?.includes(FENCE) ? undefined : inner;
}

/** The programs that a text holds in fences. */
export function programsIn(text: string): string[] {
  const blocks = text.split(FENCE).filter((_, index) => index % 2 === 1);
  return blocks
    .filter((block) => /^(?!json|text|plaintext|markdown|xml|latex|math)[a-z]/i.test(block))
    .map((block) => block.slice(block.indexOf('\n') + 1));
}

/** The two ends of a long text, which bounds the time spent on it. */
export function endsOf(text: string, length: number): string {
  return text.length <= 2 * length ? text : `${text.slice(0, length)}\n${text.slice(-length)}`;
}

/** In lower case. Scripts without spaces give a word for each character. */
export function wordsIn(text: string): string[] {
  return text.toLowerCase().match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[\p{L}\p{M}\p{N}]+/gu) ?? [];
}

export function isShort(text: string, maxWords: number): boolean {
  const MAX_WORD_LENGTH = 15;
  return text.length <= maxWords * MAX_WORD_LENGTH && (text.match(/\S+/g)?.length ?? 0) <= maxWords;
}
