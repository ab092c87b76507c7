import { describe, expect, it } from 'vitest';
import { toolMatcher, toolSettingsResolver } from '../src/index.ts';

describe('toolMatcher', () => {
  it.each([
    ['delete_row', 'delete_row', true],
    ['delete_row', 'mcp__db__delete_row', true],
    ['delete_row', 'functions.delete_row', true],
    ['delete_row', 'db_delete_row', true],
    ['mcp__db__*', 'mcp__db__delete_row', true],
    ['delete_*', 'mcp__db__delete_row', true],
    ['delete_row', 'undelete_row', false],
    ['delete_row', 'delete_rows', false],
    ['mcp__db__*', 'mcp__mail__send', false],
    ['db.drop', 'dbxdrop', false],
  ])('%s against %s is %s', (pattern, name, matches) => {
    expect(toolMatcher([pattern])(name)).toBe(matches);
  });
});

describe('toolSettingsResolver', () => {
  const settingsOf = toolSettingsResolver({
    read: { readOnly: true },
    drop: { readOnly: false },
    'mcp__db__*': { readOnly: true, ignore: ['note'] },
  });
  const hinted = (name) => [{ type: 'function', function: { name }, annotations: { readOnlyHint: true } }];

  it('prefers a name to a pattern', () => {
    expect(settingsOf('mcp__db__get')).toEqual({ readOnly: true, ignore: ['note'] });
    expect(settingsOf('mcp__db__drop')).toEqual({ readOnly: false, ignore: ['note'] });
  });

  it('does not take the end of a name for the name', () => {
    expect(settingsOf('mark_read')).toEqual({ readOnly: false, ignore: [] });
  });

  it("takes the tool's own hint unless a setting says otherwise", () => {
    expect(settingsOf('list', hinted('list')).readOnly).toBe(true);
    expect(settingsOf('drop', hinted('drop')).readOnly).toBe(false);
  });
});
