import { ToolRefusal } from '../shared/tools.ts';

export type Row = Readonly<Record<string, string>>;

/** The databases. A tool replaces a table and never changes one, so a shallow copy is a fresh office. */
export interface Office {
  events: readonly Row[];
  emails: readonly Row[];
  tasks: readonly Row[];
  customers: readonly Row[];
  visits: readonly Row[];
  plots: readonly Row[];
  addresses: readonly string[];
}

export const DOMAINS = [
  'analytics',
  'calendar',
  'customer_relationship_manager',
  'email',
  'project_management',
] as const;

export const NOW = '2023-11-30 00:00:00';
export const SEARCH_LIMIT = 5;
export const DATE = 'A date, as YYYY-MM-DD';
export const TIME = 'A time, as YYYY-MM-DD HH:MM:SS';

const ID_DIGITS = 8;
const ID_COLUMNS = { events: 'event_id', emails: 'email_id', tasks: 'task_id', customers: 'customer_id' } as const;

type Table = keyof typeof ID_COLUMNS;
type Given<Required extends string, Optional extends string> = Record<Required, string> &
  Partial<Record<Optional, string>>;

export interface OfficeTool<Required extends string = string, Optional extends string = string> {
  /** As `domain.tool`. */
  name: string;
  description: string;
  writes?: boolean;
  /** Descriptions of the parameters, by name. */
  required: Record<Required, string>;
  optional?: Record<Optional, string>;
  run(office: Office, input: Given<Required, Optional>): unknown;
}

/** Types `run`'s input by the parameters listed. */
export function officeTool<Required extends string = never, Optional extends string = never>(
  tool: OfficeTool<Required, Optional>,
): OfficeTool {
  return tool;
}

export function findRow(office: Office, table: Table, id: string): Row {
  const row = office[table].find((candidate) => candidate[ID_COLUMNS[table]] === id);
  if (!row) throw new ToolRefusal(`Nothing has the ${ID_COLUMNS[table]} ${id}.`);
  return row;
}

/** Appends a row, and returns its id: one more than the id that sorts last as text. */
export function addRow(office: Office, table: Table, row: Row): string {
  const column = ID_COLUMNS[table];
  const last = office[table].reduce((most, { [column]: id = '' }) => (id > most ? id : most), '0');
  const id = String(Number(last) + 1).padStart(table === 'emails' ? 0 : ID_DIGITS, '0');
  office[table] = [...office[table], { [column]: id, ...row }];
  return id;
}

export function deleteRow(office: Office, table: Table, id: string): string {
  findRow(office, table, id);
  office[table] = office[table].filter((row) => row[ID_COLUMNS[table]] !== id);
  return 'Deleted.';
}

export function updateRow(office: Office, table: Table, id: string, field: string, value: string): string {
  findRow(office, table, id);
  const stored = field.endsWith('_email') ? value.toLowerCase() : value;
  office[table] = office[table].map((row) => (row[ID_COLUMNS[table]] === id ? { ...row, [field]: stored } : row));
  return 'Updated.';
}

export function readField(office: Office, table: Table, id: string, field: string): Row {
  const row = findRow(office, table, id);
  checkChoice('field', field, Object.keys(row));
  return { [field]: row[field]! };
}

export function checkChoice(name: string, value: string, choices: readonly string[]): void {
  if (!choices.includes(value)) throw new ToolRefusal(`${name} must be one of: ${choices.join(', ')}.`);
}

/** Plain text, where the original takes a regular expression: a model's pattern could run for ever. */
export function contains(text: string | undefined, part = ''): boolean {
  return (text ?? '').toLowerCase().includes(part.toLowerCase());
}

/** Keeps the rows whose columns contain all of the filters' texts. */
export function matching(rows: readonly Row[], filters: Partial<Row>): Row[] {
  return rows.filter((row) => Object.entries(filters).every(([column, part]) => contains(row[column], part)));
}

/** Both ends count. Dates and times sort as text. */
export function within(value = '', min?: string, max?: string): boolean {
  return (!min || value >= min) && (!max || value <= max);
}

/** A bound in the tables' own form. A date alone means its midnight. */
export function timeBound(text: string | undefined): string | undefined {
  if (!text) return undefined;
  const [, date, minutes = '00:00', seconds = ':00'] =
    /^(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d)(:\d\d)?)?/.exec(text) ?? [];
  if (!date) throw new ToolRefusal('Write a date as YYYY-MM-DD, and a time as YYYY-MM-DD HH:MM:SS.');
  return `${date} ${minutes}${seconds}`;
}
