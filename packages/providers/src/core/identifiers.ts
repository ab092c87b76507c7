import { hash } from 'node:crypto';

/** The tool-call ids that an API accepts. */
export type CallIdRule = RegExp;

export const SHORT_CALL_ID: CallIdRule = /^[a-zA-Z0-9]{9}$/;

/** For an API that many vendors serve: OpenAI's length with Anthropic's characters, or else Mistral's own form. */
export function callIdRuleFor(modelId: string): CallIdRule {
  return /stral|[mp]ixtral/i.test(modelId) ? SHORT_CALL_ID : /^[\w-]{1,40}$/;
}

/** Nine letters and digits pass every vendor's rule, Mistral's being the strictest. */
const REPLACEMENT_ID_LENGTH = 9;
/** Every vendor accepts a name of this form. */
const PORTABLE_TOOL_NAME = /^[a-zA-Z_][\w-]{0,63}$/;
const NAME_HASH_LENGTH = 8;
const NAME_STEM_LENGTH = 54;

/**
 * Gives each call in a conversation an id that is acceptable and unique. An id depends only on the calls before it,
 * so the prefix of a growing conversation stays the same, and stays cached.
 */
export function callIdMapper(rule: CallIdRule): (id: string) => string {
  const used = new Set<string>();
  return (id) => {
    let mapped = id;
    while (!rule.test(mapped) || used.has(mapped)) {
      const digest = hash('sha256', `${used.size} ${mapped}`, 'base64url');
      mapped = digest.replace(/[_-]/g, '').slice(0, REPLACEMENT_ID_LENGTH);
    }
    used.add(mapped);
    return mapped;
  };
}

export function portableToolName(name: string): string {
  if (PORTABLE_TOOL_NAME.test(name)) return name;
  const stem = name.replace(/[^\w-]/g, '_').replace(/^(?=[\d-])/, '_');
  return `${stem.slice(0, NAME_STEM_LENGTH)}_${hash('sha256', name).slice(0, NAME_HASH_LENGTH)}`;
}
