import { InputError, type AutopilotControls, type Review, type ReviewVerdict } from '@daa/spec';
import { note, print } from '../../output.ts';
import type { StoreFlags } from '../status/define.ts';
import { withAutopilot } from '../status/open.ts';

const VERDICTS: Record<string, ReviewVerdict> = { '1': 'first', '2': 'second', e: 'equal' };
const SKIP = 's';
/** With Ctrl-C and Ctrl-D, which a terminal in raw mode hands on as keys. */
const QUIT = ['q', '\x03', '\x04'];
const QUESTION = 'Which is better? 1, 2, e if both are right or both are wrong, s to skip, q to quit';

export function review(id: string | undefined, verdict: ReviewVerdict | undefined, flags: StoreFlags): Promise<void> {
  return withAutopilot(flags, async (autopilot) => {
    if (id !== undefined) {
      if (!verdict) throw new InputError('Give a verdict after the id: first, second or equal.');
      if (!(await autopilot.review(id, verdict))) throw new InputError(`No review "${id}" is waiting.`);
      return print(flags, { id, verdict }, () => 'Graded.');
    }
    const reviews = await autopilot.reviews();
    if (flags.json || reviews.length === 0)
      return print(flags, { reviews }, () => 'No review is waiting. Disagreements are kept only with audit.keepText.');
    const graded = await askAbout(reviews, autopilot);
    print(flags, graded, () => `Graded ${graded} of ${reviews.length}.`);
  });
}

async function askAbout(reviews: readonly Review[], autopilot: AutopilotControls): Promise<number> {
  const keys = keysPressed();
  let graded = 0;
  try {
    for (const [index, { id, request, answers }] of reviews.entries()) {
      note(`\nReview ${index + 1} of ${reviews.length}`);
      note(
        [section('Request', request), section('Answer 1', answers[0]), section('Answer 2', answers[1]), QUESTION].join(
          '\n',
        ),
      );
      const key = await keys.next();
      if (key.done) break;
      if (key.value !== SKIP) graded += Number(await autopilot.review(id, VERDICTS[key.value]!));
    }
  } finally {
    await keys.return();
  }
  return graded;
}

// Indented, so that an answer cannot pass for a heading.
function section(heading: string, text: string): string {
  return `${heading}:\n${text.replace(/^/gm, '  | ')}\n`;
}

/** The keys that mean something, until one quits or the input ends. */
async function* keysPressed(): AsyncGenerator<string, void> {
  const { stdin } = process;
  if (stdin.isTTY) stdin.setRawMode(true);
  for await (const typed of stdin.setEncoding('utf8') as AsyncIterable<string>)
    for (const key of typed.toLowerCase()) {
      if (QUIT.includes(key)) return;
      if (key === SKIP || key in VERDICTS) yield key;
    }
}
