import { createHash } from 'node:crypto';
import { createInterface } from 'node:readline/promises';
import type { BenchOptions } from '@daa/bench';
import { readText } from '@daa/io';
import { InputError, textOf, type Escalation, type Task } from '@daa/spec';
import pLimit from 'p-limit';
import { loadConfig, withPolicy, type LoadedConfig } from '../../config/load.ts';
import { note } from '../../output.ts';
import type { BenchFlags } from './define.ts';

async function configFor({ name, standIns }: Task, flags: BenchFlags): Promise<LoadedConfig> {
  if (!flags.standIns && !flags.heuristic) return loadConfig(flags.config, { policy: false });
  if (!standIns) throw new InputError(`${name} has no heuristic or planner of its own`);
  const { premium, economy } = standIns;
  if (flags.standIns) return { options: { premium, economy: [economy] }, models: [economy, premium] };
  const config = await loadConfig(flags.config, { policy: false });
  return { ...config, options: { ...config.options, economy: [economy, ...(config.options.economy ?? [])] } };
}

/** The models and the policy that the flags ask for. A recording comes before a policy, so it reads none. */
export async function poolFor(task: Task, flags: BenchFlags): Promise<Pick<BenchOptions, 'arbitrator' | 'policyId'>> {
  const config = await configFor(task, flags);
  const policyPath = flags.record ? undefined : (flags.policy ?? config.policyPath);
  const arbitrator = await withPolicy({ ...config, policyPath });
  if (flags.interactive) arbitrator.onEscalate = terminalEscalation();
  if (policyPath === undefined) return { arbitrator };
  const digest = createHash('sha256')
    .update(await readText(policyPath))
    .digest('hex');
  return { arbitrator, policyId: `trained (SHA-256 ${digest.slice(0, 12)})` };
}

function terminalEscalation(): (escalation: Escalation) => Promise<string | undefined> {
  if (!process.stdin.isTTY) throw new InputError('--interactive needs a terminal');
  const oneAtATime = pLimit(1);
  return ({ reason, request, attempts }) =>
    oneAtATime(async () => {
      note(
        [`\nEscalated (${reason}):`, textOf(request.messages.at(-1)!), ...attempts.map(({ text }) => `- ${text}`)].join(
          '\n',
        ),
      );
      const terminal = createInterface({ input: process.stdin, output: process.stderr });
      const reply = await terminal.question('Your answer, or Enter to pass: ').finally(() => terminal.close());
      return reply.trim() || undefined;
    });
}
