import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileError, readText } from '@daa/io';
import { InputError } from '@daa/spec';
import { parse } from 'csv-parse/sync';
import { DOMAINS, type Office, type Row } from './office.ts';
import { parseCall, parseStringList } from './python-literals.ts';
import type { WorkBenchVersion } from './score.ts';
import type { OfficeCall } from './tools/index.ts';

export interface WorkBenchCase {
  id: string;
  query: string;
  gold: OfficeCall[];
  template: string;
  /** The domains whose tools it needs. */
  domains: string[];
}

interface WorkBenchData {
  version: WorkBenchVersion;
  office: Office;
  cases: WorkBenchCase[];
}

const LAYOUTS = {
  '2026': { stem: 'tasks_and_outcomes', query: 'task', answer: 'outcome' },
  '2024': { stem: 'queries_and_answers', query: 'query', answer: 'answer' },
};

async function readTable(path: string, columns: readonly string[]): Promise<Row[]> {
  let rows: Row[];
  try {
    rows = parse<Row>(await readText(path), {
      columns: true,
      skip_empty_lines: true,
      skip_records_with_empty_values: true,
    });
  } catch (cause) {
    throw fileError(path, cause);
  }
  const missing = columns.find((column) => rows[0]?.[column] === undefined);
  if (missing)
    throw new InputError(`${path}: needs a first line that names the column "${missing}", and rows below it`);
  return rows;
}

async function readOffice(data: string): Promise<Office> {
  const table = (name: string, ...columns: string[]): Promise<Row[]> =>
    readTable(join(data, 'processed', `${name}.csv`), columns);
  return {
    events: await table('calendar_events', 'event_id', 'event_start'),
    emails: await table('emails', 'email_id', 'sender/recipient', 'subject', 'sent_datetime', 'body'),
    tasks: await table('project_tasks', 'task_id', 'assigned_to_email'),
    customers: await table('customer_relationship_manager_data', 'customer_id'),
    visits: await table('analytics_data', 'date_of_visit', 'visitor_id'),
    plots: [],
    addresses: (await readText(join(data, 'raw', 'email_addresses.csv'))).match(/\S+@\S+/g) ?? [],
  };
}

/** Reads a copy of the repository in either layout, and the newer one where it has both. */
export async function readWorkBench(folder: string): Promise<WorkBenchData> {
  const data = join(folder, 'data');
  const version = existsSync(join(data, 'processed', LAYOUTS['2026'].stem)) ? '2026' : '2024';
  const { stem, query, answer } = LAYOUTS[version];
  const cases: WorkBenchCase[] = [];
  for (const group of [...DOMAINS, 'multi_domain']) {
    const path = join(data, 'processed', stem, `${group}_${stem}.csv`);
    for (const [index, row] of (await readTable(path, [query, answer])).entries()) {
      const place = `${path}, row ${index + 2}`;
      const domains = row.domains ? parseStringList(row.domains, `${place}: domains`) : DOMAINS;
      cases.push({
        id: `${group}-${index}`,
        query: row[query]!,
        gold: parseStringList(row[answer]!, `${place}: ${answer}`).map((call) =>
          parseCall(call, `${place}: ${answer}`),
        ),
        template: row.base_template ?? row[query]!,
        domains: domains.map((domain) => (domain === 'crm' ? 'customer_relationship_manager' : domain)),
      });
    }
  }
  return { version, office: await readOffice(data), cases };
}
