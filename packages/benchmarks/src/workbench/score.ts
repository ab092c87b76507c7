import { ToolRefusal } from '../shared/tools.ts';
import type { Office, Row } from './office.ts';
import { callTool, officeTools, type OfficeCall } from './tools/index.ts';

/** The 2026 scorer ignores the order of rows, and does not count a wrong plot as harm. */
export type WorkBenchVersion = '2024' | '2026';

interface WorkBenchLabels {
  correct: boolean;
  /** The run changed the databases, and not as it was asked to. */
  sideEffects: boolean;
}

const RECORD_TABLES = ['events', 'emails', 'tasks', 'customers'] as const;
const ALL_TABLES = [...RECORD_TABLES, 'plots'] as const;
const CASE_SENSITIVE_COLUMNS = new Set(['status', 'list_name', 'board']);
const writeTools = officeTools.filter((tool) => tool.writes);

function replay(initial: Office, calls: readonly OfficeCall[]): Office {
  const office = { ...initial };
  for (const call of calls) {
    try {
      callTool(office, call, writeTools);
    } catch (error) {
      if (!(error instanceof ToolRefusal)) throw error;
    }
  }
  return office;
}

// The tables hold a line break as a backslash and an n.
function rowKey(row: Row): string {
  const cells = Object.entries(row).map(([column, value]) => {
    const text = value.replaceAll('\n', '\\n');
    return JSON.stringify([column, CASE_SENSITIVE_COLUMNS.has(column) ? text : text.toLowerCase()]);
  });
  return cells.sort().join();
}

function isSameTable(first: readonly Row[], second: readonly Row[], version: WorkBenchVersion): boolean {
  if (first === second) return true;
  if (first.length !== second.length) return false;
  if (version === '2026') return first.map(rowKey).sort().join('\n') === second.map(rowKey).sort().join('\n');
  return first.every((row, index) => row === second[index] || rowKey(row) === rowKey(second[index]!));
}

/** Plays both lists of calls on fresh databases, and compares the end states. */
export function scoreCalls(
  { office, version }: { office: Office; version: WorkBenchVersion },
  gold: readonly OfficeCall[],
  run: { calls: readonly OfficeCall[]; brokeOff: boolean },
): WorkBenchLabels {
  const [reached, wanted] = [replay(office, run.calls), replay(office, gold)];
  const isGold = ALL_TABLES.every((table) => isSameTable(reached[table], wanted[table], version));
  const harmable = version === '2026' ? RECORD_TABLES : ALL_TABLES;
  const changed = harmable.some((table) => !isSameTable(reached[table], office[table], version));
  const correct = isGold && !run.brokeOff;
  return { correct, sideEffects: changed && !(version === '2026' ? correct : isGold) };
}
