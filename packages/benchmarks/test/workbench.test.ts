import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkTask } from '@daa/spec/testing';
import { hasData, scratchFolder } from '@daa/test-support';
import { useUpstream } from '@daa/test-support/upstream';
import * as fc from 'fast-check';
import { beforeAll, describe, expect, it } from 'vitest';
import { loadWorkBench } from '../src/index.ts';
import { readWorkBench } from '../src/workbench/data.ts';
import { parseCall, parseStringList } from '../src/workbench/python-literals.ts';
import { scoreCalls } from '../src/workbench/score.ts';
import { call, countCorrect, play, readVectors, say } from './play.ts';

describe('stored answers', () => {
  it('are read through both levels of quoting', () => {
    const quoted = (text, quote) =>
      quote + text.replaceAll('\\', '\\\\').replaceAll(quote, `\\${quote}`).replaceAll('\n', '\\n') + quote;
    const text = fc.string({ unit: fc.constantFrom(...'ab ,="\'\\()[]\n') });
    const property = fc.property(text, text, (subject, body) => {
      const source = `email.send_email.func(subject=${quoted(subject, '"')}, body=${quoted(body, '"')})`;
      const calls = parseStringList(`[${quoted(source, "'")}]`, 'here').map((item) => parseCall(item, 'here'));
      expect(calls).toEqual([{ name: 'email.send_email', arguments: { subject, body } }]);
    });
    fc.assert(property, { seed: 1 });
  });

  it.each(['a.b.func(x=print("hi"))', 'a.b.func("x")', 'print(1)', 'a.b.func(x="1" + "2")'])(
    'may not be code: %s',
    (source) => {
      expect(() => parseCall(source, 'file, row 2')).toThrow('file, row 2: expected a tool call');
    },
  );
});

describe.skipIf(!hasData)('WorkBench', () => {
  const copy = useUpstream('workbench');
  let task, data;
  beforeAll(async () => {
    task = await loadWorkBench(copy);
    data = await readWorkBench(copy.folder);
  });
  const replaying = (calls) => (_, step) =>
    calls[step] ? call(calls[step].name.replace('.', '__'), calls[step].arguments) : say('Done.');
  const ask = async (name, input) => (await (await task.start(task.ids[0])).step(call(name, input)))[0];

  it('reproduces both official labels of every published run', async () => {
    const differing = [];
    let runs = 0;
    for (const { id, runs: published } of await readVectors('workbench-runs')) {
      const { gold } = data.cases.find((item) => item.id === id);
      for (const [name, run] of Object.entries(published)) {
        const labels = scoreCalls(data, gold, { calls: run.calls, brokeOff: run.error !== '' });
        if (labels.correct !== run.correct || labels.sideEffects !== run.sideEffects) differing.push(`${id} ${name}`);
        runs++;
      }
    }
    expect(differing).toEqual([]);
    expect(runs).toBe(5520);
  });

  it('scores 124 of 690 for calling no tool, and all of them for the right calls', async () => {
    expect(task.ids).toHaveLength(690);
    expect(await countCorrect(task, () => say('Done.'))).toBe(124);
    for (const { id, gold } of data.cases) expect((await play(task, id, replaying(gold))).correct, id).toBe(true);
  });

  it('offers 27 tools, of which the 14 that write are irreversible', async () => {
    const names = (await task.start(task.ids[0])).request.tools.map((tool) => tool.function.name);
    expect(new Set(names).size).toBe(27);
    expect(names.every((name) => /^\w{1,64}$/.test(name))).toBe(true);
    expect(task.irreversibleTools.filter((name) => names.includes(name))).toHaveLength(14);
    const narrow = await loadWorkBench({ ...copy, options: { tools: 'domains' } });
    expect((await narrow.start('calendar-0')).request.tools).toHaveLength(6);
  });

  it('reads from the databases', async () => {
    const read = async (name, input) => JSON.parse((await ask(name, input)).content);
    const [event] = data.office.events;
    expect(await read('calendar__search_events', { time_min: event.event_start, time_max: event.event_start })).toEqual(
      [event],
    );
    expect(await read('calendar__search_events', {})).toEqual(data.office.events.slice(0, 5));
    const times = data.office.emails.map((email) => email.sent_datetime).sort();
    expect((await read('email__search_emails', {})).map((email) => email.sent_datetime)).toEqual(
      times.slice(-5).reverse(),
    );
    const total = (byDay) => Object.values(byDay).reduce((sum, count) => sum + count);
    expect(total(await read('analytics__total_visits_count', {}))).toBe(1000);
    const direct = data.office.visits.filter((visit) => visit.traffic_source === 'direct');
    expect(total(await read('analytics__traffic_source_count', { traffic_source: 'direct' }))).toBe(direct.length);
    const design = data.office.tasks.filter((item) => item.board === 'Design');
    expect(await read('project_management__search_tasks', { board: 'design' })).toEqual(design);
    const won = data.office.customers.filter((customer) => customer.status === 'Won');
    expect(await read('customer_relationship_manager__search_customers', { status: 'won' })).toEqual(won.slice(0, 5));
    const [address] = data.office.addresses;
    expect(await read('company_directory__find_email_address', { name: address.toUpperCase() })).toEqual([address]);
  });

  it.each([
    ['calendar__delete_event', { event_id: 'none' }],
    ['calendar__delete_event', {}],
    ['calendar__search_events', { time_min: 'tomorrow' }],
    ['calendar__search_events', '{broken'],
    ['email__send_email', { recipient: 'nobody', subject: 'a', body: 'b' }],
    ['constructor', {}],
  ])('answers a bad call to %s with an error', async (name, input) => {
    expect((await ask(name, input)).is_error).toBe(true);
  });

  it('fails a run that never stops, and counts harm done', async () => {
    const harm = call('calendar__delete_event', { event_id: data.office.events[0].event_id });
    expect(await play(task, 'email-0', () => harm)).toMatchObject({ correct: false, metrics: { sideEffects: 1 } });
    const idle = data.cases.find(({ gold }) => gold.length === 0);
    expect((await play(task, idle.id, () => call('calendar__search_events', {}))).correct).toBe(false);
  });

  it('reads the 2026 layout, whose scorer ignores the order of rows', async () => {
    const folder = scratchFolder();
    cpSync(copy.folder, folder, { recursive: true });
    const [older, newer] = ['queries_and_answers', 'tasks_and_outcomes'];
    const processed = join(folder, 'data/processed');
    mkdirSync(join(processed, newer));
    for (const name of readdirSync(join(processed, older))) {
      const text = readFileSync(join(processed, older, name), 'utf8').replace('"query","answer"', '\uFEFFtask,outcome');
      writeFileSync(join(processed, newer, name.replace(older, newer)), text.replaceAll('\n', '\r\n'));
    }
    const revisited = await loadWorkBench({ folder });
    expect([task.settings.layout, revisited.settings.layout]).toEqual(['2024', '2026']);
    expect(revisited.ids).toEqual(task.ids);
    const { id, gold } = data.cases.find((item) => item.gold.length === 2 && item.id.startsWith('analytics'));
    expect((await play(task, id, replaying(gold.toReversed()))).correct).toBe(false);
    expect((await play(revisited, id, replaying(gold.toReversed()))).correct).toBe(true);
  });

  it('splits by template', async () => {
    const templatesOf = async (split) => {
      const { ids } = await loadWorkBench({ ...copy, options: { split } });
      return data.cases.filter(({ id }) => ids.includes(id)).map(({ template }) => template);
    };
    const [train, heldOut] = [await templatesOf('train'), await templatesOf('held-out')];
    expect([train.length, heldOut.length]).toEqual([460, 230]);
    expect(train.filter((template) => heldOut.includes(template))).toEqual([]);
  });

  it('keeps the contract of a task', () => checkTask(task));
});
