// Times each feature through each interface, at its usual size and at ten times that. An argument picks features by name.
import { agreementFeatures } from './agreement.ts';
import { operatorFeatures, stopGateways } from './gateway.ts';
import { importFeatures } from './importing.ts';
import { libraryFeatures } from './library.ts';
import { formatMs, medianMs } from './measure.ts';
import { runFeatures } from './runs.ts';
import { cliFeatures, daa, gatewayFeatures, stopServers } from './program.ts';

const wanted = new RegExp(process.argv[2] ?? '', 'i');
const groups = {
  Library: libraryFeatures,
  Agreement: agreementFeatures,
  CLI: [...cliFeatures, ...importFeatures],
  Gateway: [...gatewayFeatures, ...operatorFeatures],
  Runs: runFeatures,
};
const printRow = (...cells: string[]): void => console.log(`| ${cells.join(' | ')} |`);

try {
  printRow('Through', 'Feature', 'Usual size', 'Time', 'At ten times', 'Growth');
  printRow(...Array<string>(6).fill('---'));
  printRow('CLI', 'daa --help', '', formatMs(await medianMs(() => daa('--help'))), '', '');
  for (const [group, features] of Object.entries(groups)) {
    for (const feature of features.filter(({ name }) => wanted.test(`${group} ${name}`))) {
      const usual = await medianMs(await feature.prepare(feature.usual));
      const large = await medianMs(await feature.prepare(10 * feature.usual));
      const size = `${feature.usual.toLocaleString('en-US')} ${feature.unit}`;
      printRow(group, feature.name, size, formatMs(usual), formatMs(large), `${(large / usual).toFixed(1)}x`);
    }
  }
} finally {
  await stopServers();
  await stopGateways();
}
