import { loadConfig } from '../../config/load.ts';
import { note, print } from '../../output.ts';
import { describeBill } from './bill.ts';
import type { ExecFlags } from './define.ts';
import { launchFor } from './launch.ts';
import { withOwnGateway } from './own-gateway.ts';
import { runProgram } from './run-program.ts';

export async function exec(command: string[], flags: ExecFlags): Promise<void> {
  const config = await loadConfig(flags.config, { policy: false, forCodingAgent: true });
  const { check } = flags;
  if (check !== undefined)
    return (await import('./check/action.ts')).execWithCheck(command, { ...flags, check }, config);
  const { result: status, bill } = await withOwnGateway(flags.config, config, flags.model, (url) =>
    runProgram(launchFor(command, url), { stdoutToStderr: flags.json }),
  );
  // Without --json, standard output is the program's alone.
  if (flags.json) print(flags, { status, ...bill }, describeBill);
  else note(describeBill(bill));
  process.exitCode = status;
}
