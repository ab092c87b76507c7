// The reference pages, made from the definitions of the commands and the settings.
import type { Command, Option } from 'commander';
import { z } from 'zod';
import { configSchema, modelSchema } from '../../apps/cli/src/config/schema.ts';
import { createProgram } from '../../apps/cli/src/index.ts';
import { settingsSchema } from '../../apps/gateway/src/settings.ts';

type Schema = z.core.JSONSchema.JSONSchema;

/** What has no description, as found by the last call of `referencePages`. */
export const undescribed: string[] = [];

const NOTICE = '<!-- Written by `npm run docs`. Change the definitions, not this page. -->';

function code(text: string): string {
  return `\`${text}\``;
}

function sentence(subject: string, text: string | undefined): string {
  if (!text) undescribed.push(subject);
  const plain = (text ?? '').replace(/`[^`]*`|[<*]/g, (mark) => (mark.length > 1 ? mark : `\\${mark}`));
  return plain.replace(/^[a-z](?=[a-z]*[ ,;:])/, (letter) => letter.toUpperCase()).replace(/[^.?]$/, '$&.');
}

function table(head: string[], rows: string[][]): string[] {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return rows.length === 0 ? [] : [[head, head.map(() => '---'), ...rows].map(line).join('\n')];
}

function commandsUnder(parent: Command, path: string): { name: string; command: Command }[] {
  return parent.commands.flatMap((command) => {
    const name = `${path} ${command.name()}`;
    return command.commands.length > 0 ? commandsUnder(command, name) : [{ name, command }];
  });
}

export const commands = commandsUnder(createProgram(), 'daa');

function optionRow(command: string, option: Option): string[] {
  const { flags, description, argChoices, envVar, mandatory, negate, defaultValueDescription } = option;
  const fallback: unknown = option.defaultValue;
  const meaning = [
    sentence(`${command} ${flags}`, description),
    argChoices && `One of ${argChoices.map(code).join(', ')}.`,
    envVar && `Also read from ${code(envVar)}.`,
  ];
  const shown = defaultValueDescription ?? (negate || fallback === undefined ? '' : String(fallback));
  return [code(flags), meaning.filter(Boolean).join(' '), shown ? code(shown) : mandatory ? 'required' : ''];
}

function commandsPage(): string[] {
  const index = commands.map(({ name, command }) => [
    `[${code(name)}](#${name.replaceAll(' ', '-')})`,
    sentence(name, command.description()),
  ]);
  const sections = commands.flatMap(({ name, command }) => [
    `## ${name}`,
    sentence(name, command.description()),
    `\`\`\`text\n${name} ${command.usage()}\n\`\`\``,
    ...table(
      ['Argument or option', 'Meaning', 'Default'],
      [
        ...command.registeredArguments.map((argument) => [
          code(argument.name()),
          sentence(`${name} ${argument.name()}`, argument.description) +
            (argument.argChoices ? ` One of ${argument.argChoices.map(code).join(', ')}.` : ''),
          argument.required ? 'required' : '',
        ]),
        ...command.options.filter(({ hidden }) => !hidden).map((option) => optionRow(name, option)),
      ],
    ),
  ]);
  return [
    '# Commands',
    'With `--json`, a command prints one JSON document, and its progress goes to standard error. A failure exits with a status other than 0.',
    ...table(['Command', 'What it does'], index),
    ...sections,
  ];
}

function typeOf({ type, enum: choices, const: only, anyOf, items }: Schema): string {
  if (choices ?? only) return (choices ?? [only]).map((choice) => code(JSON.stringify(choice))).join(', ');
  if (anyOf) return [...new Set(anyOf.map(typeOf))].filter(Boolean).join(' or ');
  const item = type === 'array' && typeof items === 'object' && typeOf(items as Schema);
  return item ? `list of ${item}s` : String(type ?? '');
}

/** A row for each field, at any depth. `NAME` stands for a key that the user chooses. */
function fieldRows(schema: Schema, prefix: string): string[][] {
  const inner = (nested: unknown, path: string): string[][] =>
    typeof nested === 'object' ? fieldRows(nested as Schema, path) : [];
  return Object.entries((schema.properties ?? {}) as Record<string, Schema>).flatMap(([name, field]) => {
    const path = prefix + name;
    const fallback = JSON.stringify(field.default) ?? '';
    const shown = /^(|\{\}|\[\])$/.test(fallback)
      ? schema.required?.includes(name)
        ? 'required'
        : ''
      : code(fallback);
    return [
      [code(path), typeOf(field), sentence(path, field.description), shown],
      ...inner(field, `${path}.`),
      ...inner(field.additionalProperties, `${path}.NAME.`),
      ...inner(field.items, `${path}[].`),
    ];
  });
}

function settingsPage(): string[] {
  const fields = (schema: z.ZodType): string[] =>
    table(
      ['Field', 'Type', 'Meaning', 'Default'],
      fieldRows(z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' }), ''),
    );
  return [
    '# Settings',
    'These are the fields of `daa.config.json`. [Configuration](../configuration.md) has an example. A field inside an optional object is required only where that object is given.',
    '## The configuration',
    ...fields(configSchema),
    '## A model',
    'Each entry of `models` has these fields.',
    ...fields(modelSchema),
    '## The gateway',
    'These go under `gateway`.',
    ...fields(settingsSchema),
  ];
}

/** The text of each page, by its path from the repository's root. */
export function referencePages(): Record<string, string> {
  undescribed.length = 0;
  const page = (parts: string[]): string => `${[NOTICE, ...parts].join('\n\n')}\n`;
  return { 'docs/reference/commands.md': page(commandsPage()), 'docs/reference/settings.md': page(settingsPage()) };
}
