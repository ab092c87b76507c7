// Runs the examples of the manual's pages, as CONTRIBUTING.md describes.
// Usage: npm run docs:examples -- [--show] [--built] [PAGE...]
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { basename, delimiter, dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { startVendorServer } from '@daa/test-support/vendors';
import pLimit from 'p-limit';
import { root } from '../release/workspaces.ts';
import { createProject, save } from './examples/project.ts';
import { reply } from './examples/simulation.ts';
import { blocksOf, manual, type Block } from './pages.ts';

const GATEWAY_PORT = '8787';
const DECLARATION =
  /^(?:export )?(?:import(?: type)?|const|let|class|(?:async )?function) (\{[^}]*\}|\[[^\]]*\]|\w+)/gm;
const PAGE_TIMEOUT_MS = 300_000;
const LEAVES_THE_MACHINE =
  /\b(npm (ci|i|install|start|test)|daa data get|npx|pip|docker|git clone)\b|\b(curl|wget) .*https?:\/\/(?!127\.0\.0\.1|localhost)/;

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { show: { type: 'boolean' }, built: { type: 'boolean' } },
});

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** A block of TypeScript continues the one before it, unless it declares a name anew. Each program is keyed by its last block. */
function programsOf(blocks: readonly Block[]): Map<number, string> {
  const programs = new Map<number, string>();
  let [last, declared] = [-1, new Set<string>()];
  for (const [index, { language, file, code }] of blocks.entries()) {
    if (language !== 'ts' || file) continue;
    const names = [...code.matchAll(DECLARATION)].flatMap(([, list]) => list!.match(/(?!type\b|as\b)\b\w+/g) ?? []);
    const continues = !names.some((name) => declared.has(name));
    programs.set(index, `${continues ? (programs.get(last) ?? '') : ''}${code}\n`);
    if (continues) programs.delete(last);
    [last, declared] = [index, new Set([...(continues ? declared : []), ...names])];
  }
  return programs;
}

/** One shell script for the page, so that variables and a running gateway last from block to block. */
function scriptOf(page: string, folder: string, localise: (code: string) => string): string[] {
  const blocks = blocksOf(page).filter(({ excuse }) => excuse === undefined);
  const programs = programsOf(blocks);
  return blocks.flatMap(({ language, file, code }, index) => {
    const title = `echo; echo ${JSON.stringify(`--- ${page}, block ${index + 1}: ${code.split('\n')[0]!.replace(/[$`!]/g, '')}`)}`;
    if (file) {
      save(folder, `.blocks/${index}`, localise(code));
      return [`mkdir -p '${dirname(file)}'; cp -p "$HOME/.blocks/${index}" '${file}'`];
    }
    if (language === 'sh' && LEAVES_THE_MACHINE.test(code))
      return [title, 'echo "Begin it with: # Needs the network"; false'];
    // `daa init` is shown to a reader who has no configuration yet.
    if (language === 'sh')
      return [title, ...(/^daa init\b/m.test(code) ? ['rm -f daa.config.json'] : []), localise(code)];
    const program = programs.get(index);
    if (program === undefined) return [];
    save(folder, `block-${index + 1}.ts`, localise(program));
    return [title, `node block-${index + 1}.ts`];
  });
}

async function passes(page: string): Promise<boolean> {
  const started = Date.now();
  const [vendor, gatewayPort] = await Promise.all([startVendorServer(reply), freePort()]);
  const folder = join(root, '.cache/docs', basename(page, '.md'));
  createProject(folder, vendor.url);
  // Any other local server in an example is a vendor's.
  const localise = (code: string): string =>
    code
      .replaceAll('0.0.0.0', '127.0.0.1')
      .replace(
        /\b(?:127\.0\.0\.1|localhost):(\d+)/g,
        (_, port) => `127.0.0.1:${port === GATEWAY_PORT ? gatewayPort : new URL(vendor.url).port}`,
      );
  const script = scriptOf(page, folder, localise);
  const guard = pathToFileURL(join(import.meta.dirname, 'examples/loopback-guard.js')).href;
  const env = {
    PATH: [join(folder, '.bin'), dirname(process.execPath), process.env.PATH].join(delimiter),
    HOME: folder,
    NODE_OPTIONS: `--import=${guard}${flags.built ? '' : ' --conditions=@daa/source'}`,
    GATEWAY_PORT: String(gatewayPort),
    VENDOR_PORT: new URL(vendor.url).port,
    OPENAI_API_KEY: 'example',
    ANTHROPIC_API_KEY: 'example',
    GEMINI_API_KEY: 'example',
  };
  const preamble = ['exec 2>&1', 'set -eo pipefail', 'curl() { command curl -sS --fail-with-body "$@"; }'];
  const shell = spawn('bash', ['-c', [...preamble, ...script].join('\n')], {
    cwd: folder,
    env,
    detached: true,
    stdio: ['ignore', 'pipe', 'inherit'],
    timeout: PAGE_TIMEOUT_MS,
  });
  const output = text(shell.stdout);
  await once(shell, 'exit');
  try {
    process.kill(-shell.pid!, 'SIGKILL');
  } catch {
    // The page left nothing running.
  }
  await vendor.close();
  const passed = shell.exitCode === 0;
  if (!passed || flags.show) console.log(await output);
  if (passed) rmSync(folder, { recursive: true, force: true });
  console.log(`${passed ? 'ok    ' : 'FAILED'} ${page} (${Math.round((Date.now() - started) / 1000)} s)`);
  return passed;
}

const results = await pLimit(2).map(positionals.length > 0 ? positionals : manual, passes);
if (results.includes(false)) process.exitCode = 1;
