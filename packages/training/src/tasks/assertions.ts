import { asText, Fields, keyOf } from '../rows/fields.ts';
import { Template } from './template.ts';

/** The families of promptfoo's assertions. In a table, text that starts with none of them is to be matched exactly. */
const ASSERTION =
  /^(not-)?(equals|i?contains(-\w+)?|is-[\w-]+|regex|starts-with|similar|llm-rubric|grade|g-eval|javascript|fn|eval|python|ruby|file|webhook|factuality|model-graded-[\w-]+|answer-relevance|context-\w+|classifier|moderation|levenshtein|rouge-n|bleu|gleu|meteor|perplexity(-score)?|latency|cost|finish-reason|word-count)(\([\d.]+\))?(?=:|$)/;
const NEEDS_NO_VALUE = /^(not-)?(is|contains)-/;

/** promptfoo's assertions in a row: its `assert` list, or its `__expected` columns. */
export function assertionsIn(row: Fields): unknown[] {
  const columns = Object.keys(row.source).filter((name) => /^__expected\d*$/.test(keyOf(name)));
  const written = columns
    .flatMap((name) => row.text(name) ?? [])
    .map((text) => {
      const [type = ''] = ASSERTION.exec(text) ?? [];
      const isPlain = type === '' || (type === text && !NEEDS_NO_VALUE.test(type));
      return isPlain ? { type: 'equals', value: text } : { type, value: text.slice(type.length + 1).trim() };
    });
  return [...row.list('assert'), ...written];
}

/** An `equals` gives the expected answer. The other kinds are named, since they are not applied. */
export function expectationOf(
  assertions: readonly unknown[],
  variables: Fields,
): { expected: unknown; others: string[] } {
  const given = assertions.map((assertion) => new Fields(assertion));
  const equals = given.find(
    (assertion) => assertion.text('type') === 'equals' && !asText(assertion.get('value')).startsWith('file://'),
  );
  const value = equals?.get('value');
  return {
    expected: typeof value === 'string' ? new Template(variables).fillKnown(value) : value,
    others: given
      .filter((assertion) => assertion !== equals)
      .map((assertion) => `the assertion ${assertion.text('type')}`),
  };
}
