// A gateway that reports on its own process. Arguments: its port, the port for reports, the upstream, an encoder.
import { createServer } from 'node:http';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { agreementPolicy, createEncoder } from '@daa/core';
import { miniLmEncoder } from '@daa/encoder/minilm';
import { startGateway } from '@daa/gateway';
import { openaiCompatible } from '@daa/providers/openai';

export interface Report {
  heapMb: number;
  buffersMb: number;
  residentMb: number;
  /** Since the last report. */
  longestStallMs: number;
}

const [port, reportPort, upstream, encoderName] = process.argv.slice(2);
const model = (name: string, input: number) =>
  openaiCompatible(name, { baseUrl: `${upstream}/v1`, price: { input, cachedInput: input / 10, output: input * 4 } });
const encoder = encoderName === 'minilm' ? miniLmEncoder() : createEncoder();
const megabytes = (bytes: number): number => Number((bytes / 2 ** 20).toFixed(1));
const delays = monitorEventLoopDelay({ resolution: 1 });
delays.enable();

createServer((_, response) => {
  const longestStallMs = Number((delays.max / 1e6).toFixed(1));
  globalThis.gc!();
  const { heapUsed, arrayBuffers, rss } = process.memoryUsage();
  const report: Report = {
    heapMb: megabytes(heapUsed),
    buffersMb: megabytes(arrayBuffers),
    residentMb: megabytes(rss),
    longestStallMs,
  };
  // The collection above is no stall of the gateway's.
  setTimeout(() => {
    delays.reset();
    response.end(JSON.stringify(report));
  }, 20);
}).listen(Number(reportPort), '127.0.0.1');

await startGateway({
  port: Number(port),
  premium: model('big', 10),
  economy: [model('small', 0.1), model('tiny', 0.1)],
  encoder,
  // The default policy, made to wait for an encoding of the history as a trained one does.
  policy: { ...agreementPolicy(), pins: { encoder: (encoder.quick ?? encoder).id } },
  budget: { totalUsd: 1e6 },
  audit: { sampleRate: 0 },
});
