import { formatUsd, page, plot, table } from '@daa/report';

const bills = [
  { model: 'small', usd: 0.4 },
  { model: 'big', usd: 12 },
];
const chart = await plot((Plot) => ({ marks: [Plot.barX(bills, { x: 'usd', y: 'model', fill: 'model' })] }));
const rows = bills.map((bill) => [bill.model, formatUsd(bill.usd)]);

console.log(page('Where the money goes', [chart, table(['Model', 'Cost'], rows)]));
