import { existsSync } from 'node:fs';
import { benchmarks } from '@daa/benchmarks';
import { importDefault, validate } from '@daa/io';
import { InputError, type Task, type TaskLoader, type TaskSource } from '@daa/spec';
import { z } from 'zod';

const method = z.custom((value) => typeof value === 'function', 'expected a function');
const taskSchema = z.object({
  name: z.string().min(1),
  ids: z
    .array(z.string())
    .min(1, 'is empty')
    .refine((ids) => new Set(ids).size === ids.length, 'holds an id twice'),
  maxSteps: z.int().positive().optional(),
  start: method,
  score: method,
});

/** Loads a built-in benchmark by its name, or a module whose default export is a `Task` or a `TaskLoader`. */
export async function loadTask(name: string, source: TaskSource): Promise<Task> {
  const builtIn = benchmarks.get(name.toLowerCase());
  if (builtIn) return builtIn(source);
  if (!/\.[cm]?[jt]s$/.test(name))
    throw new InputError(
      `${name}: is none of ${[...benchmarks.keys()].join(', ')}, nor the path of a .ts or .js module`,
    );
  if (!existsSync(name)) throw new InputError(`${name}: no such file`);
  const exported = (await importDefault(name)) as Task | TaskLoader | undefined;
  const task = typeof exported === 'function' ? await exported(source) : exported;
  validate(taskSchema, task, `${name}: its default export`);
  return task!;
}
