import type { Tool } from './conversation.ts';

/** What is known of a tool, for comparing calls to it. */
export interface ToolSettings {
  /** It changes nothing, so the order of calls to it does not matter. */
  readOnly?: boolean;
  /** Arguments that are not compared, such as a description for the user. A dot reaches a nested one. */
  ignore?: readonly string[];
}

/** Settings by a tool's name, or by a pattern in which `*` matches any text. */
export type ToolSettingsByName = Readonly<Record<string, ToolSettings>>;

/** What ends a namespace, as in `mcp__db__delete_row`, `functions.delete_row` and `db/delete_row`. */
const NAMESPACE_END = '__|[.:/]';

function patternOf(pattern: string, namespaceEnd: string): RegExp {
  const literals = pattern.split('*').map((literal) => literal.replace(/[^\w]/g, '\\$&'));
  return new RegExp(`(?:^|${namespaceEnd})${literals.join('.*')}$`, 's');
}

/**
 * Tests a tool's name against names and `*` patterns, in any namespace. It is for guards, where a miss is worse than
 * a needless match, so it also takes opencode's `db_delete_row` for `delete_row`.
 */
export function toolMatcher(patterns: readonly string[] = []): (name: string) => boolean {
  const expressions = patterns.map((pattern) => patternOf(pattern, `_|${NAMESPACE_END}`));
  return (name) => expressions.some((expression) => expression.test(name));
}

/**
 * Finds a tool's settings among those that match its name. The name itself wins over a pattern, a later pattern over
 * an earlier one, and any of them over MCP's `readOnlyHint` on the request's tool.
 */
export function toolSettingsResolver(
  settings: ToolSettingsByName = {},
): (name: string, tools?: readonly Tool[]) => Required<ToolSettings> {
  // Settings loosen a comparison, so `read` must not match `mark_read`.
  const entries = Object.entries(settings).map(([pattern, entry]) => ({
    pattern,
    expression: patternOf(pattern, NAMESPACE_END),
    entry,
  }));
  return (name, tools = []) => {
    const rank = (pattern: string): number => Number(!pattern.includes('*')) + Number(pattern === name);
    const matches = entries
      .filter(({ expression }) => expression.test(name))
      .sort((first, second) => rank(first.pattern) - rank(second.pattern))
      .map(({ entry }) => entry);
    const hint = tools.find((tool) => tool.function.name === name)?.annotations?.readOnlyHint === true;
    return {
      readOnly: matches.findLast(({ readOnly }) => readOnly !== undefined)?.readOnly ?? hint,
      ignore: matches.findLast(({ ignore }) => ignore !== undefined)?.ignore ?? [],
    };
  };
}
